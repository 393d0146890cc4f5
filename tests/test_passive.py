"""Passive muscle force, against OpenSim's and MuJoCo's."""

import mujoco
import numpy as np
import pytest
from test_force_laws import muscle_on_a_slider

from myostage.model import builtin
from myostage.model.model import parts_of
from myostage.model.passive import PassiveForces

from helpers import mjcf, osim

OWN = {
    "Thelen2003Muscle": {"KshapePassive": 4, "FmaxMuscleStrain": 0.5, "FmaxTendonStrain": 0.06},
    "Millard2012EquilibriumMuscle": {"strain_at_zero_force": 0.05, "strain_at_one_norm_force": 0.6},
    "DeGrooteFregly2016Muscle": {"passive_fiber_strain_at_one_norm_force": 0.8},
}


def passive_forces(model, pose):
    return PassiveForces(parts_of(model).spec.muscles)(model.muscle_lengths(pose))


def assert_as_in_opensim(pair, pose):
    """Most of OpenSim's muscles are never off. The active force stretches the tendon and eases
    the fibre, so the force with none lies between its fibre's passive force and its tendon's."""
    pair.set(pose)
    for muscle in pair.muscles:
        muscle.setActivation(pair.state, muscle.getMinControl())
    pair.theirs.equilibrateMuscles(pair.state)
    pair.theirs.realizeDynamics(pair.state)
    for ours, muscle in zip(passive_forces(pair.ours, pose), pair.muscles, strict=True):
        low = high = muscle.getTendonForce(pair.state)
        if muscle.getMinControl() > 0:
            low = muscle.getPassiveFiberForceAlongTendon(pair.state)
        assert high - low < 0.011 * muscle.getMaxIsometricForce()
        assert 0.995 * low - 0.5 < ours < 1.005 * high + 0.5, muscle.getName()


@pytest.mark.parametrize("own_curves", [False, True])
@pytest.mark.parametrize("kind", OWN)
def test_each_kind_is_opensims(kind, own_curves, tmp_path):
    pair = muscle_on_a_slider(kind, 0.3, OWN[kind] if own_curves else {}, tmp_path / "m.osim")
    for length in np.linspace(0.27, 0.38, 12):
        assert_as_in_opensim(pair, {"length": length})


@pytest.mark.parametrize(("trial", "knee"), [("walk", 1.5), ("treadmill", -1.2)])
def test_published_models_are_opensims(data, trial, knee):
    pair = osim.Pair(data / "trials" / trial / "model.osim")
    pose = {"hip_flexion_r": -0.1, "knee_angle_r": knee, "ankle_angle_l": 0.45}
    assert passive_forces(pair.ours, pose).max() > 300
    assert_as_in_opensim(pair, pose)


def test_the_built_in_bodys_is_mujocos(body):
    theirs, random = builtin.mended_mujoco_model(), np.random.default_rng(0)
    data = mujoco.MjData(theirs)
    for _ in range(3):
        pose = mjcf.random_pose(body, random)
        pose = {name: pose[name] for name in body.coordinate_names}
        data.qpos = mjcf.qpos_for(theirs, builtin.WORLD, pose)
        mujoco.mj_forward(theirs, data)
        assert data.actuator_force.min() < -100
        assert passive_forces(body, pose) == pytest.approx(-data.actuator_force, rel=1e-3, abs=0.1)
