"""Named degrees of freedom, judged by where the segments end up."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import myostage
from myostage.analysis.anatomy import body_frames
from myostage.analysis.dof_names import DofNames
from myostage.analysis.polar_shoulder import from_polar, to_polar
from myostage.model.model import parts_of


@pytest.fixture(scope="module")
def model(body):
    return body


def posed(model, side="r", **degrees):
    values = {name: np.radians(value) for name, value in degrees.items()}
    return DofNames(model, side).apply(parts_of(model).values(None)[None], values)


def direction(model, q, start, end):
    a, b = body_frames(parts_of(model), q, [start, end])[0][0]
    return (b - a) / np.linalg.norm(b - a)


def between(a, b):
    return np.degrees(np.arccos(np.clip(a @ b, -1, 1)))


def turn(model, q, body):
    """A body's rotation from rest, as a vector in degrees."""
    now, rest = (body_frames(parts_of(model), x, [body])[1][0, 0] for x in (q, posed(model)))
    return Rotation.from_matrix(now @ rest.T).as_rotvec(degrees=True)


@pytest.mark.parametrize("side", "rl")
def test_the_papers_last_row_flexes_shoulder_elbow_and_wrist(model, side):
    steps = [{"Sh_FE": 60}, {"Elbow_FE": 30}, {"Wrist_FE": 15}]
    shoulder, elbow, wrist = (
        posed(model, side, **{k: v for step in steps[:n] for k, v in step.items()})
        for n in (1, 2, 3)
    )
    arm = direction(model, wrist, f"humerus_{side}", f"ulna_{side}")
    assert between(arm, np.array([np.sin(np.pi / 3), -0.5, 0])) < 5
    forearms = [direction(model, q, f"ulna_{side}", f"lunate_{side}") for q in (shoulder, elbow)]
    assert between(*forearms) == pytest.approx(30, abs=1)
    assert forearms[1][0] > 0.95
    hands = [direction(model, q, f"lunate_{side}", f"3proxph_{side}") for q in (elbow, wrist)]
    assert between(*hands) == pytest.approx(15, abs=1.5)


@pytest.mark.parametrize(
    ("name", "segment", "axis"),
    [
        ("Sh_ABAD", "humerus_r", (-1, 0, 0)),
        ("Sh_ABAD_L", "humerus_l", (1, 0, 0)),
        ("left_sh_ier", "humerus_l", (0, -1, 0)),
        ("Sh_IER", "humerus_r", (0, 1, 0)),
        ("Wrist_RUD", "thirdmc_r", (0, 0, 1)),
        ("Gleno_Humeral_FE", "humerus_l", (0, 0, 1)),
        ("shoulder_rx_r", "humerus_r", (1, 0, 0)),
        ("LegTorso-Rx", "torso", (1, 0, 0)),
        ("LegTorso-Ry", "torso", (0, 1, 0)),
        ("LegTorso-Rz", "torso", (0, 0, 1)),
        ("Nexk_z", "head", (0, 0, 1)),
        ("rotation_x", "pelvis", (1, 0, 0)),
        ("hip_flexion", "femur_r", (0, 0, 1)),
    ],
)
def test_a_name_turns_its_segment_about_its_axis(model, name, segment, axis):
    assert turn(model, posed(model, **{name: 20}), segment) == pytest.approx(
        20 * np.array(axis), abs=2
    )


def test_angles_are_wrapped_before_they_are_clamped(model):
    names = ["hip_flexion_r", "elbow_flexion_l", "elbow_flexion_r", "Sh_FE", "LegTorso-Rz"]
    q = posed(model, **dict(zip(names, [335, 190, 330, 330, 340], strict=True)))
    assert np.degrees(DofNames(model).read(q, names)[0]) == pytest.approx(
        [-25, 130, 0, -30, -20], abs=0.01
    )


def test_a_shoulder_angle_set_alone_leaves_the_other_two(model):
    names, memory = DofNames(model), {}
    q = posed(model, Elbow_FE=40)
    for name, value in [("Sh_IER", 20), ("Sh_ABAD", 90), ("Sh_FE", 10), ("Sh_ABAD", 30)]:
        q = names.apply(q, {name: np.radians(value)}, memory)
    assert q == pytest.approx(posed(model, Elbow_FE=40, Sh_IER=20, Sh_ABAD=30, Sh_FE=10))
    high = names.apply(posed(model, Sh_ABAD=140), {"Sh_IER": np.radians(10)})
    assert high == pytest.approx(posed(model, Sh_ABAD=140, Sh_IER=10))


def test_whole_arrays_keep_their_gaps_and_a_steady_plane(model):
    names, flexion = DofNames(model), np.array([0, 0.1, np.nan, 0.3])
    q = names.apply(np.repeat(posed(model), 4, axis=0), {"Sh_FE": flexion})
    plane, back = names.read(q, ["elv_angle_r", "Sh_FE"]).T
    assert plane[[0, 1, 3]] == pytest.approx(np.pi / 2)
    assert back == pytest.approx(flexion, nan_ok=True)


@given(st.tuples(*[st.floats(-7, 7)] * 3))
def test_the_shoulders_two_forms_give_one_rotation(angles):
    back = from_polar(to_polar(np.array([angles]), np.zeros(1)))[0]
    apart = Rotation.from_euler("ZXY", back) * Rotation.from_euler("ZXY", angles).inv()
    assert apart.magnitude() < 1e-5


def test_an_unknown_name_gets_its_nearest(model):
    with pytest.raises(myostage.MyostageError, match="Did you mean Elbow_FE"):
        posed(model, Elbow_FF=1)


def test_other_models_take_what_their_names_allow(data):
    arm, legs = (
        myostage.load_model(data / f"trials/{t}/model.osim") for t in ("elbow", "treadmill")
    )
    q = posed(arm, Sh_FE=60, Elbow_FE=30, Wrist_FE=15, Elbow_FE_l=80)
    assert np.degrees(q[0]) == pytest.approx([60, 30])
    shank = direction(legs, posed(legs, knee_flex_l=90), "tibia_l", "talus_l")
    assert shank[0] < -0.99
