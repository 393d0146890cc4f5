"""What the links to capture systems share: their URLs, their libraries and their markers."""

import struct
from collections.abc import Collection, Sequence
from importlib import import_module
from ipaddress import ip_address
from pathlib import Path
from types import ModuleType
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np

from myostage.formats.points import distinct, one_person
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, unknown_name

LOOPBACK = "127.0.0.1"
RETRY = 0.25  # s between attempts to connect
SILENCE = 3.0  # s after which a server is asked afresh
# What the clients' decoders, and ours, raise for a bad packet.
BAD_PACKET = (ValueError, LookupError, struct.error, MyostageError)
_FARTHEST = 1000.0  # m; some systems put a hidden marker a long way off


class Link(NamedTuple):
    host: str
    port: int
    options: dict[str, str]


def link_of(url: str, port: int, options: Collection[str] = ()) -> Link:
    """`port` is the usual one, and `options` are those that may follow a question mark."""
    try:
        parts = urlsplit(url if "://" in url else f"{url}://")
        port = parts.port or port
    except ValueError as error:
        raise MyostageError(f"{url}: {error}. Write it like SCHEME://{LOOPBACK}:PORT.") from None
    given = dict(parse_qsl(parts.query, keep_blank_values=True))
    for name in given:
        if name not in options:
            raise unknown_name("option", name, options, url)
    # Not `hostname`, which is in small letters: LSL has a stream's name here.
    host = unquote(parts.netloc.rpartition(":")[0] if parts.port else parts.netloc).strip("[]")
    return Link(LOOPBACK if host in ("", "localhost") else host, port, given)


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def library(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except (ImportError, OSError, RuntimeError) as error:
        raise MyostageError(
            f"{extra}:// needs the package {module}, which cannot be loaded ({error}). Install it "
            f'with: pip install "myostage[{extra}]"'
        ) from None


def cannot_listen(url: str, error: OSError) -> MyostageError:
    return MyostageError(
        f"{url}: cannot listen there ({error.strerror}). Close the program that is using the "
        "port, or choose another."
    )


class Labels:
    """Picks one person's markers, by the rules for files."""

    def __init__(self, labels: Sequence[str], person: str | None) -> None:
        try:
            kept, _ = one_person(labels, person, Path("The stream"), [])
        except MyostageError as error:
            raise MyostageError(str(error).replace("--person", "?person=NAME")) from None
        self.count, self._rows = len(labels), list(kept)
        self._names = distinct(list(kept.values()), [])

    def markers(self, positions: Floats) -> dict[str, Floats]:
        """From every label's position in metres. A hidden marker becomes NaN."""
        if len(positions) != self.count:
            raise ValueError(f"it has {len(positions)} markers, and {self.count} are named")
        kept = positions[self._rows]
        kept[~((np.abs(kept) < _FARTHEST).all(axis=1) & kept.any(axis=1))] = np.nan
        return dict(zip(self._names, kept, strict=True))
