"""Checks on what a live source sends, and its markers as an array."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from myostage.signals.trial import Frame
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

_HIDDEN = (math.nan,) * 3
_STEADY_FRAMES = 20
_STEADY = 1.15  # the longest gap over the shortest, which allows for rounded stamps
_RATE_TOLERANCE = 0.05
_PHASE_GAIN = 0.1


def check_frame(frame: Frame) -> None:
    if not isinstance(frame, Frame):
        raise MyostageError(f"Expected a myostage.Frame but got a {type(frame).__name__}.")
    for field, kind, wanted in (
        ("time", Real, "seconds"),
        ("markers", Mapping, "a dict of positions by name"),
        ("loads", Sequence, "a list of Load"),
    ):
        if not isinstance(value := getattr(frame, field), kind):
            raise MyostageError(f"Frame.{field} is a {type(value).__name__}. Give {wanted}.")


class Clock:
    """The filter steps by whole frames, so stamps at another rate would give wrong speeds."""

    def __init__(self, rate: float, longest_gap: float) -> None:
        self._rate, self._longest_gap, self._time = rate, longest_gap, -math.inf
        self._gaps: deque[float] = deque(maxlen=_STEADY_FRAMES)

    def check(self, time: float) -> None:
        if not self._time < time < math.inf:
            raise MyostageError(
                f"A frame at {time:g} s follows one at {self._time:g} s. Times must rise; "
                "make a new Analyzer for a new recording."
            )
        gaps = self._gaps
        if len(gaps) < _STEADY_FRAMES or max(gaps) > min(_STEADY * min(gaps), self._longest_gap):
            return
        frames = self._rate * sum(gaps) / len(gaps)
        if abs(frames / max(round(frames), 1) - 1) > _RATE_TOLERANCE and not self._on_grid():
            raise MyostageError(
                f"The frames' times show {self._rate / frames:.4g} a second, but the Analyzer's "
                f"rate is {self._rate:g}. Make one with the stream's rate."
            )

    def _on_grid(self) -> bool:
        """Dropping seven frames and eight by turns is steady too, but each gap is whole."""
        counts = (self._rate * gap for gap in self._gaps)
        return all(abs(count - max(round(count), 1)) < _RATE_TOLERANCE for count in counts)

    def advance(self, time: float) -> None:
        self._gaps.append(time - self._time)
        self._time = time


class Ticks:
    """Counts the frames between stamps that jitter, by keeping in phase with their grid."""

    def __init__(self) -> None:
        self._late, self._count = 0.0, 1  # how far the last stamp lay after its tick, in frames

    def across(self, gap: float) -> int:
        """The whole frames in a gap that the stamps put at `gap` frames."""
        frames = 1 if gap < 1.2 else max(round(gap + self._late), 1)
        self._count += 1
        late = (gap + self._late - frames) * (1 - max(1 / self._count, _PHASE_GAIN))
        self._late = min(max(late, -0.5), 0.5)
        return frames


def positions_of(markers: Mapping[str, ArrayLike], names: list[str]) -> Floats:
    """(1, names, 3). As in a file, a position of exactly zero is a hidden marker."""
    rows = [markers.get(name, _HIDDEN) for name in names]
    try:
        positions = np.array(rows, float).reshape(1, len(names), 3)
    except (TypeError, ValueError):
        positions = np.array([[_position(*each) for each in zip(names, rows, strict=True)]])
    if not positions.all():
        positions[~positions.any(axis=2)] = np.nan
    return positions


def _position(name: str, row: ArrayLike | None) -> Floats:
    try:
        return np.array(_HIDDEN if row is None else row, float).reshape(3)
    except (TypeError, ValueError):
        raise MyostageError(f"The marker {name} is {row!r}. Give x, y and z.") from None
