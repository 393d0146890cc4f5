"""One source, its thread and its counts."""

import logging
import threading
import time
from collections.abc import Callable

from myostage.analysis.session.arrivals import Arrival, Gate, Status
from myostage.streams.packets import Packet, Source

_RETRY = 1.0  # s

_log = logging.getLogger("myostage")


class Feed:
    """The source's sink. Packets that came in order go on to `deliver`, in the source's thread."""

    def __init__(self, source: Source, deliver: Callable[["Feed", Arrival], None]) -> None:
        self.url, self._source, self._deliver = source.url, source, deliver
        self._gate, self._lock = Gate(source.url), threading.Lock()
        self._waiting, self._stop = "", threading.Event()
        self._thread = threading.Thread(target=self._run, name=source.url, daemon=True)

    def start(self, go: threading.Event) -> None:
        self._go = go
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join(5)

    def _run(self) -> None:
        self._go.wait()
        failed = False
        # A source closes its port as its run ends, so it is run even if it was stopped at once.
        while not (failed and self._stop.is_set()):
            try:
                self._source.run(self, self._stop)
                return
            except Exception as error:  # a device's library may raise anything
                if not failed:
                    _log.exception("%s failed, and will be tried again", self.url)
                failed = True
                self.waiting(f"The source failed ({error!r}), and is being tried again.")
                self._stop.wait(_RETRY)

    def take(self, packet: Packet) -> None:
        with self._lock:
            arrival, self._waiting = self._gate.admit(packet), ""
        if arrival is not None:
            self._deliver(self, arrival)

    def refuse(self, reason: str) -> None:
        with self._lock:
            self._gate.refuse(reason)

    def waiting(self, reason: str) -> None:
        self._waiting = reason

    def skipped(self) -> None:
        with self._lock:
            self._gate.counts.skipped += 1

    def analysed(self, arrival: Arrival, delay: float) -> None:
        with self._lock:
            self._gate.delay = delay
            self._gate.latencies.append(time.perf_counter() - arrival.packet.arrived)

    def status(self) -> Status:
        with self._lock:
            return self._gate.status(time.perf_counter(), self._waiting)
