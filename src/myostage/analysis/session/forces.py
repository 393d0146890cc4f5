"""Forces that come apart from the markers, found again at the markers' instants."""

import math
import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from myostage.analysis.session.arrivals import STALE, Arrival
from myostage.signals.trial import Load

_KEPT = 8000  # samples of each source
_HELD = 0.03  # s for which a sample stands for instants that have none
_SAME_CLOCK = 0.08  # s; two senders' clocks that seem this near to each other are one clock
_UNKNOWN = (math.nan,) * 3


class Forces:
    """Sources' threads add to it, and the worker asks."""

    def __init__(self) -> None:
        self._samples: dict[str, deque[Arrival]] = {}
        self._added = threading.Condition()

    def add(self, arrival: Arrival) -> None:
        with self._added:
            samples = self._samples.setdefault(arrival.source, deque(maxlen=_KEPT))
            if samples and samples[-1].run != arrival.run:
                samples.clear()
            samples.append(arrival)
            self._added.notify()

    def forget(self, source: str) -> None:
        with self._added:
            self._samples.pop(source, None)

    def at(self, markers: Arrival, patience: float) -> list[Load]:
        """Waits, until `patience` seconds after the markers came, for forces to reach them.

        Those of a source that has gone quiet are NaN, so that no moment is given without them.
        """
        found: list[Load] = []
        with self._added:
            for samples in list(self._samples.values()):
                while _lead(samples[-1], markers) < -1e-6:
                    now = time.perf_counter()
                    left = markers.packet.arrived + patience - now
                    if left <= 0 or now - samples[-1].packet.arrived > max(STALE / 4, patience):
                        break
                    self._added.wait(left)
                found += _between(samples, markers)
        return found


def _lead(forces: Arrival, markers: Arrival) -> float:
    """The seconds by which the forces were measured after the markers."""
    ours, a, b = forces.time - markers.time, forces.packet.time, markers.packet.time
    return a - b if a is not None and b is not None and abs(a - b - ours) < _SAME_CLOCK else ours


def _between(samples: deque[Arrival], markers: Arrival) -> Sequence[Load]:
    while len(samples) > 2 and _lead(samples[1], markers) <= 0:
        samples.popleft()
    pair = samples[0], samples[min(1, len(samples) - 1)]
    (early, late), (before, after) = (
        (_lead(x, markers) for x in pair),
        (x.packet.loads for x in pair),
    )
    nearest, off = (before, abs(early)) if abs(early) < abs(late) else (after, abs(late))
    if off > _HELD:
        return [replace(load, force=_UNKNOWN, point=_UNKNOWN) for load in nearest]
    if off < 1e-6 or not early < 0 < late or len(before) != len(after):
        return nearest
    return [_blend(a, b, early / (early - late)) for a, b in zip(before, after, strict=True)]


def _blend(a: Load, b: Load, share: float) -> Load:
    """As wrenches are blended: a centre of pressure counts for as much as its force."""
    values = np.array([[each.force, each.point, each.torque] for each in (a, b)], float)
    shares = np.array([1 - share, share])
    weights = shares * np.linalg.norm(values[:, 0], axis=1) * np.isfinite(values[:, 1].sum(axis=1))
    point = values[0, 1]
    if weights.sum() > 0:
        point = weights @ np.nan_to_num(values[:, 1]) / weights.sum()
    return replace(a, force=shares @ values[:, 0], point=point, torque=shares @ values[:, 2])
