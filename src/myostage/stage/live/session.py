"""Several sources at once, analysed in order by one worker, with a delay that cannot grow."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from myostage.analysis.session.arrivals import Arrival, Status
from myostage.analysis.session.forces import Forces
from myostage.analysis.session.options import Options
from myostage.analysis.session.update import Update
from myostage.model.model import Model
from myostage.stage.live.analyst import Analyst
from myostage.stage.live.feed import Feed
from myostage.stage.props_files import PropFiles
from myostage.streams.packets import Source
from myostage.streams.schemes import open_source
from myostage.support.errors import MyostageError

_MOST_WAITING, _MOST_SOURCES = 2000, 16
_IDLE = 0.05  # s between looks at the clock when nothing comes
_HURRIED = 2.0  # s after a skip, during which frames may wait only a tenth as long

_log = logging.getLogger("myostage")


class Session:
    """Nothing runs until a source is added. Any thread may call its methods.

    `on_update` are called by the worker for each result, and `on_packet` by each source's thread
    for all that it sends in order. They must be quick. One that raises is logged, once.
    """

    def __init__(self, model: Model, options: Options) -> None:
        self.model, self.options = model, options
        self.files = PropFiles([] if options.assets is None else [Path(options.assets)])
        self.on_update: list[Callable[[Update], object]] = []
        self.on_packet: list[Callable[[Arrival], None]] = []
        self.analyst: Analyst | None = None
        self._feeds: dict[str, Feed] = {}
        self._forces = Forces()
        self._queue: deque[tuple[Feed, Arrival]] = deque()
        self._queued, self._changing = threading.Condition(), threading.Lock()
        self._worker: threading.Thread | None = None
        self._hurried_until = -math.inf
        self._open = threading.Event()
        self._open.set()
        self._logged: set[str] = set()

    def add(self, source: str | Source) -> str:
        """Returns its URL, with any port that was left to choice. The first takes a while."""
        with self._changing:
            if len(self._feeds) >= _MOST_SOURCES:
                raise MyostageError(f"There are {_MOST_SOURCES} sources. Disconnect one first.")
            if self.analyst is None:
                self.analyst = Analyst(self.model, self.options, self.files)
            if isinstance(source, str) and source not in self._feeds:
                source = open_source(source)
            if (url := source if isinstance(source, str) else source.url) in self._feeds:
                raise MyostageError(f"{url} is connected already.")
            assert not isinstance(source, str)
            if self._worker is None:
                self._worker = threading.Thread(
                    target=self._work, args=[self.analyst], name="analysis", daemon=True
                )
                self._worker.start()
            feed = Feed(source, self._deliver)
            self._feeds = self._feeds | {url: feed}
            feed.start(self._open)
        return url

    @contextmanager
    def held(self) -> Iterator[None]:
        """Sources added within are opened, so that their faults show, but run only after."""
        self._open.clear()
        try:
            yield
        finally:
            self._open.set()

    def remove(self, url: str) -> None:
        with self._changing:
            if url in self._feeds:
                self._feeds[url].close()
                self._feeds = {key: feed for key, feed in self._feeds.items() if key != url}
                self._forces.forget(url)

    def close(self) -> None:
        """What has arrived is analysed first."""
        for url in self._feeds:
            self.remove(url)
        worker, self._worker = self._worker, None
        if worker is not None and worker is not threading.current_thread():
            worker.join(10)

    def status(self) -> list[Status]:
        return [feed.status() for feed in self._feeds.values()]

    def _deliver(self, feed: Feed, arrival: Arrival) -> None:
        packet = arrival.packet
        if packet.loads and not packet.markers:
            self._forces.add(arrival)
        if packet.markers or packet.commands or packet.bones or packet.activations:
            with self._queued:
                if len(self._queue) >= _MOST_WAITING:
                    self._queue.popleft()[0].skipped()
                self._queue.append((feed, arrival))
                self._queued.notify()
        self._tell(self.on_packet, arrival)

    def _work(self, analyst: Analyst) -> None:
        while self._worker is threading.current_thread() or self._queue:
            with self._queued:
                if not self._queue:
                    self._queued.wait(_IDLE)
                waiting = self._queue.popleft() if self._queue else None
            try:
                if waiting is not None:
                    self._analyse(analyst, *waiting)
                for update in () if self._queue else analyst.idle(time.perf_counter()):
                    self._tell(self.on_update, update)
            except Exception as error:  # no packet may stop the session
                self._log_once("A packet could not be analysed")
                if waiting is not None:
                    waiting[0].refuse(f"The packet could not be analysed ({error!r}).")

    def _analyse(self, analyst: Analyst, feed: Feed, arrival: Arrival) -> None:
        now, packet, patience = time.perf_counter(), arrival.packet, self.options.patience
        longest = patience / 10 if now < self._hurried_until else patience
        skip = now - packet.arrived > longest and bool(self._queue)
        if skip:
            self._hurried_until = now + _HURRIED
            feed.skipped()
        elif packet.markers and (loads := self._forces.at(arrival, longest / 5)):
            arrival = arrival._replace(packet=replace(packet, loads=[*packet.loads, *loads]))
        try:
            for update in analyst.take(arrival, not skip):
                self._tell(self.on_update, update)
                feed.analysed(update.arrival, update.delay)
        except MyostageError as error:
            feed.refuse(str(error))

    def _tell(self, listeners: Iterable[Callable[[Any], object]], news: object) -> None:
        for listener in tuple(listeners):
            try:
                listener(news)
            except Exception:
                self._log_once(f"{getattr(listener, '__qualname__', 'A listener')} failed")

    def _log_once(self, text: str) -> None:
        if text not in self._logged:
            self._logged.add(text)
            _log.exception(text)
