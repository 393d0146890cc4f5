"""D-Flow's TCP link. D-Flow is the server, and may close after each frame or stay open."""

import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from myostage.streams.dflow_wire import Frames, encode, packet_of
from myostage.streams.endpoints import bound, endpoint
from myostage.streams.packets import Packet, Sink
from myostage.streams.playback import Playback
from myostage.support.errors import MyostageError

USUAL_PORT = 11115  # our example script's; the original's is not published
_SEPARATORS = {"none": "", "space": " ", "comma": ",", "tab": "\t"}
# A source finds out the last two for itself, but both ends may be given one URL.
_OPTIONS = {
    "angles": ("radians", "degrees"),
    "link": ("open", "reconnect"),
    "separator": tuple(_SEPARATORS),
}
_POLL = 0.1  # s between looks at `stop`
_CONNECTING = 1.0  # s
_SILENCE = 5.0  # s, after which a connection is taken to be dead
# Each connection uses up a local port for a while, so they are never made faster than this.
_SOON, _LATER = 0.003, 0.25  # s
_EAGER_FOR = 1.0  # s after a frame; a script may listen only while it runs


class DflowSource:
    def __init__(self, url: str) -> None:
        self.url, self._where = url, endpoint(url, USUAL_PORT, _OPTIONS)
        self._degrees, self._heard = self._where.options["angles"] == "degrees", -_EAGER_FOR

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


def send_packets(
    packets: Callable[[], Iterable[Packet | None]], rate: float, url: str, playback: Playback
) -> int:
    """Stands in for D-Flow, from when a client first connects. Returns how many were sent."""
    where, sent = endpoint(url, USUAL_PORT, _OPTIONS), 0
    separator, degrees = _SEPARATORS[where.options["separator"]], where.options["angles"]
    with bound(url, where, socket.SOCK_STREAM) as server:
        server.listen()
        playback.ready()
        client, patience = None, _CONNECTING
        while client is None and not playback.stop.is_set():
            client = _accept(server, _POLL)
        try:
            for _, _, packet in playback.paced(packets, rate):
                if packet is None:
                    continue
                # One that took the last frame is on its way back. Nobody else is waited for.
                client, patience = client or _accept(server, patience), 0.0
                if client is None:
                    continue
                with suppress(OSError):
                    client.sendall(encode(packet, separator, degrees == "degrees"))
                    sent, patience = sent + 1, _CONNECTING
                if where.options["link"] == "reconnect" or not patience:
                    client.close()
                    client = None
        finally:
            if client is not None:
                client.close()
    return sent


def _accept(server: socket.socket, seconds: float) -> socket.socket | None:
    server.settimeout(seconds)
    try:
        client = server.accept()[0]
    except OSError:
        return None
    client.settimeout(_CONNECTING)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return client
