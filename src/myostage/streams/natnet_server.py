"""Stands in for Motive: NatNet 3.1 in unicast, as the `natnet` client reads it."""

import socket
import struct
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from myostage.signals.trial import Frame, Trial
from myostage.streams import natnet_frames as wire
from myostage.streams.endpoints import bound, endpoint
from myostage.streams.lab_plates import LivePlate, plates_for
from myostage.streams.natnet import PORT
from myostage.streams.playback import Playback

_SET = b"subject\0"
_FORGOTTEN = 10.0  # s of silence from a client
_NOT_UNDERSTOOD = 100


def message(kind: int, body: bytes) -> bytes:
    return wire.HEAD.pack(kind, len(body)) + body


def _strings(names: Sequence[str]) -> bytes:
    return struct.pack("<I", len(names)) + b"".join(name.encode() + b"\0" for name in names)


def descriptions(names: Sequence[str], plates: Sequence[LivePlate]) -> bytes:
    body = struct.pack("<II", 1 + len(plates), 0) + _SET + _strings(names)
    for k, plate in enumerate(plates, 1):
        # Three corners, since the client cannot read the four that Motive sends.
        numbers = [*2 * plate.half, 0, 0, 0, *np.eye(12).flat, *plate.corners[:3].flat]
        body += struct.pack("<II", 3, k) + plate.name.encode() + b"\0"
        body += struct.pack("<158fII", *numbers, 2, 0) + _strings(wire.CHANNELS)
    return message(wire.DESCRIPTIONS, body)


def frame_message(number: int, time: float, frame: Frame, plates: Sequence[LivePlate]) -> bytes:
    positions = np.array(list(frame.markers.values()), "<f4")
    positions[np.isnan(positions).any(axis=1)] = 0
    body = struct.pack("<II", number, 1) + _SET + struct.pack("<I", len(positions))
    # No unlabelled markers, rigid bodies, skeletons or list of labelled markers.
    body += positions.tobytes() + struct.pack("<5I", 0, 0, 0, 0, len(plates))
    for k, (plate, load) in enumerate(zip(plates, frame.loads, strict=True), 1):
        body += struct.pack("<II", k, len(wire.CHANNELS))
        body += b"".join(struct.pack("<If", 1, x) for x in np.concatenate(plate.reading(load)))
    return message(wire.FRAME, body + struct.pack("<IIIdQQQHI", 0, 0, 0, time, 0, 0, 0, 0, 0))


class Server:
    def __init__(self, url: str, descriptions: bytes, rate: float) -> None:
        self._socket = bound(url, endpoint(url, PORT), socket.SOCK_DGRAM)
        self._socket.settimeout(0.05)
        self.descriptions, self._rate, self._closed = descriptions, rate, threading.Event()
        self.clients: dict[Any, float] = {}
        self.described = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def send(self, content: bytes) -> None:
        for client, heard in list(self.clients.items()):
            if time.perf_counter() - heard > _FORGOTTEN:
                self.clients.pop(client, None)
            with suppress(OSError):
                self._socket.sendto(content, client)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._socket.close()

    def _serve(self) -> None:
        while not self._closed.is_set():
            with suppress(OSError, struct.error):
                self._answer(*self._socket.recvfrom(4096))

    def _answer(self, request: bytes, client: Any) -> None:
        kind = wire.HEAD.unpack_from(request)[0]
        if kind == wire.CONNECT:
            about = struct.pack("<256s8B", b"myostage", 2, 2, 0, 0, 3, 1, 0, 0)
            self._socket.sendto(message(wire.SERVER_INFO, about), client)
        elif kind == wire.ASK_DESCRIPTIONS:
            self._socket.sendto(self.descriptions, client)
        elif kind == wire.REQUEST and request[wire.HEAD.size :].startswith(b"FrameRate"):
            self._socket.sendto(message(wire.RESPONSE, struct.pack("<f", self._rate)), client)
        elif kind == wire.REQUEST:
            self._socket.sendto(message(_NOT_UNDERSTOOD, b""), client)
        self.clients[client] = time.perf_counter()
        self.described |= kind == wire.ASK_DESCRIPTIONS


def send_trial(trial: Trial, url: str, playback: Playback) -> int:
    first, plates, sent = next(trial.frames()), plates_for(trial), 0
    server = Server(url, descriptions(list(first.markers), plates), trial.rate)
    try:
        playback.ready()
        playback.wait_for(lambda: server.clients)
        playback.wait_for(lambda: server.described, 2.0)
        for sent, seconds, frame in playback.paced(trial.frames, trial.rate):
            server.send(frame_message(sent, first.time + seconds, frame, plates))
    finally:
        server.close()
    return sent
