"""Strides, and the times and distances that a gait lab reports."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from myostage.analysis.anatomy import Figure
from myostage.analysis.gait_events import retimed
from myostage.analysis.gait_motion import SIDES, Footfall, FootPaths, has_legs
from myostage.model.model import Parts
from myostage.signals.series import Series
from myostage.signals.timing import interpolate
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats

MEASURES = (
    "step_length_m",
    "stride_length_m",
    "step_width_m",
    "step_time_s",
    "stride_time_s",
    "stance_time_s",
    "stance_share",
    "double_support_share",
    "flight_share",
    "belt_speed_m_s",
)
_STRIDE_TIMES = (0.35, 6.0)  # s
_BRIEFEST_STEP = 0.15  # of a stride; feet that land closer together than this are jumping
_PAUSE = 1.6  # times the usual stride's duration
_SHORTEST_STRIDE = 0.1  # m
_BELT_SHARE = 0.3  # of the body's speed over the ground, above which the ground is a belt
_MOST_EVENTS = 1000


@dataclass
class Stride:
    """From a foot's strike, through its off and the other foot's strike, to its next."""

    side: str
    start: float
    off: float
    other_strike: float
    other_off: float  # NaN if it was not seen
    end: float
    direction: Floats = field(default_factory=lambda: np.zeros(3))


@dataclass
class Gait:
    """With no `strides` the trial is not gait, `summary` is None, and `notes` say why."""

    notes: list[str]
    footfalls: list[Footfall] = field(default_factory=list)
    strides: list[Stride] = field(default_factory=list)
    summary: dict[str, Any] | None = None


def find_gait(parts: Parts, trial: Trial, angles: Series, quality: Series, delay: float) -> Gait:
    """`delay` is how far the angles lag behind the trial's own clock."""
    figure = Figure(parts)
    if not parts.floats or not has_legs(figure):
        return Gait(["The model does not move freely on two legs."])
    if angles.time[-1] - angles.time[0] < _STRIDE_TIMES[0]:
        return Gait(["The trial is shorter than a stride."])
    paths = FootPaths(figure, angles, trial.rate)
    if not paths.upright():
        return Gait(["The hips are not above the feet."])
    seen = paths.footfalls()
    if not seen:
        return Gait(["The feet do not step in turn for a whole stride."])
    footfalls, notes = retimed(seen, parts, trial, quality, delay)
    strides = _strides(footfalls, paths)
    belts = _belts(strides, paths, trial.belt)
    strides, values = _measure(strides, paths, belts)
    if not strides:
        return Gait(["There is no whole stride: two strikes of a foot, with the other's between."])
    if paths.backwards:
        notes.append("The subject moves backwards.")
    return Gait(notes, footfalls, strides, _summarise(values, footfalls, notes))


def _strides(footfalls: list[Footfall], paths: FootPaths) -> list[Stride]:
    def between(side: str, label: str, start: float, end: float) -> list[float]:
        each = times[side, label]
        return each[bisect_left(each, start) : bisect_left(each, end)]

    times = {
        (side, label): [e.time for e in footfalls if (e.side, e.label) == (side, label)]
        for side in SIDES
        for label in ("strike", "off")
    }
    found = []
    for side, other in ("lr", "rl"):
        for start, end in pairwise(times[side, "strike"]):
            offs, strikes = between(side, "off", start, end), between(other, "strike", start, end)
            first, last = np.searchsorted(paths.time, [start, end])
            whole = first > 0 and last < len(paths.time) and paths.known[first - 1 : last + 1].all()
            timely = _STRIDE_TIMES[0] < end - start < _STRIDE_TIMES[1]
            in_turn = len(offs) == len(strikes) == 1 and (
                min(strikes[0] - start, end - strikes[0]) > _BRIEFEST_STEP * (end - start)
            )
            if whole and timely and in_turn:
                lifts = between(other, "off", strikes[0] - (end - start), strikes[0])
                lift = lifts[-1] if lifts else math.nan
                found.append(Stride(side, start, offs[0], strikes[0], lift, end))
    usual = np.median([each.end - each.start for each in found] or [0.0])
    return sorted((s for s in found if s.end - s.start < _PAUSE * usual), key=lambda s: s.start)


