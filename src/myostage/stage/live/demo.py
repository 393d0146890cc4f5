"""Streams the synthesised walk's markers to a port of this computer, as a capture system would."""

import itertools
import socket
import threading
import time
from collections.abc import Iterator

import numpy as np

from myostage.analysis.gait_curves import SPEED, STRIDE
from myostage.analysis.synthesis import NOISE
from myostage.analysis.synthetic_walk import synthetic_walk
from myostage.model.model import Model
from myostage.streams.msms_capture import commands_of
from myostage.streams.msms_wire import encode_json
from myostage.streams.packets import Packet

RATE = 100.0


def walking(model: Model, rate: float = RATE) -> Iterator[bytes]:
    """Packets without end, of the built-in body on a treadmill. The first call is slow."""
    frames = round(rate * STRIDE / SPEED)
    cadence = 120 * rate / frames
    walk = synthetic_walk(
        model, SPEED, frames / rate, cadence=cadence, rate=rate, treadmill=True, noise=0.0
    )
    assert walk.trial.markers is not None
    names, stride = walk.trial.markers.names, walk.trial.markers.values
    random = np.random.default_rng(0)

    def packet(k: int) -> bytes:
        positions = stride[k % frames] + random.normal(0, NOISE / 4, stride.shape[1:])
        markers = dict(zip(names, positions, strict=True))
        frame = Packet(arrived=0.0, time=k / rate, number=k, rate=rate, markers=markers)
        return encode_json(commands_of(frame))

    return map(packet, itertools.count())


class Demo:
    def __init__(self, packets: Iterator[bytes], url: str) -> None:
        self.url, self._stop = url, threading.Event()
        threading.Thread(target=self._send, args=[packets], name="demo", daemon=True).start()

    def _send(self, packets: Iterator[bytes]) -> None:
        address, due = ("127.0.0.1", int(self.url.rpartition(":")[2])), time.perf_counter()
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for data in packets:
                due = max(due + 1 / RATE, time.perf_counter() - 0.1)
                if self._stop.wait(due - time.perf_counter()):
                    return
                sender.sendto(data, address)

    def stop(self) -> None:
        self._stop.set()
