"""Markers and force plates from OptiTrack's Motive, through the `natnet` client, in unicast."""

import math
import select
import socket
import struct
import threading
import time
from collections import deque
from typing import Any

from myostage.streams import natnet_frames as wire
from myostage.streams.endpoints import Endpoint, endpoint
from myostage.streams.lab_links import BAD_PACKET, RETRY, SILENCE, library
from myostage.streams.packets import Sink
from myostage.support.errors import unknown_name

PORT = 1510
_ASK_EVERY = 1.0  # s; labels change when the operator edits them
_EARLY_FRAMES = 512  # kept until their labels come


class NatNetSource:
    def __init__(self, url: str) -> None:
        self.url, self._link = url, endpoint(url, PORT, ["person", "forces"])
        if (forces := self._link.options.get("forces", "plate")) not in ("plate", "none"):
            raise unknown_name("choice of forces", forces, ["plate", "none"], url)
        self._natnet = library("natnet", "natnet")

    def run(self, sink: Sink, stop: threading.Event) -> None:
        place = f"{self._link.host}:{self._link.port}"
        while not stop.is_set():
            visit = None
            try:
                visit = _Visit(self._natnet, self._link, sink)
                visit.stream(stop)
            except OSError:
                if visit is None or not visit.answered:
                    sink.waiting(f"Motive cannot be reached at {place}.")
                else:
                    sink.waiting(f"Motive at {place} sends no frames. Set it to stream in unicast.")
            finally:
                if visit is not None:
                    visit.client.shutdown()
            stop.wait(RETRY)


class _Visit:
    def __init__(self, natnet: Any, link: Endpoint, sink: Sink) -> None:
        self._sink, self._options, self.answered = sink, link.options, False
        self._bad = (natnet.NatNetError, natnet.NatNetProtocolError, TypeError, *BAD_PACKET)
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((link.host, link.port))  # sends nothing, but chooses an interface
            server, self._local = probe.getpeername()[0], probe.getsockname()[0]
        client = natnet.NatNetClient(
            server, self._local, command_port=link.port, use_multicast=False
        )
        # Left alone, the client listens on every interface, and dies of one bad packet.
        client._NatNetClient__create_data_socket = self._new_socket
        client._NatNetClient__create_command_socket = self._new_socket
        self._process = client._NatNetClient__process_message
        client._NatNetClient__process_message = self._message
        client.on_data_frame_received_event.handlers.append(self._frame)
        client.on_data_description_received_event.handlers.append(self._describe)
        self.client = client
        self._sockets: list[socket.socket] = []
        self._decoder: wire.Decoder | None = None
        self._described, self._content = b"", b""
        self._rate: float | None = None
        self._early: deque[tuple[Any, float]] = deque(maxlen=_EARLY_FRAMES)
        self._arrived = self._heard = time.perf_counter()

    def _new_socket(self, _port: int = 0) -> socket.socket:
        made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._sockets.append(made)
        made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 21)
        made.bind((self._local, 0))
        made.setblocking(False)
        return made

    def stream(self, stop: threading.Event) -> None:
        self.client.connect(timeout=0.5)
        self.answered, asked = True, -math.inf
        while not stop.is_set():
            now = time.perf_counter()
            if now - self._heard > SILENCE:
                raise TimeoutError
            if now - asked > _ASK_EVERY:
                self.client.send_request(self.client.NAT_KEEPALIVE)
                self.client.send_command("FrameRate")
                self.client.request_modeldef()
                asked = now
            # Its own loop would not return while frames keep coming, and answers each of them.
            for ready in select.select(self._sockets, [], [], 0.05)[0]:
                self.client._NatNetClient__process_socket(ready)

    def _message(self, buffer: Any) -> None:
        self._arrived, content = time.perf_counter(), bytes(buffer.data)
        try:
            kind, size = wire.HEAD.unpack_from(content)
            if size != len(content) - wire.HEAD.size:
                raise ValueError(f"it claims {size} bytes, and has {len(content) - wire.HEAD.size}")
            if kind == wire.RESPONSE and size == 4:
                (rate,) = struct.unpack_from("<f", content, wire.HEAD.size)
                self._rate = round(rate, 4) if 1 <= rate <= 10_000 else self._rate
            elif kind == wire.SERVER_INFO or (self.client.connected and content != self._described):
                self._content = content
                self._process(wire.Buffer(content))
        except self._bad as error:
            self._sink.refuse(f"A packet from Motive cannot be read: {error}.")

    def _describe(self, descriptions: Any) -> None:
        try:
            self._decoder = wire.Decoder(descriptions, self._options)
        except BAD_PACKET as error:
            self._decoder, self._described = None, b""
            self._early.clear()
            self._sink.waiting(f"Motive's set-up cannot be used: {error}")
            return
        self._described = self._content
        while self._early:
            self._deliver(self._decoder, *self._early.popleft())

    def _frame(self, frame: Any) -> None:
        self._heard = self._arrived
        if self._decoder is None:
            self._early.append((frame, self._arrived))
        else:
            self._deliver(self._decoder, frame, self._arrived)

    def _deliver(self, decoder: wire.Decoder, frame: Any, arrived: float) -> None:
        try:
            packet = decoder.packet(frame, arrived, self._rate, self._sink.refuse)
        except BAD_PACKET as error:
            self._sink.refuse(f"A frame from Motive cannot be used: {error}.")
        else:
            self._sink.take(packet)


def open_source(url: str) -> NatNetSource:
    return NatNetSource(url)
