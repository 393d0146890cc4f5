"""Motion files written by hand, and where a body's segments are, by MuJoCo."""

import functools

import mujoco
import numpy as np

from myostage.model.builtin import WORLD, mended_mujoco_model
from myostage.model.model import parts_of


def ramp(path, seconds=1.0, **ends):
    """Each degree of freedom goes evenly between a pair of values."""
    time = np.linspace(0, seconds, round(100 * seconds) + 1)
    table = np.column_stack([time, *(np.linspace(*pair, len(time)) for pair in ends.values())])
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, table, "%.4f", "\t", header="\t".join(["Time", *ends]), comments="")
    return path


def columns(path):
    names = path.read_text().partition("\n")[0].split("\t")
    return dict(zip(names, np.loadtxt(path, skiprows=1, ndmin=2).T, strict=True))


_oracle = functools.cache(mended_mujoco_model)


def segments(model, q):
    """A function from a body's name to its origin and axes, with the pelvis as when standing."""
    oracle = _oracle()
    data, values = mujoco.MjData(oracle), dict(zip(parts_of(model).names, q, strict=True))
    for j in range(1, oracle.njnt):
        name = oracle.joint(j).name
        data.qpos[oracle.jnt_qposadr[j]] = values.get(name, values.get(f"{name}_r", 0))
    for e in range(oracle.neq):
        follower, leader = oracle.jnt_qposadr[[oracle.eq_obj1id[e], oracle.eq_obj2id[e]]]
        data.qpos[follower] = np.polyval(oracle.eq_data[e, 4::-1], data.qpos[leader])
    mujoco.mj_kinematics(oracle, data)
    return lambda name: (WORLD @ data.body(name).xpos, WORLD @ data.body(name).xmat.reshape(3, 3))


def degrees_between(a, b):
    return np.degrees(np.arccos(np.clip(a @ b / np.linalg.norm(a) / np.linalg.norm(b), -1, 1)))
