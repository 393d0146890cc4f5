"""The built-in body: `myofullbody` from myo-sim, mended as it loads."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import mujoco
import myo_sim
import numpy as np

from myostage.model.landmarks import MARKERS
from myostage.model.mjcf import convert
from myostage.model.spec import ModelSpec, Motion, Station
from myostage.model.transforms import X, Y, Z

# It is Z-up and faces -Y. The rows are our forward, up and right in its world.
WORLD = np.array([-Y, Z, -X])

_PELVIS_HEIGHT = 0.945  # m; puts the soles on the floor
_NECK_CENTRE = (-0.019, -0.046, 0.0)  # at C4, in the head's frame
# Axis in our world, and range in degrees.
_NECK = {
    "neck_flexion": (-Z, (-70, 70)),
    "neck_bending": (X, (-45, 45)),
    "neck_rotation": (Y, (-80, 80)),
}
_RANGES = {"knee_angle": (-10, 135), "flexion": (-70, 80), "elv_angle": (-180, 180)}
_PHANTOMS = ("clavphant", "scapphant", "humphant", "humphant1")
# The rib cage's mesh carries an emblem over the breastbone, in this box of the torso's frame.
_EMBLEM = np.array([(0.05, 0.19, -0.06), (0.11, 0.32, 0.085)])
_CHANGES = [
    "The root has OpenSim's six pelvis coordinates, and right-side names all end in _r.",
    "The head has a neck with three coordinates and no muscles.",
    "The knee runs from -10 to 135 degrees and the wrist from 70 of extension to 80 of flexion.",
    "The shoulder's plane of elevation goes all the way round.",
    "The 1 g bodies between the shoulder's axes lose their inertia of 1 kg m2 each.",
    "The toes are locked, because the load of walking saturates their flexors.",
]


@contextmanager
def _quietly() -> Iterator[None]:
    """MuJoCo warns about how myo-sim composes the body, on screen and in a log file."""
    handler = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda message: None)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        mujoco.set_mju_user_warning(handler)


def stock_mujoco_model() -> Any:
    """`myofullbody` as myo-sim ships it."""
    with _quietly():
        return myo_sim.load_spec("myofullbody").compile()


def mended_mujoco_model() -> Any:
    """The built-in body as a MuJoCo model, in MuJoCo's axes and with myo-sim's names."""
    with _quietly():
        spec = myo_sim.load_spec("myofullbody")
        for side in "rl":
            for name, degrees in _RANGES.items():
                spec.joint(f"{name}_{side}").range = np.radians(degrees)
            for name in _PHANTOMS:
                phantom = spec.body(f"{name}_{side}")
                phantom.fullinertia, phantom.inertia = [math.nan] * 6, [1e-9] * 3
        _add_neck(spec)
        spec.joint("root").name = "pelvis"
        return spec.compile()


def _add_neck(spec: Any) -> None:
    """The head's own frame has our axes when the body stands."""
    for name, (axis, degrees) in _NECK.items():
        spec.body("head").add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_HINGE,
            axis=axis,
            pos=_NECK_CENTRE,
            range=np.radians(degrees),
            limited=True,
        )


def _add_sides(names: list[str]) -> dict[str, str]:
    """New names for those that have a twin ending in _l and no side of their own."""
    return {name: f"{name}_r" for name in names if f"{name}_l" in names}


def read_builtin() -> ModelSpec:
    model = mended_mujoco_model()
    spec = convert(model, "myofullbody", WORLD, "myofullbody")
    spec.changes += _CHANGES
    renamed = _add_sides([muscle.name for muscle in spec.muscles])
    for muscle in spec.muscles:
        muscle.name = renamed.get(muscle.name, muscle.name)
    renamed = _add_sides([coordinate.name for coordinate in spec.coordinates])
    for motion in (step for body in spec.bodies for step in body.steps if isinstance(step, Motion)):
        motion.coordinate = renamed.get(motion.coordinate, motion.coordinate)
    standing = {"pelvis_tx": 0.0, "pelvis_ty": _PELVIS_HEIGHT, "pelvis_tz": 0.0}
    for coordinate in spec.coordinates:
        coordinate.name = renamed.get(coordinate.name, coordinate.name)
        coordinate.default = standing.get(coordinate.name, coordinate.default)
        coordinate.locked = coordinate.name.startswith("mtp_angle")
    spec.markers = _markers(model)
    for mesh in spec.meshes:
        mesh.omit = _EMBLEM if mesh.body == "torso" else None
    return spec


def _markers(model: Any) -> dict[str, Station]:
    data = mujoco.MjData(model)
    # At zero, the joints that follow the knee are not where their equalities put them.
    for e in range(model.neq):
        data.qpos[model.jnt_qposadr[model.eq_obj1id[e]]] = model.eq_data[e, 0]
    mujoco.mj_kinematics(model, data)
    markers = {}
    for name, landmark in MARKERS.items():
        if landmark.body is None:
            continue
        frame = data.body(landmark.body)
        offset = data.body("pelvis").xpos + WORLD.T @ landmark.position / 1000 - frame.xpos
        markers[name] = Station(landmark.body, frame.xmat.reshape(3, 3).T @ offset)
    return markers
