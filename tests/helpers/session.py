"""A live stage in a thread, and ways to feed it."""

import queue
import socket
import time
from contextlib import contextmanager

import numpy as np

from myostage.analysis.session.options import Options
from myostage.stage.live.activity import LiveActivity
from myostage.stage.live.session import Session
from myostage.streams.msms_capture import commands_of
from myostage.streams.msms_wire import encode_json
from myostage.streams.packets import Packet

from .stage import Running

ELBOW = bytes.fromhex("01 20 4a 00 2a 00 01 3f c9 0f db")


def send(url, *packets):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for each in packets:
            data = encode_json(commands_of(each)) if isinstance(each, Packet) else each
            sender.sendto(data, ("127.0.0.1", int(url.rpartition(":")[2])))


def packets_of(trial, start=0.0, **changes):
    return [
        Packet(
            **{"arrived": 0.0, "time": start + frame.time, "number": k, "rate": trial.rate}
            | {"markers": frame.markers, "loads": frame.loads}
            | changes
        )
        for k, frame in enumerate(trial.frames())
    ]


class Scripted:
    """A source with no socket. `play` returns once the packets have been handed over."""

    def __init__(self, url="scripted://"):
        self.url, self._packets = url, queue.Queue()

    def play(self, packets):
        for packet in packets:
            self._packets.put(packet)
        self._packets.join()

    def run(self, sink, stop):
        while not stop.is_set():
            try:
                packet = self._packets.get(timeout=0.02)
            except queue.Empty:
                continue
            sink.take(Packet(**vars(packet) | {"arrived": packet.arrived or time.perf_counter()}))
            self._packets.task_done()


@contextmanager
def session_of(model, **options):
    """A session that never hurries, one source for it, and the list that its results go to."""
    session = Session(model, Options(**{"patience": 600} | options))
    source, updates = Scripted(), []
    session.on_update.append(updates.append)
    session.add(source)
    try:
        yield session, source, updates
    finally:
        session.close()


def table(instants, kind):
    return np.array([getattr(getattr(each, "instant", each), kind).array for each in instants])


@contextmanager
def live_stage(library, *sources, live_first=True, **options):
    activity = LiveActivity(library, Options(**options))
    clip = activity.screen.clip if live_first else library.routine()
    running = Running(library, [clip], activities=[activity])
    running.live = activity
    try:
        running.urls = [activity.session.add(each) for each in sources]
        yield running
    finally:
        running.stop()
