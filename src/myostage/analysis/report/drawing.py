"""Axes and paths for the page's SVG charts."""

import math
from dataclasses import dataclass, field

import numpy as np

from myostage.signals.gaps import runs
from myostage.support.arrays import Bools, Floats

WIDTH, HEIGHT = 250, 130  # of the plotting area, as in the template
_BINS = 250


@dataclass
class Chart:
    """Positions are in the plotting area's units. Shapes are CSS classes and path data."""

    title: str
    remark: str
    unit: str
    ends: tuple[str, str]
    x_label: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    second_unit: str = ""
    second_ticks: list[tuple[float, str]] = field(default_factory=list)
    shapes: list[tuple[str, str]] = field(default_factory=list)
    footer: list[tuple[str, str]] = field(default_factory=list)  # side and text


def number(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("-", "\N{MINUS SIGN}")


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    start: float  # where `low` and `high` are drawn
    end: float

    def place(self, values: Floats) -> Floats:
        share = (values - self.low) / (self.high - self.low)
        # What lies far outside is cut off anyway, and need not lengthen the file.
        placed: Floats = self.start + np.clip(share, -3, 4) * (self.end - self.start)
        return placed

    def ticks(self, factor: float = 1.0) -> list[tuple[float, str]]:
        """Round numbers, in a unit that is `factor` times the axis's own."""
        low, high = self.low * factor, self.high * factor
        power = math.floor(math.log10((high - low) / 6))
        step = next(m * 10.0**power for m in (1, 2, 5, 10) if m * 10.0**power >= (high - low) / 6)
        values = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
        places = self.place(values / factor).round(1).tolist()
        return [(at, number(value, decimals)) for at, value in zip(places, values, strict=True)]


def extremes(arrays: list[Floats]) -> tuple[float, float]:
    """The least and the greatest, or NaN if there are no numbers."""
    joined = np.concatenate([*arrays, [np.nan]])
    return float(np.fmin.reduce(joined)), float(np.fmax.reduce(joined))


def upright(arrays: list[Floats], least_span: float) -> Axis:
    """A vertical axis that holds zero and all the values, with room for words at its ends."""
    low, high = extremes([*arrays, np.zeros(1)])
    lacking = max(least_span - (high - low), 0)
    if low < 0:
        low, high = low - lacking / 2, high + lacking / 2
    span = max(high - low, least_span)
    return Axis(low - 0.12 * span * (low < 0), low + 1.12 * span, HEIGHT, 0)


def _edges(count: int) -> np.ndarray:
    return np.arange(_BINS) * count // _BINS


def thinned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """At most two points for each unit of width: the lowest there and the highest."""
    if len(x) <= 2 * _BINS:
        return x, y
    first = _edges(len(x))
    last = np.append(first[1:], len(x)) - 1
    pairs = np.column_stack([np.fmin.reduceat(y, first), np.fmax.reduceat(y, first)])
    falling = y[first] > y[last]
    pairs[falling] = pairs[falling, ::-1]
    return np.column_stack([x[first], x[last]]).ravel(), pairs.ravel()


def _points(x: Floats, y: Floats) -> str:
    return ("%.1f %.1f " * len(x) % tuple(np.column_stack([x, y]).ravel().tolist())).rstrip()


def line(x: Floats, y: Floats) -> str:
    """Broken at each NaN. A point that stands alone becomes a dot."""
    x, y = thinned(x, y)
    return "".join(
        f"M{_points(x[a:b], y[a:b])}{'h0' if b - a == 1 else ''}" for a, b in runs(~np.isnan(y))
    )


def area(x: Floats, lower: Floats, upper: Floats) -> str:
    if len(x) > 2 * _BINS:
        first = _edges(len(x))
        # Upwards is towards smaller numbers.
        x, lower, upper = x[first], np.fmax.reduceat(lower, first), np.fmin.reduceat(upper, first)
    return "".join(
        f"M{_points(x[a:b], upper[a:b])} {_points(x[a:b][::-1], lower[a:b][::-1])}Z"
        for a, b in runs(~np.isnan(lower + upper))
    )


def stripes(mask: Bools, top: float = 0, height: float = HEIGHT) -> str:
    """A rectangle over each run of frames, however brief."""
    if len(mask) > 2 * _BINS:
        mask = np.logical_or.reduceat(mask, _edges(len(mask)))
    each = WIDTH / len(mask)
    return "".join(
        f"M{a * each:.1f} {top}H{b * each:.1f}v{height}H{a * each:.1f}Z" for a, b in runs(mask)
    )
