"""The built-in body as users meet it."""

import mujoco
import numpy as np
import pytest

import myostage
from myostage.analysis.synthesis import marker_trial, reaching_trial
from myostage.model import builtin

from helpers.mjcf import qpos_for, random_pose


def marker(body, name, **pose):
    return body.marker_positions(pose)[body.marker_names.index(name)]


def test_it_has_the_promised_names(body):
    assert len(body.muscle_names) == 416
    assert len(body.coordinate_names) == 77 + 3
    assert len(body.marker_names) == 55
    assert {"BIClong_r", "BIClong_l", "soleus_r"} <= set(body.muscle_names)
    assert {"pelvis_tilt", "pelvis_tz", "pro_sup_r", "cmc_flexion_r"} <= set(body.coordinate_names)
    for names in (body.muscle_names, body.coordinate_names):
        assert all(f"{name[:-2]}_r" in names for name in names if name.endswith("_l"))


def test_it_stands_on_the_floor_facing_x_with_its_right_towards_z(body):
    assert 0 < marker(body, "RHEE")[1] < 0.06
    assert marker(body, "RTOE")[0] > marker(body, "RHEE")[0] + 0.15
    assert marker(body, "RASI")[2] > 0.1
    assert 1.55 < marker(body, "RFHD")[1] < 1.7


@pytest.mark.parametrize(
    ("coordinate", "name", "axis", "sign"),
    [
        ("neck_flexion", "RFHD", 0, 1),
        ("neck_bending", "RFHD", 2, 1),
        ("neck_rotation", "RFHD", 0, 1),
        ("knee_angle_r", "RANK", 0, -1),
        ("pelvis_tilt", "C7", 0, -1),
        ("flexion_r", "RFIN", 2, -1),
        ("flexion_l", "LFIN", 2, 1),
    ],
)
def test_a_positive_angle_moves_the_body_the_documented_way(body, coordinate, name, axis, sign):
    moved = marker(body, name, **{coordinate: 0.4}) - marker(body, name)
    assert sign * moved[axis] > 0.015


def test_mending_leaves_the_stock_bodys_muscle_lengths_alone(body):
    stock = builtin.stock_mujoco_model()
    data, pose = mujoco.MjData(stock), random_pose(body, np.random.default_rng(3))
    pose |= {name.replace("pelvis", "root"): value for name, value in pose.items()}
    data.qpos = qpos_for(stock, builtin.WORLD, pose)
    mujoco.mj_fwdPosition(stock, data)
    lengths = body.muscle_lengths({name: pose[name] for name in body.coordinate_names})
    np.testing.assert_allclose(lengths, data.actuator_length, atol=1e-11)
    assert body.mass == pytest.approx(stock.body_mass.sum())


def test_its_markers_decide_everything_but_the_fingers(body):
    unmeasured = myostage.analyze(body, reaching_trial(body, 1.0)).summary["unmeasured_coordinates"]
    assert len(unmeasured) == 40
    assert all(name.startswith(("cmc", "mp", "ip", "mcp", "pm", "md")) for name in unmeasured)


@pytest.mark.parametrize("seed", range(12))
def test_a_first_frame_in_any_pose_and_heading_is_found(body, seed):
    random = np.random.default_rng(seed)
    pose = {n: 0.7 * value for n, value in random_pose(body, random).items() if "mtp" not in n}
    pose |= {"pelvis_rotation": random.uniform(-np.pi, np.pi), "pelvis_tx": random.uniform(-9, 9)}
    result = myostage.analyze(body, marker_trial(body, "still", np.arange(2) / 100, pose, noise=0))
    assert result.summary["marker_rms_m"] < 1e-5


def test_the_demo_reach_passes_and_works_the_right_muscles(body):
    result = myostage.analyze(body, reaching_trial(body))
    assert result.summary["passed"]
    assert "The data are synthesised." in result.summary["notes"]
    resting, forward, sideways = 20, 155, 435
    assert result.activations["DELT1_r"][forward] > 1.3 * result.activations["DELT1_r"][resting]
    assert result.activations["DELT2_l"][sideways] > 3 * result.activations["DELT2_l"][forward]
