"""The host and port in a URL, and listening there."""

import socket
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from myostage.support.errors import MyostageError, unknown_name


class Endpoint(NamedTuple):
    host: str
    port: int
    options: dict[str, str]

    @property
    def family(self) -> socket.AddressFamily:
        return socket.AF_INET6 if ":" in self.host else socket.AF_INET


def endpoint(
    url: str, usual_port: int, options: Mapping[str, Sequence[str]] | None = None
) -> Endpoint:
    """With no host it is this computer alone. `options` has their choices, the default first."""
    try:
        parts = urlsplit(url if "://" in url else f"{url}://")
        host, port = parts.hostname or "127.0.0.1", parts.port
        host.encode("idna")
    except ValueError as error:
        raise MyostageError(f"{url}: {error}. Write it as scheme://host:port.") from None
    given = dict(parse_qsl(parts.query, keep_blank_values=True))
    for name, choice in given.items():
        if not options or name not in options:
            raise unknown_name("option", name, options or (), url)
        if choice not in options[name]:
            raise unknown_name(f"choice of {name}", choice, options[name], url)
    given = {name: choices[0] for name, choices in (options or {}).items()} | given
    return Endpoint(host, usual_port if port is None else port, given)


def bound(url: str, where: Endpoint, kind: socket.SocketKind) -> socket.socket:
    listener = socket.socket(where.family, kind)
    try:
        # Otherwise Windows lets another program take the port, and elsewhere TCP's lingers.
        if sys.platform == "win32":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        elif kind == socket.SOCK_STREAM:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(where[:2])
    except OSError as error:
        listener.close()
        raise MyostageError(
            f"{url}: port {where.port} on {where.host} cannot be used ({error.strerror}). Close "
            "the program that has it in use, or choose another port or an address of this computer."
        ) from None
    return listener
