"""Joint angles from the common OpenSim models, in the built-in body's terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from myostage.analysis.anatomy import Figure
from myostage.analysis.dof_table import POLAR_SHOULDER, SPINE
from myostage.analysis.given_angles import _in_degrees
from myostage.analysis.retarget import retarget
from myostage.model.model import Parts
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats
from myostage.support.errors import listed

_RENAMED = {
    "r_elbow_flex": "elbow_flexion_r",
    "r_shoulder_elev": "arm_flex_r",
    **{f"elbow_flex_{side}": f"elbow_flexion_{side}" for side in "rl"},
    **{f"wrist_flex_{side}": f"flexion_{side}" for side in "rl"},
    **{f"wrist_dev_{side}": f"deviation_{side}" for side in "rl"},
}
_SLIDES = ("pelvis_tx", "pelvis_ty", "pelvis_tz")
_LUMBAR = ("lumbar_extension", "lumbar_bending", "lumbar_rotation")
_NECK = ("neck_flexion", "neck_bending", "neck_rotation")


class Converted(NamedTuple):
    trial: Trial
    # For each of the file's coordinates that has an equal: its name, and the sign between them.
    equals: dict[str, tuple[str, float]]


def on_built_in(parts: Parts, trial: Trial) -> Converted | None:
    """None if the file is in the built-in body's terms already, or has nothing for it."""
    series = trial.angles
    assert series is not None
    names = {name.casefold(): name for name in series}
    own = {name.casefold(): name for name in parts.names}
    turning = [names[n] for n in names if n not in _SLIDES and (n in own or n in _RENAMED)]
    turning += [names[n] for n in names if n.startswith(("arm_", "lumbar_"))]
    if not turning or ("flex_extension" in names and "lumbar_extension" not in names):
        return None
    notes = list(trial.notes)
    factor = np.pi / 180 if _in_degrees(trial, series, turning, notes) else 1.0
    columns = {
        _RENAMED.get(n, n): series[name] * (1.0 if n in _SLIDES else factor)
        for n, name in names.items()
    }
    equals = {
        name: (own[new], 1.0) for n, name in names.items() if (new := _RENAMED.get(n, n)) in own
    }
    done = [f"{names[n]} to {new}" for n, new in _RENAMED.items() if n in names and new in own]
    knees: list[str] = [n for n in ("knee_angle_r", "knee_angle_l") if n in columns]
    bends = np.nan_to_num([columns[n] for n in knees])
    if -bends.min(initial=0) > max(bends.max(initial=0), np.radians(12)):
        done.insert(0, "knee flexion from negative to positive")
        for n in knees:
            columns[n], equals[names[n]] = -columns[n], (n, -1.0)
    if _convert_ball(parts, columns, "trunk", _LUMBAR, SPINE):
        done.append("the lumbar angles to the spine's")
    for side, word in (("r", "right"), ("l", "left")):
        theirs = [f"arm_{part}_{side}" for part in ("flex", "add", "rot")]
        if _convert_ball(
            parts, columns, f"arm_{side}", theirs, [f"{n}_{side}" for n in POLAR_SHOULDER]
        ):
            done.append(f"the {word} shoulder's angles to plane, elevation and rotation")
            if (n := f"pro_sup_{side}") in columns:
                columns[n] = columns[n] - np.pi / 2  # from palm forwards to thumb forwards
    unused = [n for n in columns if n not in own]
    if not done and not unused:
        return None
    if done:
        # Another model's neck has the same names and its own signs, which the file does not give.
        unused += [n for n in _NECK if n in columns]
        notes.append(f"Converted for the built-in body: {listed(done, most=12)}.")
    if left := [names[n] for n in unused if not n.endswith("_beta")]:
        notes.append(f"Not used, as the built-in body has no equal: the columns {listed(left)}.")
    kept = [n for n in columns if n not in unused]
    angles = Series(
        series.time, [own[n] for n in kept], np.column_stack([columns[n] for n in kept])
    )
    trial = replace(trial, angles=angles, angle_unit="radians", notes=notes)
    return Converted(trial, {n: equal for n, equal in equals.items() if equal[0] in angles})


def _convert_ball(
    parts: Parts,
    columns: dict[str, Floats],
    segment: str,
    theirs: Sequence[str],
    ours: Sequence[str],
) -> bool:
    """Replace three angles about Z, X and Y by ours that turn the segment alike, if any is given.

    On the left, the second and third are mirrored.
    """
    if not any(name in columns for name in theirs):
        return False
    count, sign = len(next(iter(columns.values()))), -1 if segment.endswith("_l") else 1
    angles = np.column_stack([columns.pop(name, np.zeros(count)) for name in theirs])
    turns = dict.fromkeys(("pelvis", "trunk"), np.tile(np.eye(3), (count, 1, 1)))
    turns[segment] = Rotation.from_euler("ZXY", np.nan_to_num(angles) * [1, sign, sign]).as_matrix()
    q = retarget(Figure(parts), turns)
    q[np.isnan(angles).any(axis=1)] = np.nan
    columns |= {name: q[:, parts.skeleton.index[name]] for name in ours}
    return True
