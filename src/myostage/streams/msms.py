"""MSMS Feature Commands over UDP."""

import socket
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from myostage.streams.client import OPTIONS, USUAL_PORT, StageClient
from myostage.streams.endpoints import bound, endpoint
from myostage.streams.msms_capture import packet_of
from myostage.streams.msms_wire import decode, encode, encode_json
from myostage.streams.packets import Packet, Sink
from myostage.streams.playback import Playback
from myostage.support.errors import MyostageError

_POLL = 0.1  # s between looks at `stop`


class MsmsSource:
    """Port 0 takes any free one, which `port` and `url` then give."""

    def __init__(self, url: str) -> None:
        where = endpoint(url, USUAL_PORT, OPTIONS)
        self._socket = bound(url, where, socket.SOCK_DGRAM)
        # Packets that the system drops cannot be counted. Some systems refuse so much room.
        with suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 20)
        self._socket.settimeout(_POLL)
        self.port: int = self._socket.getsockname()[1]
        host = f"[{where.host}]" if ":" in where.host else where.host
        self.url = f"msms://{host}:{self.port}"

    def run(self, sink: Sink, stop: threading.Event) -> None:
        with self._socket:
            while not stop.is_set():
                try:
                    data = self._socket.recv(1 << 16)
                    arrived = time.perf_counter()
                    sink.take(packet_of(decode(data), arrived))
                except TimeoutError:
                    continue
                except MyostageError as error:
                    sink.refuse(str(error))
                except OSError as error:
                    sink.waiting(f"Nothing can be received ({error.strerror}).")
                    stop.wait(_POLL)


def open_source(url: str) -> MsmsSource:
    return MsmsSource(url)


def form_of(url: str) -> str:
    return endpoint(url, USUAL_PORT, OPTIONS).options["form"]


def send_packets(
    packets: Callable[[], Iterable[Packet | None]], rate: float, url: str, playback: Playback
) -> int:
    """Returns how many were sent. None is a frame in which nothing is. Names go as JSON."""
    sent = 0
    with StageClient(url) as client:
        playback.ready()
        for _, _, packet in playback.paced(packets, rate):
            if packet is not None:
                named = any(isinstance(each.target, str) for each in packet.commands)
                client.send((encode_json if named else encode)(packet.commands))
                sent += 1
    return sent
