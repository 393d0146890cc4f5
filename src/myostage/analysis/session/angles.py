"""Moments and muscle activity for joint angles that are streamed at the sender's own pace."""

import math
from collections import deque

import numpy as np

from myostage.analysis.live import Instant, instant_of
from myostage.analysis.session.options import Options
from myostage.analysis.stream import Stream
from myostage.model.model import Parts
from myostage.signals.filters import causal_delay
from myostage.support.arrays import Floats

REST = 0.25  # s of silence, after which the last pose is taken to be held still
_FEWEST, _MOST = 6, 100  # arrivals from which the rate is measured
_USUAL_RATE = 100.0


class AngleStream(Stream):
    """Packets are taken to be evenly spaced. Their jitter would otherwise pass for acceleration."""

    def __init__(self, parts: Parts, options: Options) -> None:
        self._cutoff = min(options.cutoff, _USUAL_RATE / 4)
        super().__init__(parts, _USUAL_RATE, self._cutoff, None, options.setting)
        self._stamps: deque[float] = deque(maxlen=_MOST)
        self._unmoved, self._first = self.free.copy(), parts.values(None)
        self._waiting, self._steady_time = 0, 0.0
        self._no_loads = np.zeros_like(self._last_wrenches)
        self._turning = np.array([each.unit == "angle" for each in parts.spec.coordinates])

    def count(self, time: float) -> None:
        """Note a pose's arrival, whether or not there will be time to analyse it."""
        if self._stamps and time - self._stamps[-1] > REST:
            self._stamps.clear()
        self._stamps.append(time)
        self._waiting += 1

    def rest(self) -> None:
        self._stamps.clear()

    def follow(self, time: float, q: Floats) -> Instant:
        """For the last pose counted. The angles given back are those sent, with no delay."""
        stamps, frames, self._waiting = self._stamps, max(self._waiting, 1), 0
        if len(stamps) < _FEWEST or stamps[-1] <= stamps[0]:
            self._fed_at, self._held, self._first = -math.inf, q.copy(), q.copy()
        else:
            self._rate = (len(stamps) - 1) / (stamps[-1] - stamps[0])
            cutoff = min(self._cutoff, self._rate / 4)
            self._filter.tune(cutoff, self._rate)
            self.delay = causal_delay(cutoff)
            turns = np.round((self._held - q) / math.tau) * self._turning
            self._held = q + math.tau * turns
            self._unmoved &= q == self._first
        self._steady_time += frames / self._rate
        # Only a body whose height and legs are streamed can be said to stand on the ground.
        angles, out, estimated = self._solve(self._steady_time, self._no_loads, self._unmoved)
        angles[0] = q
        self.solver.locate(angles, self._parts.markers[:0])
        flags = {"pelvis_held"} if estimated is None and self._parts.floats else estimated or set()
        return instant_of(self, time, angles, out, flags)
