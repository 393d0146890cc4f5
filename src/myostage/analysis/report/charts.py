"""A quantity drawn over time, and over the gait cycle."""

from dataclasses import dataclass, replace

import numpy as np

from myostage.analysis.gait import Gait
from myostage.analysis.gait_motion import SIDES
from myostage.analysis.report import drawing
from myostage.analysis.report.drawing import HEIGHT, WIDTH, Axis, Chart
from myostage.analysis.report.quantity import Quantity
from myostage.analysis.soundness import estimated, flagged, unsound
from myostage.signals.gaps import widened
from myostage.signals.series import Series
from myostage.signals.timing import interpolate
from myostage.support.arrays import Bools, Floats

_CYCLE = np.linspace(0, 1, 101)
_FRINGE = 0.15  # of a cycle; the estimate for the next step begins within a measured one's swing
_LONGEST_STRIP = 10.0  # s
_EMG_UNIT = "EMG, % of peak"


@dataclass
class Cycles:
    """Over the points of a cycle."""

    mean: Floats
    sd: Floats  # NaN where fewer than two cycles count
    estimated: Bools
    count: int
    whole: bool


def over_cycles(time: Floats, values: Floats, guessed: Bools, spans: Floats) -> Cycles:
    """The mean over the best of the cycles, which are (cycles, 2) starts and ends.

    Best are those that are whole and rest on measured forces, then those that are whole, and then
    whatever parts there are. A mean over a changing set of cycles would have steps in it.
    """
    at = (spans[:, :1] + (spans[:, 1:] - spans[:, :1]) * _CYCLE).ravel()
    each = interpolate(time, values, at).reshape(len(spans), len(_CYCLE))
    guesses = guessed[np.minimum(np.searchsorted(time, at), len(time) - 1)].reshape(each.shape)
    known = ~np.isnan(each)
    whole = known.all(axis=1)
    choices = (whole & (guesses.mean(axis=1) < _FRINGE), whole, known.any(axis=1))
    used = next((choice for choice in choices if choice.any()), whole)
    each, counts = each[used], known[used].sum(axis=0)
    mean = np.nansum(each, axis=0) / np.where(counts, counts, np.nan)
    sd = np.sqrt(np.nansum((each - mean) ** 2, axis=0) / np.where(counts > 1, counts - 1, np.nan))
    return Cycles(mean, sd, np.any((guesses & known)[used], axis=0), len(each), bool(whole.any()))


