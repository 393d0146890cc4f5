"""The library's movements and pictures, synthesis, and mirroring."""

import io

import numpy as np
import pytest
from PIL import Image

import myostage
from myostage import MyostageError
from myostage.activities.sequence.album import Album, likeness
from myostage.activities.sequence.compiler import compile_sequence
from myostage.activities.sequence.library import Movements
from myostage.activities.sequence.raster import rasterise
from myostage.activities.sequence.reaching import reach
from myostage.activities.sequence.scenery import Anatomy
from myostage.activities.sequence.steps import Sequence, Step
from myostage.activities.sequence.synthesis import between
from myostage.analysis.anatomy import body_frames
from myostage.analysis.mirror import Mirror
from myostage.model.model import parts_of

from helpers.movements import degrees_between, ramp, segments


@pytest.fixture(scope="module")
def movements(body):
    return Movements(body)


def angles(movements, *names, side=None):
    steps = tuple(Step(name, side) for name in names)
    return compile_sequence(Sequence(steps), movements).motion.angles


def path_of(model, q, name):
    return body_frames(parts_of(model), q, [name])[0][:, 0]


def test_every_movement_is_smooth_within_range_and_the_same_on_the_left(movements, body):
    entries = movements.entries()[:-1]
    assert len(entries) >= 30
    for entry in entries:
        series, notes = movements.movement(entry.name).series, []
        movements.body.angles(series, notes)
        assert notes == [], entry.name
        speed = np.abs(np.diff(series.values, axis=0)).max(axis=1)
        assert max(speed[0], speed[-1]) < 0.02 * speed.max() < 0.001, entry.name
        right, left = (angles(movements, entry.name, side=s)[::25] for s in ("right", "left"))
        for name in ("distph2", "distal_thumb", "distph5", "toes"):
            image = path_of(body, right, f"{name}_r") * [1, 1, -1]
            np.testing.assert_allclose(path_of(body, left, f"{name}_l"), image, atol=0.003)


FORWARD, UP, RIGHT = np.eye(3)


@pytest.mark.parametrize(
    ("names", "part", "direction"),
    [
        (["shoulder_flexion"], "ulna_r", FORWARD + UP),
        (["shoulder_extension"], "ulna_r", -FORWARD),
        (["shoulder_abduction"], "ulna_r", RIGHT + UP),
        (["elbow_flexion", "shoulder_internal_rotation"], "lunate_r", -RIGHT),
        (["elbow_flexion", "shoulder_external_rotation"], "lunate_r", RIGHT - FORWARD / 2),
        (["elbow_flexion", "forearm_supination"], "firstmc_r", RIGHT - UP / 2),
        (["elbow_flexion", "forearm_pronation"], "firstmc_r", -RIGHT - UP),
        (["wrist_flexion"], "3proxph_r", -RIGHT),
        (["wrist_radial_deviation"], "3proxph_r", FORWARD),
        (["hip_abduction"], "tibia_r", RIGHT),
        (["knee_flexion"], "talus_r", UP - FORWARD),
        (["ankle_dorsiflexion"], "toes_r", UP),
    ],
)
def test_a_movement_goes_the_way_that_its_name_says(movements, body, names, part, direction):
    q = angles(movements, *names)
    first = round(sum(map(movements.milliseconds, names[:-1])) / 10)
    start, end = (segments(body, q[k])(part)[0] for k in (first, -1))
    assert degrees_between(end - start, direction) < 40


def test_fingers_meet_in_the_pinches_and_reach_the_mouth(movements, body):
    anatomy, seats = Anatomy(body), parts_of(body).skeleton.seats

    def tip(movement, name):
        return anatomy.tip(seats[name][0], angles(movements, movement)[-1:])[0]

    pairs = [("tip_pinch", 2), ("tripod_grasp", 2), ("tripod_grasp", 3), ("thumb_opposition", 5)]
    for name, finger in pairs:
        gap = tip(name, "distal_thumb_r") - tip(name, f"distph{finger}_r")
        assert 0.003 < np.linalg.norm(gap) < 0.025, name
    teeth = (-0.024, 1.546, 0)
    assert np.linalg.norm(tip("hand_to_mouth", "distph2_r") - teeth) < 0.07


def test_sit_to_stand_keeps_the_feet_down_and_brings_the_weight_over_them(movements, body):
    q, parts = angles(movements, "sit_to_stand"), parts_of(body)
    for name in ("calcn_r", "toes_r", "toes_l"):
        assert np.ptp(path_of(body, q, name), axis=0).max() < 0.005
    hips, heel = path_of(body, q, "femur_r"), path_of(body, q, "calcn_r")[0]
    assert 0.45 < hips[0, 1] < 0.55
    np.testing.assert_allclose(
        q[-1, parts.independent], parts.values(None)[parts.independent], atol=1e-9
    )
    origins, axes = body_frames(parts, q, [each.name for each in parts.spec.bodies])
    centres = origins + np.einsum("tbij,bj->tbi", axes, [each.centre for each in parts.spec.bodies])
    ahead = centres[:, :, 0] @ [each.mass for each in parts.spec.bodies] / body.mass - heel[0]
    off_the_seat = hips[:, 1] > hips[0, 1] + 0.04
    assert ahead[off_the_seat].min() > -0.02
    assert ahead.max() < 0.18


def test_a_move_between_poses_has_minimum_jerk(movements):
    series = between(movements.body, [{"Elbow_FE": 0.2, "Wrist_FE": 0.1}, {"Elbow_FE": 1.2}], 2.0)
    s = series.time / 2
    assert series.names == ["Elbow_FE"]
    np.testing.assert_allclose(series["Elbow_FE"], 0.2 + 10 * s**3 - 15 * s**4 + 6 * s**5)


