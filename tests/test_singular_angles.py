"""Motions whose angles race or wrap while the body moves calmly."""

import numpy as np
import opensim
import pytest
from scipy.spatial.transform import Rotation

import myostage
from myostage.analysis.synthesis import marker_trial, standing_on_both_feet

from helpers import osim
from helpers.trials import leg_trial

TIME = np.arange(300) / 100
MIDDLE = slice(40, -20)


def swing(body, miss, noise):
    """The right arm swings 35 degrees each way at 0.8 Hz, passing `miss` beside the vertical."""
    forward = np.radians(35) * np.sin(2 * np.pi * 0.8 * TIME + 0.3)
    motion = {
        "elv_angle_r": np.arctan2(forward, np.radians(miss)),
        "shoulder_elv_r": np.hypot(forward, np.radians(miss)),
        "elbow_flexion_r": np.radians(20),
    }
    return standing_on_both_feet(body, marker_trial(body, "swing", TIME, motion, noise), motion)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("noise", [0, 0.0003])
@pytest.mark.parametrize("miss", [0, 0.3, -2, 4])
def test_an_arm_swinging_through_the_vertical_is_smooth(body, miss, noise, causal):
    result = myostage.analyze(body, swing(body, miss, noise), causal=causal)
    assert result.summary["marker_rms_m"] < 2 * noise + 5e-5
    assert "shoulder_elv_r" not in result.summary["joint_limit_frames"]
    arm = ["elv_angle_r", "shoulder_elv_r", "shoulder_rot_r", "elbow_flexion_r"]
    moments = np.column_stack([result.moments[name][MIDDLE] for name in arm])
    # Live, the filter passes more of the markers' noise on to accelerations.
    slack = 4 if causal and noise else 1
    assert np.abs(moments).max() < 8
    # The moment of elevation changes sign, over a few frames, as its plane swings round.
    assert np.abs(np.diff(moments, axis=0)).max() < (1.6 if causal else 0.8) * slack
    muscles = np.column_stack([result.activations[n][MIDDLE] for n in body.muscle_names[210:234]])
    assert 0.03 < muscles.max() < 0.3
    assert np.abs(np.diff(muscles, axis=0)).max() < (0.05 if causal else 0.03) * slack


def test_live_angles_follow_the_arm_straight_through_the_vertical(body):
    angles = myostage.analyze(body, swing(body, 0, 0), causal=True).angles
    sideways = angles["shoulder_elv_r"] * np.cos(angles["elv_angle_r"])
    assert np.abs(sideways).max() < np.radians(0.05)


@pytest.mark.parametrize("causal", [False, True])
def test_two_full_turns_give_steady_moments_and_activations(body, causal):
    time = np.arange(600) / 100
    motion = {"pelvis_rotation": 2.0 + 2.2 * time, "shoulder_elv_r": 0.6, "knee_angle_l": 0.1}
    trial = standing_on_both_feet(body, marker_trial(body, "turn", time, motion, 0), motion)
    result = myostage.analyze(body, trial, causal=causal)
    steady = slice(100, -50)
    expected = 2.0 + 2.2 * (time - result.summary["delay_s"])
    np.testing.assert_allclose(
        result.angles["pelvis_rotation"][steady], expected[steady], atol=1e-4
    )
    assert np.ptp(result.moments.values[steady, 6:], axis=0).max() < 0.05
    assert np.ptp(result.activations.values[steady], axis=0).max() < 0.002


def test_an_osim_root_turns_past_its_clamped_range(leg):
    turning = 1.0 + 2.5 * np.arange(301) / 100
    result = myostage.analyze(leg, leg_trial(leg, pelvis_rotation=turning))
    np.testing.assert_allclose(result.angles["pelvis_rotation"], turning, atol=1e-6)


def test_a_gimbal_passing_its_lock_gives_a_pendulums_moment(tmp_path):
    """A swing about one fixed axis takes the middle angle to within 1 degree of 90."""
    model = opensim.Model()
    model.setGravity(osim.v(0, 0, 0))
    rod = osim.add_body(model, "rod", 2.0, (0, 0, 0))
    rod.setInertia(opensim.Inertia(0.3))
    joint = opensim.GimbalJoint("joint", model.getGround(), rod)
    osim.name_coordinates(joint, "abc")
    model.addJoint(joint)
    osim.add_markers(model, rod, 0.3 * np.eye(3))
    ours = myostage.load_model(osim.save(model, tmp_path / "m.osim"))
    angle = np.pi / 2 + 0.8 * np.sin(5 * TIME + 0.4)
    axis = np.array([0.01, 1, 0.005]) / np.linalg.norm([0.01, 1, 0.005])
    a, b, c = Rotation.from_rotvec(np.outer(angle, axis)).as_euler("XYZ").T
    result = myostage.analyze(ours, marker_trial(ours, "swing", TIME, {"a": a, "b": b, "c": c}, 0))
    torque = 0.3 * 25 * np.abs(angle - np.pi / 2)
    np.testing.assert_allclose(np.abs(result.moments["b"])[MIDDLE], torque[MIDDLE], atol=0.4)
    assert np.abs(result.moments["a"][MIDDLE]).max() < 0.1
