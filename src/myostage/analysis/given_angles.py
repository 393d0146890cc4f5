"""Joint angles that come from a file, in place of inverse kinematics."""

import math

import numpy as np

from myostage.model.model import Parts
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.arrays import Bools, Floats
from myostage.support.errors import MyostageError, listed

_FAR = math.radians(10)


def given_angles(parts: Parts, trial: Trial, rows: slice, notes: list[str]) -> tuple[Floats, Bools]:
    """Every coordinate in SI units (frames, coordinates), and which free ones the file lacks."""
    series = trial.angles
    assert series is not None
    folded = {name.casefold(): name for name in series}
    free = parts.tree.coordinates["free"]
    columns = {
        int(c): name if name in series else folded[name.casefold()]
        for c in np.flatnonzero(free)
        if (name := parts.names[c]).casefold() in folded
    }
    if not columns:
        raise MyostageError(
            f"No column of {trial.name} is a coordinate of {parts.spec.name}: the file has "
            f"{listed(series)}, and the model {listed(parts.names)}. Give markers or joint angles "
            "as the trial, and forces with --loads or --forces."
        )
    turning = [c for c in columns if parts.spec.coordinates[c].unit == "angle"]
    degrees = _in_degrees(trial, series, [columns[c] for c in turning], notes)
    q = np.tile(parts.tree.coordinates["default"], (len(series.time[rows]), 1))
    for c, name in columns.items():
        q[:, c] = series[name][rows] * (math.pi / 180 if degrees and c in turning else 1)
        if c in turning:
            known = ~np.isnan(q[:, c])
            q[known, c] = np.unwrap(q[known, c])
    q[np.isnan(q[:, list(columns)]).all(axis=1)] = np.nan
    notes += _beyond_range(parts, q, turning)
    locked = [each.name for each in parts.spec.coordinates if each.locked and each.name in series]
    moving = [
        name
        for name in locked
        if np.fmax.reduce(series[name]) - np.fmin.reduce(series[name]) > 1e-3
    ]
    if moving:
        notes.append(f"Locked in the model, so the file's motion is not used: {listed(moving)}.")
    return q, free & ~np.isin(np.arange(len(free)), list(columns))


def _beyond_range(parts: Parts, q: Floats, turning: list[int]) -> list[str]:
    """Models share names but not signs: knee flexion is negative in some, positive in others."""
    limits = parts.tree.coordinates
    beyond = np.fmax.reduce(np.maximum(limits["lower"] - q, q - limits["upper"]))
    far = [
        f"{parts.names[c]} by {math.degrees(beyond[c]):.0f}" for c in turning if beyond[c] > _FAR
    ]
    advice = "Check that the file was made with this model, since signs differ between models."
    return [f"Beyond the model's range, in degrees: {listed(far)}. {advice}"] if far else []


def _in_degrees(trial: Trial, series: Series, names: list[str], notes: list[str]) -> bool:
    """Most joints of a body move by several degrees, and none by several turns."""
    largest = [np.fmax.reduce(np.abs(series[name]), initial=0) for name in names]
    beyond_a_turn = sum(value > 7 for value in largest)
    if trial.angle_unit == "radians" and beyond_a_turn > max(len(names) / 3, 1):
        raise MyostageError(
            f"{trial.name} is said to be in radians, but its angles reach {max(largest):.0f}. "
            "Correct inDegrees in its header, or use --angle-unit degrees."
        )
    if trial.angle_unit == "degrees" and len(names) > 3 and not beyond_a_turn:
        notes.append(
            f"{trial.name} is said to be in degrees, but no angle passes {max(largest):.1f}. If "
            "they are radians, use --angle-unit radians."
        )
    if trial.angle_unit is not None:
        return trial.angle_unit == "degrees"
    unit = "degrees" if beyond_a_turn else "radians"
    notes.append(f"{trial.name} gives no unit of angle. Guessed {unit}; set it with --angle-unit.")
    return unit == "degrees"
