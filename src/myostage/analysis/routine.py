"""The demonstration routine: standing exercises for the built-in body, synthesised and labelled."""

from dataclasses import dataclass

import numpy as np

from myostage.analysis.loads import link_of, wrench
from myostage.analysis.motion import Motion
from myostage.analysis.synthesis import coordinates_of, marker_trial, standing_on_both_feet, through
from myostage.model.model import Model, parts_of
from myostage.model.spec import Station
from myostage.signals import filters
from myostage.support.arrays import Floats, Ints

_RATE = 60.0
_FINGERS = [f"{joint}{k}_flexion" for k in range(2, 6) for joint in ("mcp", "pm", "md")]
# Degrees. A name with no side, and no twin in the model, stands for both sides.
_STANCE = {
    "elv_angle": 15,
    "shoulder_elv": 11,
    "shoulder_rot": 0,
    "elbow_flexion": 14,
    "pro_sup": 5,
    "flex_extension": 3,
    "hip_flexion": 2,
    "hip_adduction": 0,
    "knee_angle": 4,
    **dict.fromkeys(_FINGERS, 15),
}
_FIST = dict.fromkeys(_FINGERS, 55)
_CURL = {"elbow_flexion": 120, "pro_sup": -65, "elv_angle": 45, "shoulder_elv": 16, **_FIST}
_BEND = {"pelvis_tilt": -12, "flex_extension": 9, "hip_flexion": 44, "knee_angle": 58}
_ARMS_AHEAD = {"elv_angle": 75, "shoulder_elv": 65, "shoulder_rot": 20, "elbow_flexion": 20}
_ARMS_BENT = {"elv_angle": 25, "shoulder_elv": 35, "elbow_flexion": 85}
_ARMS_OUT = {"elv_angle": 15, "shoulder_elv": 88, "shoulder_rot": -15}
# Each exercise moves through its poses, taking the seconds given, and back to the stance.
_EXERCISES: list[tuple[str, list[tuple[float, dict[str, int]]]]] = [
    ("Knee bends", [(1.3, _BEND | _ARMS_AHEAD), (0.3, _BEND | _ARMS_AHEAD), (1.3, {})] * 2),
    ("Elbow curls", [(1.0, _CURL), (1.1, {})] * 2),
    ("Arms out to the side", [(1.5, _ARMS_OUT), (0.6, _ARMS_OUT), (1.5, {})]),
    (
        "Trunk turns",
        [
            (1.2, _ARMS_BENT | {"axial_rotation": 25, "neck_rotation": 25}),
            (1.8, _ARMS_BENT | {"axial_rotation": -25, "neck_rotation": -25}),
            (1.2, {}),
        ],
    ),
    ("Heel raises", [(0.9, {"mtp_angle": 22}), (0.4, {"mtp_angle": 22}), (0.9, {})] * 2),
    (
        "Reaching forward",
        [
            (1.3, {"elv_angle_r": 78, "shoulder_elv_r": 88, "shoulder_rot_r": 20, "pro_sup_r": 40}),
            (1.3, {}),
            (1.3, {"elv_angle_l": 78, "shoulder_elv_l": 88, "shoulder_rot_l": 20, "pro_sup_l": 40}),
            (1.3, {}),
        ],
    ),
]
_HALF_STANCE = 0.115  # m from the midline to each foot
_PAUSE = 0.4  # s before each exercise


@dataclass
class Routine:
    """A motion with no muscle activity yet, and what the kernels need to work that out."""

    motion: Motion
    filtered: Floats  # (3, frames, channels)
    loaded: Ints
    wrenches: Floats  # (frames, loaded, 6)


def demo_routine(model: Model) -> Routine:
    parts = parts_of(model)
    keys, labels = _keys(model)
    time = np.arange(round(keys[-1][0] * _RATE) + 1) / _RATE
    names = {name for _, pose in keys for name in pose}
    angles = {name: through(time, [(t, pose.get(name, 0)) for t, pose in keys]) for name in names}
    _stand(model, time, angles)
    trial = standing_on_both_feet(model, marker_trial(model, "routine", time, angles), angles)
    q = coordinates_of(model, time, angles)
    ground = np.array([[load.point, load.force] for load in trial.loads]).transpose(2, 0, 1, 3)
    notes = ["The motion and its ground forces are synthesised, not measured."]
    motion = Motion("Demonstration routine", model, time, q, markers=trial.markers, ground=ground)
    motion.labels, motion.notes, motion.synthesised = labels, notes, True
    return Routine(
        motion,
        filters.differentiate(parts.skeleton_solver().channels(q), 6.0, _RATE),
        np.array([link_of(parts, str(load.body), "The routine") for load in trial.loads]),
        np.stack([wrench(load.force, load.point, load.torque) for load in trial.loads], axis=1),
    )


def _keys(
    model: Model,
) -> tuple[list[tuple[float, dict[str, int]]], list[tuple[float, float, str]]]:
    known = set(model.coordinate_names)

    def sided(pose: dict[str, int]) -> dict[str, int]:
        return {
            each: value
            for name, value in (_STANCE | pose).items()
            for each in ([name] if name in known else [f"{name}_r", f"{name}_l"])
        }

    keys, labels = [(0.0, sided({}))], []
    for label, moves in _EXERCISES:
        start = keys[-1][0]
        for seconds, pose in [(_PAUSE, {}), *moves]:
            keys.append((keys[-1][0] + seconds, sided(pose)))
        labels.append((start, keys[-1][0], label))
    return keys, labels


def _stand(model: Model, time: Floats, angles: dict[str, Floats]) -> None:
    """Set the ankles and the pelvis so that the toes stay put, with the weight over the feet."""
    parts = parts_of(model)
    bodies, solver = parts.spec.bodies, parts.skeleton_solver()
    toes = [Station(f"toes_{side}", np.zeros(3)) for side in "rl"]
    stations = parts.skeleton.stations([*toes, *(Station(b.name, b.centre) for b in bodies)])
    masses = np.array([body.mass for body in bodies]) / parts.mass
    home = solver.locate(parts.values(None)[None], stations)[0, :2].mean(axis=0)
    rise = angles["mtp_angle_r"]
    behind_toes = 0.075 * (1 - rise / rise.max())  # m; on tiptoe, the weight is right over them
    for _ in range(5):
        for side in "rl":
            shank = (
                angles["pelvis_tilt"] + angles[f"hip_flexion_{side}"] - angles[f"knee_angle_{side}"]
            )
            angles[f"ankle_angle_{side}"] = -shank - rise
        located = solver.locate(coordinates_of(model, time, angles), stations)
        feet = located[:, :2].mean(axis=1)
        centre = np.einsum("tbk,b->tk", located[:, 2:], masses) - feet
        lean = (centre[:, 0] + behind_toes) / centre[:, 1]
        angles["pelvis_tilt"] = angles["pelvis_tilt"] + lean
        too_wide = (located[:, 0, 2] - feet[:, 2] - _HALF_STANCE) / centre[:, 1]
        for side in "rl":
            angles[f"hip_adduction_{side}"] = angles[f"hip_adduction_{side}"] + too_wide
    for k, axis in enumerate("xyz"):
        name = f"pelvis_t{axis}"
        angles[name] = parts.values(None)[parts.skeleton.index[name]] + home[k] - feet[:, k]
    # The model's toes turn upwards with a negative angle.
    angles["mtp_angle_r"], angles["mtp_angle_l"] = -rise, -rise
