"""Samples of LSL's streams, as our packets."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from myostage.formats import points
from myostage.formats.xdf_channels import Channel, LoadColumns, marker_columns, metres_in, pushing
from myostage.formats.xdf_tables import PAUSE
from myostage.signals.trial import Load
from myostage.streams.lab_links import Labels
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

_KEPT = 20_000  # samples of force
_NEAR = 0.03  # s from a sample, within which it stands for an instant
_SAME = 1e-5  # s


class Pace:
    """Frame numbers and times from stamps. Many senders stamp a frame only as they push it."""

    def __init__(self, rate: float) -> None:
        self._rate, self._jitter, self._seen = rate, 0.0, 0
        self._stamp = self._time = -math.inf
        self._number = 0

    def next(self, stamp: float) -> tuple[int, float]:
        gap, self._stamp = stamp - self._stamp, stamp
        frames, time = 1, stamp
        if self._rate and abs(gap) < max(PAUSE, 2.5 / self._rate):
            exact, self._seen = gap * self._rate, self._seen + 1
            off = min(abs(exact - max(round(exact), 1)), 1)
            self._jitter += (off - self._jitter) / min(self._seen, 50)
            if self._jitter < 0.1 and exact > 0.5:
                frames = round(exact)  # the stamps are good enough to show a drop
            else:
                due = self._time + 1 / self._rate
                time = due + min(max(0.02 * (stamp - due), -0.02 / self._rate), 0.1 / self._rate)
                time = stamp if abs(stamp - time) > PAUSE else time
        self._number, self._time = self._number + frames, time
        return self._number, time


class Markers:
    def __init__(self, channels: Sequence[Channel], options: Mapping[str, str], where: str) -> None:
        self._columns, self._where = marker_columns(channels, where), where
        self._labels = Labels(self._columns.names, options.get("person"))
        self.metres = metres_in(options.get("unit") or self._columns.unit, where)

    def positions(self, row: Floats) -> dict[str, Floats]:
        positions = row[self._columns.columns].astype(float)
        if self.metres is None:
            self.metres = self._guess(positions)
        return self._labels.markers(positions * (self.metres or math.nan))

    def _guess(self, positions: Floats) -> float | None:
        seen = positions[np.isfinite(positions).all(axis=1) & positions.any(axis=1)]
        # A few markers close together in millimetres could pass for a body in metres.
        if 2 * len(seen) <= len(positions):
            return None
        try:
            return points.metres(None, seen[None], Path(), [])
        except MyostageError:
            raise MyostageError(f"{self._where} gives no unit. Add ?unit=m or ?unit=mm") from None


class Forces:
    """Keeps recent samples, to find the loads at the markers' instants."""

    def __init__(self, channels: Sequence[Channel], where: str) -> None:
        self._columns, self._width = LoadColumns(channels, where), len(channels)
        self._samples: deque[tuple[float, Floats]] = deque(maxlen=_KEPT)
        self._signs = [1.0] * len(self._columns.names)

    def add(self, time: float, row: Floats) -> None:
        if self._samples and time < self._samples[-1][0] - PAUSE:
            self._samples.clear()
        self._samples.append((time, np.where(np.abs(row) < 1e9, row, np.nan).astype(float)))

    def reach(self, time: float) -> bool:
        return bool(self._samples) and self._samples[-1][0] >= time - _SAME

    def at(self, time: float, markers: Mapping[str, Floats], metres: float) -> list[Load]:
        samples = self._samples
        while len(samples) > 1 and samples[1][0] <= time + _SAME:
            samples.popleft()
        row = np.full(self._width, np.nan)
        if samples and abs(time - samples[0][0]) < _NEAR:
            start, row = samples[0]
            if len(samples) > 1 and time - start > _SAME and samples[1][0] - time < _NEAR:
                end, later = samples[1]
                row = row + (time - start) / (end - start) * (later - row)
        loads, positions = [], np.array(list(markers.values())).reshape(1, -1, 3)
        values = self._columns.values(row[None], metres)[0]
        for k, (body, force_frame, point_frame) in enumerate(self._columns.seats):
            force, point, torque = values[k]
            if body is None:
                self._signs[k] = pushing(force[None], point[None], positions) or self._signs[k]
            force, torque = self._signs[k] * force, self._signs[k] * torque
            loads.append(
                Load(body, force, point, torque, force_frame=force_frame, point_frame=point_frame)
            )
        return loads
