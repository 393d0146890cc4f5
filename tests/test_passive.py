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
    "Thelen2003Muscle": {"KshapePassive": 4, "FmaxMuscleStrain": 0.5},
    "Millard2012EquilibriumMuscle": {"strain_at_zero_force": 0.05, "strain_at_one_norm_force": 0.6},
    "DeGrooteFregly2016Muscle": {"passive_fiber_strain_at_one_norm_force": 0.8},
}


def passive_forces(model, pose):
    return PassiveForces(parts_of(model).spec.muscles)(model.muscle_lengths(pose))


def opensims(pair, pose):
    """With rigid tendons."""
    for muscle in pair.muscles:
        muscle.set_ignore_tendon_compliance(muscle.getConcreteClassName() != "Thelen2003Muscle")
    pair.state = pair.theirs.initSystem()
    pair.set(pose)
    found = []
    for muscle in pair.muscles:
        if muscle.getConcreteClassName() == "Thelen2003Muscle":  # whose tendon is always elastic
            belly = muscle.getLength(pair.state) - muscle.getTendonSlackLength()
            height = muscle.getOptimalFiberLength() * np.sin(
                muscle.get_pennation_angle_at_optimal()
            )
            muscle.setStateVariableValue(pair.state, "fiber_length", np.hypot(belly, height))
            pair.theirs.realizeVelocity(pair.state)
        share = muscle.getPassiveForceMultiplier(pair.state)
        found.append(
            share * muscle.getMaxIsometricForce() * muscle.getCosPennationAngle(pair.state)
        )
    return found


@pytest.mark.parametrize("own_curves", [False, True])
@pytest.mark.parametrize("kind", OWN)
def test_each_kind_is_opensims(kind, own_curves, tmp_path):
    pair = muscle_on_a_slider(kind, 0.3, OWN[kind] if own_curves else {}, tmp_path / "m.osim")
    for length in np.linspace(0.27, 0.38, 12):
        pose = {"length": length}
        assert passive_forces(pair.ours, pose) == pytest.approx(opensims(pair, pose), abs=0.5)


def test_a_published_models_is_opensims(data):
    pair = osim.Pair(data / "trials" / "walk" / "model.osim")
    pose = {
        "hip_flexion_r": -0.3,
        "knee_angle_r": 1.5,
        "ankle_angle_r": -0.6,
        "ankle_angle_l": 0.45,
    }
    ours = passive_forces(pair.ours, pose)
    assert ours.max() > 500
    assert ours == pytest.approx(opensims(pair, pose), rel=0.01, abs=0.5)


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
