"""MSMS Feature Commands over UDP."""

import socket
import threading
import time

from myostage.streams.client import USUAL_PORT
from myostage.streams.endpoints import bound, endpoint
from myostage.streams.msms_capture import packet_of
from myostage.streams.msms_wire import decode
from myostage.streams.packets import Sink
from myostage.support.errors import MyostageError

_POLL = 0.1  # s between looks at `stop`


class MsmsSource:
    """Port 0 takes any free one, which `port` and `url` then give."""

    def __init__(self, url: str) -> None:
        where = endpoint(url, USUAL_PORT)
        self._socket = bound(url, where, socket.SOCK_DGRAM)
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
