"""The last half minute of live signals, for plots, in memory that never grows."""

import math

import numpy as np

from myostage.signals.series import Series
from myostage.stage.messages import Signal
from myostage.support.arrays import Floats

RATE, SECONDS = 100.0, 30.0
ROWS = round(RATE * SECONDS) + 1
_LONGEST_GAP = 25  # rows; a longer one is left empty
_MOST_CHANNELS = 64
_BASELINE, _SMOOTHING = 0.05, 0.1  # s


class History:
    """Rows on an even grid of time, which wraps round."""

    def __init__(self, columns: int) -> None:
        self._rows = np.full((ROWS, columns), np.nan, np.float32)
        self._last: int | None = None

    def add(self, time: float, values: Floats) -> None:
        row = round(time * RATE)
        last = row if self._last is None else self._last
        row = max(row, last)
        if (gap := row - last) > 1:
            between = np.arange(last + 1, last + min(gap, ROWS + 1)) % ROWS
            shares = np.arange(1, gap)[:, None] / gap if gap <= _LONGEST_GAP else np.nan
            before = self._rows[last % ROWS]
            self._rows[between] = before + shares * (values - before)
        self._rows[row % ROWS], self._last = values, row

    def column(self, k: int, now: float) -> Floats:
        """`ROWS` values, of which the last is for `now`."""
        rows = np.arange(1 - ROWS, 1) + round(now * RATE)
        last = -math.inf if self._last is None else self._last
        return np.where((rows <= last) & (rows > last - ROWS), self._rows[rows % ROWS, k], np.nan)

    def latest(self, k: int, now: float) -> float:
        if self._last is None or now * RATE - self._last > 2 * _LONGEST_GAP:
            return math.nan
        return float(self._rows[self._last % ROWS, k])


class Channels:
    """Each channel's level and its envelope, which is what EMG is read by."""

    def __init__(self) -> None:
        self.signals: list[Signal] = []
        self.columns: dict[str, tuple[History, int]] = {}
        self._groups: dict[tuple[str, ...], tuple[History, Floats, list[float]]] = {}

    def add(self, time: float, run: Series) -> None:
        names = tuple(run.names)
        if not len(run.time) or run.values.ndim != 2:
            return
        values = np.where(np.isfinite(run.values), run.values, np.nan).astype(float)
        level = values.mean(axis=0)
        if names not in self._groups:
            if len(self.columns) + 2 * len(names) > 2 * _MOST_CHANNELS:
                return
            self._meet(names, float(run.time[0]))
        history, state, last = self._groups[names]
        seconds, last[0] = abs(float(run.time[-1]) - last[0]), float(run.time[-1])
        np.copyto(state[0], level, where=np.isnan(state[0]))
        state[0] += (level - state[0]) * -math.expm1(-seconds / _BASELINE)
        power = ((values - state[0]) ** 2).mean(axis=0)
        np.copyto(state[1], power, where=np.isnan(state[1]))
        state[1] += (power - state[1]) * -math.expm1(-seconds / _SMOOTHING)
        history.add(time, np.concatenate([np.sqrt(state[1]), level]))

    def _meet(self, names: tuple[str, ...], time: float) -> None:
        history = History(2 * len(names))
        self._groups[names] = history, np.full((2, len(names)), np.nan), [time]
        for k, name in enumerate([*(f"{each} envelope" for each in names), *names]):
            self.columns[name] = history, k
            self.signals.append(Signal(name, name, ""))