def test_a_hanging_arm_rises_forward_without_swinging_out(movements, body):
    down = dict.fromkeys(("elv_angle_r", "shoulder_elv_r", "shoulder_rot_r"), 0.0)
    up = down | {"elv_angle_r": np.pi / 2, "shoulder_elv_r": np.pi / 2}
    q = movements.body.angles(between(movements.body, [down, up], 1.0))
    arm = path_of(body, q, "ulna_r") - path_of(body, q, "humerus_r")
    assert np.ptp(arm[:, 2]) < 0.01  # blending the angles gives 0.14
    assert arm[-1, 0] > 0.28


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("pose", [{}, {"elbow_flexion_r": 1.4, "elbow_flexion_l": 1.4}])
def test_a_reach_is_straight_with_a_bell_shaped_speed(movements, body, pose, side):
    random = np.random.default_rng(3)
    for target in random.uniform((0.22, 1.1, 0.0), (0.35, 1.55, 0.35), (4, 3)):
        target[2] *= 1 if side == "right" else -1
        series = reach(movements.body, pose, target, side, 1.5)
        hand = path_of(body, movements.body.angles(series), f"3proxph_{side[0]}")
        s = series.time[:, None] / 1.5
        line = hand[0] + (target - hand[0]) * (10 * s**3 - 15 * s**4 + 6 * s**5)
        np.testing.assert_allclose(hand, line, atol=2e-3)
        assert np.abs(np.diff(series.values, 2, axis=0)).max() < 0.005


def test_a_point_out_of_reach_is_refused(movements):
    with pytest.raises(MyostageError, match="beyond the arm's length"):
        reach(movements.body, {}, (1.5, 1.2, 0.2), "right", 1.0)


def test_a_mirrored_pose_puts_each_segment_at_its_twins_image(body):
    parts, mirror = parts_of(body), Mirror(body)
    q = parts.values(None) + np.random.default_rng(2).uniform(0, 0.4, (5, len(parts.names)))
    for name in ("distph3", "distal_thumb", "toes"):
        image = path_of(body, q, f"{name}_r") * [1, 1, -1]
        np.testing.assert_allclose(path_of(body, mirror.flipped(q), f"{name}_l"), image, atol=0.004)
    copied, index = mirror.onto("left", q), parts.skeleton.index
    for name, source in (("pro_sup_l", "pro_sup_r"), ("pro_sup_r",) * 2, ("neck_rotation",) * 2):
        np.testing.assert_array_equal(copied[:, index[name]], q[:, index[source]])


def test_another_model_gets_the_movements_that_it_has_joints_for(data):
    model = myostage.load_model(data / "models" / "gait2392_v20303.osim")
    movements = Movements(model)
    assert {entry.region for entry in movements.entries()} == {"Leg", "Whole body", "Pause"}
    heel = path_of(model, angles(movements, "knee_flexion", side="left"), "calcn_l")
    assert heel[-1, 0] < heel[0, 0] - 0.3
    with pytest.raises(MyostageError, match="no joints for Point"):
        angles(movements, "point")


def test_the_nearer_triangle_is_drawn_and_covers_its_area():
    points = np.array([(0, 0, 0), (80, 0, 0), (0, 60, 0), (0, 0, 1), (40, 0, 1), (0, 30, 1)]) + 5.3
    colours = np.repeat(np.eye(3)[:2], 3, axis=0)
    for faces in ([[0, 1, 2], [3, 4, 5]], [[5, 4, 3], [0, 1, 2]]):
        image, _ = rasterise(points, colours, np.array(faces), (100, 70))
        assert image.sum(axis=(0, 1)) == pytest.approx([1800, 600, 0], abs=20)


def test_each_movement_has_a_picture_unlike_the_others(movements):
    album = Album(movements)
    small = np.array([likeness(album.picture(entry.name)) for entry in movements.entries()])
    apart = np.sqrt(((small[:, None] - small) ** 2).mean(axis=(2, 3, 4)))
    assert apart[~np.eye(len(small), dtype=bool)].min() > 8
    assert (small.min(axis=3) < 240).mean(axis=(1, 2)).min() > 0.07
    right, left = (Image.open(io.BytesIO(album.picture("point", s))) for s in ("right", "left"))
    np.testing.assert_array_equal(np.asarray(right)[:, ::-1], left)


def test_a_user_adds_movements_from_poses_and_from_a_recording(movements, body, tmp_path):
    own = Movements(body, tmp_path)
    own.add_poses("Nod twice", [{}, {"neck_flexion": 0.6}, {}], 0.5)
    recording = compile_sequence(Sequence((Step("knee_flexion"), Step("point"))), movements).motion
    own.add_recording("Kick", recording, 1.0, 2.0)
    later = Movements(body, tmp_path)
    assert (later.entry("nod twice").title, later.milliseconds("nod twice")) == ("Nod twice", 1000)
    kick = later.movement("kick").series
    assert kick.names == ["knee_angle_r"]
    assert np.degrees(kick.values[[0, -1], 0]) == pytest.approx([45, 90], abs=0.5)
    assert likeness(Album(later).picture("kick")).min() < 150
    for title in ("Kick", "Point", "../up", "pause", "=1+1", "  "):
        with pytest.raises(MyostageError, match=r"already|cannot name"):
            own.add(title, kick)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_users_file_takes_the_place_of_a_built_in_movement(body, tmp_path):
    ramp(tmp_path / "ElbowFlexion.msm", Elbow_FE=(0, 33))
    found = Movements(body, tmp_path).movement("elbow_flexion").series
    assert np.degrees(found["Elbow_FE"][-1]) == pytest.approx(33)
