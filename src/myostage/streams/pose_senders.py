"""Replays frames that are bytes already, as an MSMS client or as D-Flow's server."""

import socket
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeAlias

from myostage.streams import dflow, msms
from myostage.streams.endpoints import Endpoint, bound
from myostage.streams.playback import Playback
from myostage.support.errors import MyostageError

Frames: TypeAlias = Callable[[], Iterable[bytes]]
MSMS_PORT, DFLOW_PORT = msms.USUAL_PORT, dflow.USUAL_PORT
_PATIENCE = 1.0  # s for a client that does not read


def send_datagrams(frames: Frames, rate: float, where: Endpoint, playback: Playback) -> int:
    sent = 0
    with socket.socket(where.family, socket.SOCK_DGRAM) as sender:
        playback.ready()
        for number, _, frame in playback.paced(frames, rate):
            try:
                sender.sendto(frame, where[:2])
            except OSError as error:
                raise MyostageError(f"Cannot send to {where.host} ({error.strerror}).") from None
            sent = number
    return sent


def serve_frames(frames: Frames, rate: float, url: str, where: Endpoint, playback: Playback) -> int:
    """With the option `link=each`, a client gets one frame, and must connect again."""
    clients: list[socket.socket] = []
    sent, each = 0, where.options.get("link") == "each"

    def accept() -> bool:
        with suppress(OSError):
            client, _ = listener.accept()
            client.settimeout(_PATIENCE)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            clients.append(client)
        return bool(clients)

    with bound(url, where, socket.SOCK_STREAM) as listener:
        listener.listen()
        listener.setblocking(False)
        playback.ready()
        try:
            playback.wait_for(accept)
            for number, _, frame in playback.paced(frames, rate):
                accept()
                for client in list(clients):
                    keep = False
                    with suppress(OSError):
                        client.sendall(frame)
                        keep = not each
                    if not keep:
                        clients.remove(client)
                        client.close()
                sent = number
        finally:
            for client in clients:
                client.close()
    return sent