def _belts(strides: list[Stride], paths: FootPaths, given: Series | None) -> Floats:
    """(strides, 2, 3): the ground's velocity under each stride's own foot, and under the other."""
    if not strides:
        return np.zeros((0, 2, 3))
    stances = [
        ((s.side, (s.start + s.off) / 2), (_other(s.side), (s.other_strike + s.end) / 2))
        for s in strides
    ]
    belts = np.array([[paths.ground_velocity(*each) for each in pair] for pair in stances])
    starts, ends = np.array([(each.start, each.end) for each in strides]).T
    moved = interpolate(paths.time, paths.hips, ends) - interpolate(paths.time, paths.hips, starts)
    over_ground = np.linalg.norm(moved / (ends - starts)[:, None] - belts[:, 0], axis=1)
    speeds = np.linalg.norm(belts, axis=2)
    # A foot on the floor seems to creep a little, as the model's is stiffer than the subject's.
    if np.median(speeds) < _BELT_SHARE * np.median(over_ground):
        return np.zeros_like(belts)
    if given is not None:
        at = interpolate(given.time, given.values, (starts + ends) / 2)
        columns = [[given.names.index(side) for side, _ in pair] for pair in stances]
        stated = np.abs(np.take_along_axis(at, np.array(columns), axis=1))
        # A channel that reads zero under a foot that is carried along was not connected.
        usable = (stated > speeds / 2) & (stated < speeds * 2)
        belts[usable] *= (stated[usable] / speeds[usable])[:, None]
    return belts


def _other(side: str) -> str:
    return "l" if side == "r" else "r"


def _measure(
    strides: list[Stride], paths: FootPaths, belts: Floats
) -> tuple[list[Stride], dict[str, dict[str, list[float]]]]:
    """The strides that go somewhere, and each measure's values by side.

    Distances are between heel prints, which a belt carries back, along and across the stride.
    """
    values: dict[str, dict[str, list[float]]] = {s: {m: [] for m in MEASURES} for s in SIDES}
    steps: dict[tuple[str, float], tuple[float, float]] = {}
    kept = []
    for stride, (own_belt, other_belt) in zip(strides, belts, strict=True):
        side, other = stride.side, _other(stride.side)
        times = np.array([stride.start, stride.other_strike, stride.end])
        before, _, after = interpolate(paths.time, paths.heels[side], times)
        between = interpolate(paths.time, paths.heels[other], times)[1]
        first, second = np.diff(times).tolist()
        outward = between - before - own_belt * first
        onward = after - between - other_belt * second
        length, duration = float(np.linalg.norm(outward + onward)), first + second
        if length < _SHORTEST_STRIDE:
            continue
        kept.append(stride)
        along = (outward + onward) / length
        stride.direction = along * (-1 if paths.backwards else 1)
        rightward = np.cross(stride.direction, paths.up)
        # A step is measured along its own foot's stride, unless the trial does not hold that.
        steps.setdefault((other, stride.other_strike), (float(outward @ along), first))
        steps[side, stride.end] = (float(onward @ along), second)
        values[other]["step_width_m"].append(float(outward @ rightward) * (-1) ** (side == "r"))
        overlaps = np.array([stride.other_off - stride.start, stride.off - stride.other_strike])
        for name, value in {
            "stride_length_m": length,
            "stride_time_s": duration,
            "stance_time_s": stride.off - stride.start,
            "stance_share": (stride.off - stride.start) / duration,
            "double_support_share": np.maximum(overlaps, 0).sum() / duration,
            "flight_share": np.maximum(-overlaps, 0).sum() / duration,
            "belt_speed_m_s": np.linalg.norm(own_belt) or math.nan,
        }.items():
            if not math.isnan(value):
                values[side][name].append(float(value))
    for (side, _), (length, duration) in steps.items():
        values[side]["step_length_m"].append(length)
        values[side]["step_time_s"].append(duration)
    return kept, values


def _summarise(
    values: dict[str, dict[str, list[float]]], footfalls: list[Footfall], notes: list[str]
) -> dict[str, Any]:
    def mean(each: list[float]) -> float | None:
        return float(np.mean(each)) if each else None

    both = {name: values["l"][name] + values["r"][name] for name in MEASURES}
    seconds = sum(both["stride_time_s"])
    sides = {
        word: {
            "strides": len(values[side]["stride_time_s"]),
            **{name: mean(each) for name, each in values[side].items()},
            "sd": {n: float(np.std(v, ddof=1)) for n, v in values[side].items() if len(v) > 2},
        }
        for side, word in SIDES.items()
    }
    sources = [each.source for each in footfalls]
    return {
        "kind": "running" if np.median(both["stance_share"]) < 0.5 else "walking",
        "speed_m_s": sum(both["stride_length_m"]) / seconds,
        "cadence_steps_min": 120 * len(both["stride_time_s"]) / seconds,
        "belt_speed_m_s": mean(both["belt_speed_m_s"]),
        **sides,
        "events_from": {source: sources.count(source) for source in ("file", "forces", "motion")},
        "events": [
            {"time_s": e.time, "side": SIDES[e.side], "label": e.label, "from": e.source}
            for e in footfalls[:_MOST_EVENTS]
        ],
        "notes": notes,
    }