class Charts:
    def __init__(self, quality: Series, gait: Gait, causal: bool) -> None:
        self._time = time = quality.time
        # Keyed by whether a quantity is kinetic. Angles need no forces, and are filtered only live.
        moving = flagged(quality, "unsolved", *["filter_edge"] * causal)
        self._unsound = {True: unsound(quality), False: moving}
        self._shaded = {
            True: drawing.stripes(self._unsound[True]),
            False: drawing.stripes(moving),
        }
        self._estimated = {side: estimated(quality, side) for side in ("", *SIDES)}
        self._clock = Axis(time[0], max(time[-1], time[0] + 0.01), 0, WIDTH)
        self._x = self._clock.place(time)
        self._spans, self._offs = {}, {}
        for side in SIDES:
            if strides := [each for each in gait.strides if each.side == side]:
                self._spans[side] = np.array([(each.start, each.end) for each in strides])
                self._offs[side] = np.mean([(s.off - s.start) / (s.end - s.start) for s in strides])

    def over_time(self, quantity: Quantity) -> Chart:
        bad = self._unsound[quantity.kinetic]
        sound = {side: np.where(bad, np.nan, v) for side, v in quantity.curves.items()}
        emg = {side: np.where(bad, np.nan, v) for side, v in quantity.emg.items()}
        chart, axis, scale = _frame(quantity, list(sound.values()), list(emg.values()))
        chart.x_label, chart.x_ticks = "Time (s)", self._clock.ticks()
        chart.shapes.append(("flagged", self._shaded[quantity.kinetic]))
        for values in quantity.emg.values():
            floor = np.full(len(values), float(HEIGHT))
            chart.shapes.append(("emg", drawing.area(self._x, floor, axis.place(values * scale))))
        for side, values in sorted(quantity.curves.items()):
            faint = np.where(widened(bad, 1), axis.place(values), np.nan)
            chart.shapes.append((f"line faint {side}", drawing.line(self._x, faint)))
            chart.shapes += _lines(
                side, self._x, axis.place(sound[side]), self._guessed(quantity, side)
            )
            low, high = drawing.extremes([sound[side]])
            if not np.isnan(low):
                decimals = sum(axis.high - axis.low < span for span in (30, 5, 0.06))
                ends = (drawing.number(each, decimals) for each in (low, high))
                unit = {"°": "°", "0 to 1": ""}.get(quantity.unit, f" {quantity.unit}")
                chart.footer.append((side, " to ".join(ends) + unit))
        return chart

    def over_cycle(self, quantity: Quantity) -> Chart | None:
        """None if nothing of it is sound in any cycle."""
        curves, emg = self._cycles(quantity, quantity.curves), dict[str, Cycles]()
        # EMG is sound whether or not the forces are.
        for side, values in quantity.emg.items():
            if side in self._spans:
                emg |= self._cycles(replace(quantity, kinetic=False), {side: values})
        if not curves and not emg:
            return None
        bands: list[Floats] = [
            c.mean + k * np.nan_to_num(c.sd) for c in curves.values() for k in (-1, 1)
        ]
        means = [each.mean for each in emg.values()]
        chart, axis, scale = _frame(quantity, bands, means, [c.mean for c in curves.values()])
        x = _CYCLE * WIDTH
        chart.x_label = "Gait cycle (%)"
        chart.x_ticks = Axis(0, 100, 0, WIDTH).ticks()
        for mean in means:
            floor = np.full(len(x), float(HEIGHT))
            chart.shapes.append(("emg", drawing.area(x, floor, axis.place(mean * scale))))
        for side, each in curves.items():
            lower, upper = axis.place(each.mean - each.sd), axis.place(each.mean + each.sd)
            chart.shapes.append((f"band {side}", drawing.area(x, lower, upper)))
        for side in curves or emg:
            chart.shapes.append((f"off {side}", f"M{self._offs[side] * WIDTH:.1f} 0V{HEIGHT}"))
        for side, each in curves.items():
            chart.shapes += _lines(side, x, axis.place(each.mean), each.estimated)
        for side, each in (curves or emg).items():
            count = f"{each.count} cycle{'s' * (each.count > 1)}"
            chart.footer.append((side, count if each.whole else f"part of {count}"))
        return chart

    def stances(self, gait: Gait) -> Chart | None:
        """A bar for each stance, left above right, for as long as they can be told apart."""
        if not gait.strides:
            return None
        start = max(self._time[0], min(gait.strides[0].start, self._time[-1] - _LONGEST_STRIP))
        clock = Axis(start, min(start + _LONGEST_STRIP, self._time[-1]), 0, WIDTH)
        time = np.linspace(clock.low, clock.high, 2 * WIDTH)
        chart = Chart("Foot contact", "", "", ("Left", "Right"), "Time (s)", clock.ticks(), [])
        for row, side in enumerate(SIDES):
            own = [each for each in gait.footfalls if each.side == side]
            latest = np.searchsorted([each.time for each in own], time) - 1
            # A stance needs both its ends, unless it runs past one of the trial's.
            down = np.array([each.label == "strike" for each in own] + [True])
            lifts = np.array([each.label == "off" for each in own] + [True])
            stance = down[latest] & lifts[latest + 1]
            chart.shapes.append((f"stance {side}", drawing.stripes(stance, 22 + 50 * row, 36)))
        return chart

    def _guessed(self, quantity: Quantity, side: str) -> Bools:
        return self._estimated[side] & (quantity.kinetic and quantity.grounded)

    def _cycles(self, quantity: Quantity, curves: dict[str, Floats]) -> dict[str, Cycles]:
        found = {}
        for side, spans in self._spans.items():
            own = side if side in curves else ""
            if own in curves:
                values = np.where(self._unsound[quantity.kinetic], np.nan, curves[own])
                found[side] = over_cycles(self._time, values, self._guessed(quantity, own), spans)
        return {side: each for side, each in found.items() if each.count}


def _frame(
    quantity: Quantity, held: list[Floats], emg: list[Floats], lines: list[Floats] | None = None
) -> tuple[Chart, Axis, float]:
    """An empty chart, its vertical axis, and what scales EMG's peak to that of the lines."""
    axis = drawing.upright(held, quantity.least_span)
    chart = Chart(
        quantity.title, quantity.remark, quantity.unit, quantity.ends, "", [], axis.ticks()
    )
    second, scale = quantity.second, 0.0
    if (peak := drawing.extremes(emg)[1]) > 0:
        top = drawing.extremes(lines or held)[1]
        top = top if top > quantity.least_span / 2 else quantity.least_span
        scale, second = top / peak, (100 / top, _EMG_UNIT) if quantity.curves else None
    if second:
        chart.second_unit, chart.second_ticks = second[1], axis.ticks(second[0])
    return chart, axis, scale


def _lines(side: str, x: Floats, y: Floats, guessed: Bools) -> list[tuple[str, str]]:
    dashed = np.where(widened(guessed, 1), y, np.nan)
    return [
        (f"line {side}", drawing.line(x, np.where(guessed, np.nan, y))),
        (f"line estimated {side}", drawing.line(x, dashed)),
    ]
