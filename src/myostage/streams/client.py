"""Drives a running stage from another Python program. It imports nothing heavy."""

import json
import socket
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from myostage.streams.endpoints import endpoint
from myostage.support.errors import MyostageError

USUAL_PORT = 11114
# Only `myostage send` heeds this, but both ends may be given one URL.
OPTIONS = {"form": ("auto", "binary", "json")}


class StageClient:
    """Sends Feature Commands to `myostage live msms://…`. Values are radians and metres.

    Each call is one packet, which applies whole or not at all. Nothing comes back: the stage's
    page says why it refused one.
    """

    def __init__(self, url: str = "msms://127.0.0.1") -> None:
        where = endpoint(url, USUAL_PORT, OPTIONS)
        try:
            found = socket.getaddrinfo(where.host, where.port, where.family, socket.SOCK_DGRAM)
        except OSError as error:
            raise MyostageError(f"{url}: the host is not known ({error.strerror}).") from None
        self._url, self._address = url, found[0][4]
        self._socket = socket.socket(where.family, socket.SOCK_DGRAM)

    def pose(self, values: Mapping[str, float]) -> None:
        """Set degrees of freedom by name, as in `{"Elbow_FE": 1.57}`. The rest stay as they are."""
        self.send((name, "motion", value) for name, value in values.items())

    def set(self, name: str, /, **features: Any) -> None:
        """Set features in the order given, as in `set("ball", create="sphere", size=0.2)`."""
        self.send((name, feature, value) for feature, value in features.items())

    def send(self, commands: Iterable[Sequence[Any]] | bytes) -> None:
        """Send any `(id, feature, value)` commands together, or a packet that is already made."""
        try:
            if not isinstance(commands, bytes):
                commands = json.dumps(list(commands), allow_nan=False, default=_plain).encode()
            self._socket.sendto(commands, self._address)
        except (TypeError, ValueError, OSError) as error:
            raise MyostageError(f"{self._url}: the commands cannot be sent ({error}).") from None

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{value!r} is not a number, a list or text")
    return value.tolist()
