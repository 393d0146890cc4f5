"""D-Flow's TCP link. D-Flow is the server, and may close after each frame or stay open."""

import socket
import threading
import time

from myostage.streams.dflow_wire import Frames, packet_of
from myostage.streams.endpoints import endpoint
from myostage.streams.packets import Sink
from myostage.support.errors import MyostageError, unknown_name

USUAL_PORT = 11115  # our example script's; the original's is not published
_POLL = 0.1  # s between looks at `stop`
_CONNECTING = 1.0  # s
_SILENCE = 5.0  # s, after which a connection is taken to be dead
# Each connection uses up a local port for a while, so they are never made faster than this.
_SOON, _LATER = 0.003, 0.25  # s
_EAGER_FOR = 1.0  # s after a frame; a script may listen only while it runs


class DflowSource:
    def __init__(self, url: str) -> None:
        self.url, self._where = url, endpoint(url, USUAL_PORT, ["angles"])
        unit = self._where.options.get("angles", "radians")
        if unit not in ("radians", "degrees"):
            raise unknown_name("unit", unit, ["radians", "degrees"], url)
        self._degrees, self._heard = unit == "degrees", -_EAGER_FOR

    def run(self, sink: Sink, stop: threading.Event) -> None:
        while not stop.is_set():
            began, reason = time.perf_counter(), None
            try:
                with socket.create_connection(self._where[:2], _CONNECTING) as link:
                    # With nothing listening, a computer can connect a port to itself.
                    if link.getsockname() != link.getpeername():
                        self._read(link, sink, stop)
            except MyostageError as error:
                sink.refuse(str(error))
            except OSError as error:
                reason = error.strerror or str(error)
            eager = time.perf_counter() - self._heard < _EAGER_FOR
            if reason and not eager:
                sink.waiting(f"D-Flow does not answer at {self.url} ({reason}).")
            stop.wait(began + (_SOON if eager else _LATER) - time.perf_counter())

    def _read(self, link: socket.socket, sink: Sink, stop: threading.Event) -> None:
        link.settimeout(_POLL)
        frames, last = Frames(), time.perf_counter()
        while not stop.is_set():
            try:
                data = link.recv(1 << 16)
            except TimeoutError:
                if time.perf_counter() - last > _SILENCE:
                    raise
                continue
            except ConnectionError:
                data = b""
            last = time.perf_counter()
            if data:
                self._heard = last
            for values in frames.feed(data):
                sink.take(packet_of(values, last, self._degrees))
            if not data:
                return


def open_source(url: str) -> DflowSource:
    return DflowSource(url)
