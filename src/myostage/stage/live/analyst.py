"""Decides what each packet does to the one body. It needs no socket and no thread."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from myostage.analysis.components import WALTER_REED, read_components
from myostage.analysis.live import Analyzer
from myostage.analysis.session.angles import REST, AngleStream
from myostage.analysis.session.arrivals import STALE, Arrival
from myostage.analysis.session.markers import MarkerFollower
from myostage.analysis.session.options import Options
from myostage.analysis.session.sent_activity import SentActivity
from myostage.analysis.session.update import Update
from myostage.analysis.subject.choice import subject_for
from myostage.model.model import Model, parts_of
from myostage.signals.trial import Frame, Trial
from myostage.stage.props_files import PropFiles
from myostage.stage.puppet import Puppet
from myostage.streams.packets import Packet
from myostage.support.errors import MyostageError


class Analyst:
    """While markers are arriving they move the body, and joint angles do not."""

    def __init__(self, model: Model, options: Options, files: PropFiles) -> None:
        self.markers = MarkerFollower(model, options)
        self._model = subject_for(model, Trial(name="", rate=1.0), None, options.mass, False)
        table, side = options.components, options.side[0]
        components = WALTER_REED if table is None else read_components(Path(table), model, side)
        self.puppet = Puppet(self._model, components, files, side)
        self._angles = AngleStream(parts_of(self._model), options)
        self._sent = SentActivity(model.muscle_names)
        self._leader, self._markers_at, self._sent_at = "", -math.inf, -math.inf
        self._moving: Arrival | None = None  # the last pose, until it has come to rest
        self._load_kernels()

    def _load_kernels(self) -> None:
        """Or the first packets would wait for that."""
        model = self._model
        self._angles.follow(0.0, self.puppet.q)
        if model.marker_names:
            markers = dict(zip(model.marker_names, model.marker_positions(), strict=True))
            Analyzer(model, 100.0).step(Frame(0.0, markers))

    def take(self, arrival: Arrival, analyse: bool = True) -> Iterator[Update]:
        """Commands always apply. Without `analyse` there are no results, which saves time."""
        packet, now = arrival.packet, arrival.packet.arrived
        following = now - self._markers_at < STALE
        if packet.markers and following and arrival.source != self._leader:
            raise MyostageError(f"Its markers are not used while {self._leader} sends some.")
        lines = self._sent.read(packet.activations) if packet.activations else None
        before = self.puppet.q
        if packet.commands or packet.bones:
            self.puppet.apply(packet)
        if lines is not None:
            self._sent.lines, self._sent_at = lines, now
        if packet.markers:
            self._leader, self._markers_at, self._moving = arrival.source, now, None
            if analyse:
                yield from map(self._with_sent, self.markers.follow(arrival))
            else:
                self.markers.skip(arrival)
        elif not following and (self.puppet.q is not before or lines is not None):
            if self.puppet.q is not before:
                self._angles.count(arrival.time)
                self._moving = arrival
            if analyse:
                yield self._posed(arrival)

    def idle(self, now: float) -> Iterator[Update]:
        """A pose that is not followed by another is a pose that is held."""
        if now - self._markers_at > STALE:
            self.markers.give_up()
        if (last := self._moving) is not None and now - last.packet.arrived > REST:
            self._moving = None
            self._angles.rest()
            unstamped = Packet(arrived=last.packet.arrived)
            update = self._posed(last._replace(time=now, packet=unstamped))
            yield replace(update, held=not last.packet.bones and update.lines is None)

    def _posed(self, arrival: Arrival) -> Update:
        now = self._angles.follow(arrival.time, self.puppet.q)
        return self._with_sent(Update(arrival, self._model, now, self._angles.delay))

    def _with_sent(self, update: Update) -> Update:
        if update.arrival.packet.arrived - self._sent_at > STALE:
            return update
        return replace(update, instant=self._sent.over(update.instant), lines=self._sent.lines)
