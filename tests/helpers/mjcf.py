"""Puts a MuJoCo model in the state that one of our poses describes."""

import mujoco
import numpy as np

from myostage.kernels.frames import PATHS
from myostage.model import transforms
from myostage.model.model import parts_of
from myostage.signals import filters


def qpos_for(model, world, pose):
    """`pose` must give every coordinate. `world` turns MuJoCo's axes into ours."""
    qpos = model.qpos0.copy()
    for j in range(model.njnt):
        name, at = model.joint(j).name, model.jnt_qposadr[j]
        if model.jnt_type[j] == mujoco.mjtJoint.mjJNT_FREE:
            qpos[at : at + 3] = world.T @ [pose[f"{name}_t{axis}"] for axis in "xyz"]
            turn = np.eye(3)
            for suffix, axis in (("tilt", 2), ("list", 0), ("rotation", 1)):
                turn = turn @ transforms.about(np.eye(3)[axis], pose[f"{name}_{suffix}"])
            quaternion = np.zeros(4)
            mujoco.mju_mat2Quat(quaternion, (world.T @ turn @ world).ravel())
            mujoco.mju_mulQuat(qpos[at + 3 : at + 7], quaternion, model.qpos0[at + 3 : at + 7])
        elif model.jnt_type[j] == mujoco.mjtJoint.mjJNT_BALL:
            angles = [pose[f"{name}_{axis}"] for axis in "xyz"]
            mujoco.mju_euler2Quat(qpos[at : at + 4], angles, "xyz")
        else:
            qpos[at] = pose.get(name, pose.get(f"{name}_r", 0.0))
    for e in range(model.neq):
        at, source = model.jnt_qposadr[model.eq_obj1id[e]], model.jnt_qposadr[model.eq_obj2id[e]]
        x = qpos[source] - model.qpos0[source] if model.eq_obj2id[e] >= 0 else 0.0
        qpos[at] = model.qpos0[at] + np.polyval(model.eq_data[e, 4::-1], x)
    return qpos


def random_pose(model, random):
    coordinates = parts_of(model).spec.coordinates
    return {
        c.name: random.uniform(c.lower, c.upper) if c.clamped else c.default + random.uniform(-1, 1)
        for c in coordinates
    }


class Moving:
    """Both programs at one instant of a random motion, with MuJoCo's by finite differences."""

    def __init__(self, ours, theirs, world, random):
        self._theirs, self._world, self._names = theirs, world, ours.coordinate_names
        q = np.array(list(random_pose(ours, random).values()))
        rate, acceleration = random.normal(0, [[1.0], [8.0]], (2, len(q)))
        step = 2e-3
        path = np.array([q + rate * t + acceleration * t * t / 2 for t in step * np.arange(-2, 3)])
        self.solver = parts_of(ours).solver()
        motion = filters.differentiate(self.solver.channels(path), 0, 1 / step)[:, 2:3].copy()
        self.out = self.solver.solve(motion, stages=PATHS)
        self.data = data = mujoco.MjData(theirs)
        data.qpos = self._qpos(q)
        a, b, _, d, e = (self._moved(self._qpos(each)) for each in path)
        data.qvel = (8 * (d - b) - (e - a)) / (12 * step)
        data.qacc = (16 * (b + d) - (a + e)) / (12 * step * step)
        # (coordinates, MuJoCo's degrees of freedom)
        nudged = [
            [self._moved(self._qpos(q + k * d)) for k in (1, -1)] for d in 1e-5 * np.eye(len(q))
        ]
        self.jacobian = np.array([(up - down) / 2e-5 for up, down in nudged])
        mujoco.mj_fwdPosition(theirs, data)
        mujoco.mj_fwdVelocity(theirs, data)

    def _qpos(self, q):
        return qpos_for(self._theirs, self._world, dict(zip(self._names, q, strict=True)))

    def _moved(self, qpos):
        change = np.zeros(self._theirs.nv)
        mujoco.mj_differentiatePos(self._theirs, change, 1.0, self.data.qpos, qpos)
        return change

    def their_moments(self):
        force = np.zeros(self._theirs.nv)
        mujoco.mj_rne(self._theirs, self.data, 1, force)
        return self.jacobian @ force

    def their_arms(self):
        """(muscles, coordinates)"""
        data, dense = self.data, np.zeros((self._theirs.nu, self._theirs.nv))
        sparse = data.moment_rownnz, data.moment_rowadr, data.moment_colind
        mujoco.mju_sparse2dense(dense, data.actuator_moment, *sparse)
        return -dense @ self.jacobian.T

    def their_capacities(self):
        self.data.act[:] = 1
        mujoco.mj_fwdActuation(self._theirs, self.data)
        active = self.data.actuator_force.copy()
        self.data.act[:] = 0
        mujoco.mj_fwdActuation(self._theirs, self.data)
        return self.data.actuator_force - active
