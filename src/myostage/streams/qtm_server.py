"""Stands in for Qualisys Track Manager: as much of its protocol as streaming needs."""

import socket
import struct
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from myostage.formats.xdf_chunks import as_xml
from myostage.signals.trial import Frame, Trial
from myostage.streams.endpoints import bound, endpoint
from myostage.streams.lab_plates import LivePlate, plates_for
from myostage.streams.playback import Playback
from myostage.streams.qtm import PORT
from myostage.streams.qtm_frames import COMMAND, DATA, ERROR, FRAME, HEAD, NO_MORE_DATA, XML

_3D, _FORCE = 1, 4
_LONGEST_COMMAND = 4096
_PATIENCE = 1.0  # s for a client that does not read


def packet(kind: int, body: bytes) -> bytes:
    return HEAD.pack(HEAD.size + len(body), kind) + body


def settings(names: Sequence[str], rate: float, plates: Sequence[LivePlate]) -> bytes:
    labels = [{"Name": name, "RGBColor": 65280} for name in names]
    content: dict[str, Any] = {"General": {"Frequency": f"{rate:.10g}"}}
    content["The_3D"] = {"AxisUpwards": "+Y", "Labels": len(names), "Label": labels}
    described = [
        {"Plate_ID": k, "Frequency": f"{rate:.10g}", "Name": plate.name}
        | {
            "Location": {
                f"Corner{c}": dict(zip("XYZ", (1000 * corner).tolist(), strict=True))
                for c, corner in enumerate(plate.corners, 1)
            }
        }
        for k, plate in enumerate(plates, 1)
    ]
    content["Force"] = {"Unit_Length": "mm", "Unit_Force": "N", "Plate": described}
    return as_xml(content, "QTM_Parameters_Ver_1.19")


def frame_packet(number: int, time: float, frame: Frame, plates: Sequence[LivePlate]) -> bytes:
    positions = 1000 * np.array(list(frame.markers.values()), float)
    markers = struct.pack("<Ihh", len(positions), 0, 0) + positions.astype("<f4").tobytes()
    components = [packet(_3D, markers)]
    if plates:
        forces = struct.pack("<i", len(plates))
        for k, (plate, load) in enumerate(zip(plates, frame.loads, strict=True), 1):
            force, moment = plate.reading(load)
            pressing = force[2] if abs(force[2]) > 1e-12 else np.nan
            point = 1000 * np.array([-moment[1], moment[0], 0]) / pressing
            forces += struct.pack("<iii9f", k, 1, number, *force, *moment, *point)
        components.append(packet(_FORCE, forces))
    head = FRAME.pack(round(1e6 * time), number, len(components))
    return packet(DATA, head + b"".join(components))


class Server:
    def __init__(self, url: str, settings: bytes) -> None:
        self._listener = bound(url, endpoint(url, PORT), socket.SOCK_STREAM)
        self._listener.listen()
        self._listener.settimeout(0.05)
        self._settings, self._closed, self._lock = settings, threading.Event(), threading.Lock()
        self._clients: set[socket.socket] = set()
        self.streaming: set[socket.socket] = set()
        self._thread = threading.Thread(target=self._accept, daemon=True)
        self._thread.start()

    def send(self, content: bytes) -> None:
        for client in list(self.streaming):
            self._send(client, content)

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._listener.close()
        for client in list(self._clients):
            self._drop(client)

    def _accept(self) -> None:
        while not self._closed.is_set():
            with suppress(OSError):
                client, _ = self._listener.accept()
                client.settimeout(_PATIENCE)
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._clients.add(client)
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _send(self, client: socket.socket, content: bytes) -> None:
        try:
            with self._lock:
                client.sendall(content)
        except OSError:
            self._drop(client)

    def _drop(self, client: socket.socket) -> None:
        self.streaming.discard(client)
        self._clients.discard(client)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)

    def _serve(self, client: socket.socket) -> None:
        self._send(client, packet(COMMAND, b"QTM RT Interface connected\0"))
        pending = b""
        with client:
            while client in self._clients and len(pending) < _LONGEST_COMMAND:
                size = max(int.from_bytes(pending[:4], "little"), HEAD.size)
                if len(pending) >= size:
                    self._answer(client, pending[HEAD.size : size].strip(b"\0").lower().split())
                    pending = pending[size:]
                    continue
                try:
                    received = client.recv(_LONGEST_COMMAND)
                except TimeoutError:
                    continue
                except OSError:
                    break
                if not received:
                    break
                pending += received
            self._drop(client)

    def _answer(self, client: socket.socket, words: list[bytes]) -> None:
        match words:
            case [b"version", version]:
                self._send(client, packet(COMMAND, b"Version set to " + version + b"\0"))
            case [b"getparameters", *_]:
                self._send(client, packet(XML, self._settings + b"\0"))
            case [b"streamframes", b"stop"]:
                self.streaming.discard(client)
            case [b"streamframes", b"allframes", *_]:
                self.streaming.add(client)
            case _:
                self._send(client, packet(ERROR, b"Parse error\0"))


def send_trial(trial: Trial, url: str, playback: Playback) -> int:
    first, plates, sent = next(trial.frames()), plates_for(trial), 0
    server = Server(url, settings(list(first.markers), trial.rate, plates))
    try:
        playback.ready()
        playback.wait_for(lambda: server.streaming)
        for sent, time, frame in playback.paced(trial.frames, trial.rate):
            server.send(frame_packet(sent, first.time + time, frame, plates))
        server.send(packet(NO_MORE_DATA, b""))
    finally:
        server.close()
    return sent
