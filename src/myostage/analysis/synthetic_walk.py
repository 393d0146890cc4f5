"""A synthesised walk for the built-in body, for the demonstration and for tests."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from myostage.analysis.gait_curves import SPEED, STRIDE
from myostage.analysis.gait_cycle import GaitCycle
from myostage.analysis.motion import Motion
from myostage.analysis.pipeline import analyze
from myostage.analysis.routine import Routine, routine_of
from myostage.analysis.synthesis import NOISE, coordinates_of, marker_trial
from myostage.model.model import Model, parts_of
from myostage.signals import filters
from myostage.signals.series import Series
from myostage.signals.trial import LoadRecord, Trial
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

# What the curves stretch to while the feet still keep their place.
_SPEEDS, _STRIDES = (0.5, 1.6), (0.8, 1.55)  # m/s and m
# The demonstration's strides add up to whole squares of the stage's floor, so its loop is unseen.
_DEMO_STRIDES, _DEMO_RATE = 10, 60.0
_NOTES = [
    "The walk is synthesised from textbook curves, not measured.",
    "Its ground forces are estimated from the motion.",
]


@dataclass
class Walk:
    time: Floats
    coordinates: dict[str, Floats]  # radians and metres; those left out stay at their defaults
    trial: Trial  # its markers, and no forces
    stride: float  # m
    period: float  # s; the right heel lands at each multiple of it, and the left half way between


def synthetic_walk(
    model: Model,
    speed: float = SPEED,
    seconds: float = 5.0,
    *,
    cadence: float | None = None,
    rate: float = 100.0,
    treadmill: bool = False,
    noise: float = NOISE,
) -> Walk:
    """The built-in body walks steadily along X at `speed` m/s, or on a belt that runs at that.

    `cadence` is in steps a minute. If it is left out, it and the stride both grow as the square
    root of the speed, as people's do. `noise` is the markers', in metres.
    """
    _check("speed", speed, _SPEEDS, "m/s")
    if not (0 < rate < math.inf and 2 <= seconds * rate < math.inf):
        raise MyostageError(f"A walk of {seconds:g} s at {rate:g} Hz has too few or many frames.")
    stride = STRIDE * math.sqrt(speed / SPEED)
    if cadence is not None:
        longest, shortest = (120 * speed / each for each in _STRIDES[::-1])
        _check("cadence", cadence, (longest, shortest), f"steps a minute at {speed:g} m/s")
        stride = 120 * speed / cadence
    period = stride / speed
    time = np.arange(round(seconds * rate) + 1) / rate
    coordinates = GaitCycle(model, stride, period).at(time / period)
    if treadmill:
        coordinates["pelvis_tx"] -= speed * time
    trial = marker_trial(model, "walk", time, coordinates, noise)
    return Walk(time, coordinates, trial, stride, period)


def _check(what: str, value: float, bounds: tuple[float, float], unit: str) -> None:
    if not bounds[0] <= value <= bounds[1]:
        raise MyostageError(
            f"A walk's {what} of {value:g} cannot be synthesised. Give {bounds[0]:.3g} to "
            f"{bounds[1]:.3g} {unit}."
        )


def demo_walk(model: Model) -> Routine:
    """Whole strides, cut from a longer walk so that neither end shows the filter's edge."""
    period = STRIDE / SPEED
    spare = 2 * round(period * _DEMO_RATE)
    walk = synthetic_walk(model, SPEED, (_DEMO_STRIDES + 4) * period, rate=_DEMO_RATE, noise=0.0)
    rows = slice(spare, -spare)
    time = walk.time[rows] - walk.time[spare]
    estimated = analyze(model, walk.trial).ground_forces
    loads = []
    for side in "rl":
        force, point, torque = (
            np.column_stack([estimated[f"ground_{kind}{axis}"][rows] for axis in "xyz"])
            for kind in (f"force_{side}_v", f"force_{side}_p", f"torque_{side}_")
        )
        loads.append(LoadRecord(f"calcn_{side}", time, f"calcn_{side}", force, point, torque))
    q = coordinates_of(model, walk.time, walk.coordinates)
    filtered = filters.differentiate(parts_of(model).skeleton_solver().channels(q), 6.0, _DEMO_RATE)
    names, positions = model.marker_names, cast(Series, walk.trial.markers).values[rows]
    motion = Motion(
        "Demonstration walk", model, time, q[rows], markers=Series(time, names, positions)
    )
    motion.labels, motion.notes = [(0.0, time[-1], f"Walking at {SPEED:g} m/s")], list(_NOTES)
    return routine_of(motion, np.ascontiguousarray(filtered[:, rows]), loads)
