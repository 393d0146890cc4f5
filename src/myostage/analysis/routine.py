"""The demonstration routine: standing exercises for the built-in body, synthesised and labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from myostage.analysis.loads import link_of, wrench
from myostage.analysis.motion import Motion
from myostage.analysis.synthesis import coordinates_of, marker_trial, standing_on_both_feet, through
from myostage.model.model import Model, parts_of
from myostage.model.spec import Station
from myostage.model.transforms import X, Z
from myostage.signals import filters
from myostage.signals.trial import LoadRecord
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
    "knee_angle": 4,
    **dict.fromkeys(_FINGERS, 15),
}
_FIST = dict.fromkeys(_FINGERS, 55)
_CURL = {"elbow_flexion": 120, "pro_sup": -65, "elv_angle": 45, "shoulder_elv": 16, **_FIST}
_ARMS_AHEAD = {"elv_angle": 80, "shoulder_elv": 95, "shoulder_rot": 20, "pro_sup": 45}
# The back is arched a little, since its muscles would saturate if it were rounded.
_SQUAT = {"flex_extension": 11, "hip_flexion": 98, "knee_angle": 92, **_ARMS_AHEAD}
_READY = {"elv_angle": 55, "shoulder_elv": 15}  # so that the arms rise forwards, not outwards
_ARMS_BENT = {"elv_angle": 25, "shoulder_elv": 35, "elbow_flexion": 85}
_ARMS_OUT = {"elv_angle": 15, "shoulder_elv": 88, "shoulder_rot": -15}
# Each exercise moves through its poses, taking the seconds given, and back to the stance.
_EXERCISES: list[tuple[str, list[tuple[float, dict[str, int]]]]] = [
    ("Squats", [(0.4, _READY), *[(1.8, _SQUAT), (0.3, _SQUAT), (1.8, _READY)] * 2, (0.4, {})]),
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
_HALF_STANCE = 0.14  # m from the midline to each foot's toes
_TOE_OUT = np.radians(10)
_BALANCING = ("pelvis_tilt", "hip_adduction", "hip_rotation", "ankle_angle", "subtalar_angle")
_SHARING = 10  # frames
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
    motion = Motion("Demonstration routine", model, time, q, markers=trial.markers, labels=labels)
    motion.notes = ["The motion and its ground forces are synthesised, not measured."]
    filtered = filters.differentiate(parts.skeleton_solver().channels(q), 6.0, _RATE)
    return routine_of(motion, filtered, trial.loads)


def routine_of(motion: Motion, filtered: Floats, loads: Sequence[LoadRecord]) -> Routine:
    """The loads have a row for each of the motion's frames."""
    parts = parts_of(motion.model)
    ground = np.array([[load.point, load.force] for load in loads]).transpose(2, 0, 1, 3)
    return Routine(
        replace(motion, ground=ground, synthesised=True),
        filtered,
        np.array([link_of(parts, str(load.body), motion.name) for load in loads]),
        np.stack([wrench(load.force, load.point, load.torque) for load in loads], axis=1),
    )


def _sided(model: Model, name: str) -> list[str]:
    return [name] if name in parts_of(model).skeleton.index else [f"{name}_r", f"{name}_l"]


def _keys(
    model: Model,
) -> tuple[list[tuple[float, dict[str, int]]], list[tuple[float, float, str]]]:
    def sided(pose: dict[str, int]) -> dict[str, int]:
        whole = _STANCE | pose
        return {each: value for name, value in whole.items() for each in _sided(model, name)}

    keys, labels = [(0.0, sided({}))], []
    for label, moves in _EXERCISES:
        start = keys[-1][0]
        for seconds, pose in [(_PAUSE, {}), *moves]:
            keys.append((keys[-1][0] + seconds, sided(pose)))
        labels.append((start, keys[-1][0], label))
    return keys, labels


def _stand(model: Model, time: Floats, angles: dict[str, Floats]) -> None:
    """Set the legs and the pelvis so that the feet stay put, with the weight over them."""
    parts = parts_of(model)
    solver, index = parts.skeleton_solver(), parts.skeleton.index
    bodies = [body for body in parts.spec.bodies if body.mass > 0.05]
    masses = np.array([body.mass for body in bodies]) / sum(body.mass for body in bodies)
    toes = [Station(f"toes_{side}", np.zeros(3)) for side in "rl"]
    axes = [Station("calcn_r", point) for point in (np.zeros(3), X, Z)]
    stations = parts.skeleton.stations([*toes, *axes, *(Station(b.name, b.centre) for b in bodies)])
    rise = angles["mtp_angle_r"]
    # In metres. The weight sits back in a squat, and on tiptoe is right over the toes.
    behind_toes = 0.075 * (1 - rise / rise.max()) + 0.027 * angles["knee_angle_r"]
    q = coordinates_of(model, time, angles)
    moves = np.zeros((len(_BALANCING), len(parts.names)))
    for move, name in zip(moves, _BALANCING, strict=True):
        move[[index[each] for each in _sided(model, name)]] = 1

    def errors(q: Floats, rows: slice) -> Floats:
        located = solver.locate(q, stations)
        feet = located[:, :2].mean(axis=1)
        forward, across = (located[:, k] - located[:, 2] for k in (3, 4))
        return np.column_stack(
            [
                located[:, 5:, 0] @ masses - feet[:, 0] + behind_toes[rows],
                located[:, 0, 2] - feet[:, 2] - _HALF_STANCE,
                across[:, 0] + np.sin(_TOE_OUT),
                forward[:, 1] + np.sin(rise[rows]),
                across[:, 1],
            ]
        )

    # Newton's method. Its slopes change slowly, so a few frames share them.
    some = slice(None, None, _SHARING)
    for _ in range(6):
        now = errors(q, slice(None))
        slopes = np.stack([errors(q[some] + 1e-6 * m, some) - now[some] for m in moves], 2) / 1e-6
        inverses = np.repeat(np.linalg.inv(slopes), _SHARING, axis=0)[: len(q)]
        q -= np.einsum("tij,tj->ti", inverses, now) @ moves
    angles |= {each: q[:, index[each]] for name in _BALANCING for each in _sided(model, name)}
    home = solver.locate(parts.values(None)[None], stations)[0, :2].mean(axis=0)
    feet = solver.locate(q, stations)[:, :2].mean(axis=1)
    for k, name in enumerate(("pelvis_tx", "pelvis_ty", "pelvis_tz")):
        angles[name] = q[:, index[name]] + home[k] - feet[:, k]
    # The model's toes turn upwards with a negative angle.
    angles["mtp_angle_r"], angles["mtp_angle_l"] = -rise, -rise
