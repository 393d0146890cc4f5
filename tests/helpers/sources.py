"""A source running in a thread, and what it delivered."""

import queue
import socket
import threading
from contextlib import contextmanager

from myostage.streams.packets import Packet
from myostage.streams.schemes import open_source


class Heard:
    def __init__(self):
        self.events, self.reasons = queue.Queue(), queue.Queue()
        self.take = self.refuse = self.events.put
        self.waiting = self.reasons.put

    def next(self):
        """A packet, or the reason that one was refused."""
        return self.events.get(timeout=60)

    def packet(self):
        event = self.next()
        assert isinstance(event, Packet), event
        return event


@contextmanager
def listening(url):
    source, heard, stop = open_source(url), Heard(), threading.Event()
    heard.url = source.url
    thread = threading.Thread(target=source.run, args=(heard, stop), daemon=True)
    thread.start()
    try:
        yield heard
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join(20)
    assert not thread.is_alive()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
