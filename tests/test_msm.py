"""MSMS motion files: read, played, analysed and written."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import myostage
from myostage.analysis.export import save_motion
from myostage.analysis.open_motion import open_motion
from myostage.formats.msm import read_msm
from myostage.model.model import parts_of
from myostage.stage.messages import File

from helpers.movements import degrees_between, ramp, segments

FIGURE_3 = {"Sh_ABAD": (0, 0), "Sh_IER": (0, 0), "Sh_FE": (0, 60), "Elbow_FE": (0, 30)}
FIGURE_3 |= {"Wrist_FE": (0, 15), "Wrist_RUD": (0, 0)}


def last(motion, name):
    return np.degrees(motion.angles[-1, parts_of(motion.model).names.index(name)])


@pytest.mark.parametrize("side", ["right", "left"])
def test_the_papers_file_ends_with_the_arm_forward_and_the_elbow_and_wrist_bent(
    body, tmp_path, side
):
    motion = open_motion([ramp(tmp_path / "figure3.msm", 2.0, **FIGURE_3)], body, side=side)
    before, after = (segments(body, motion.angles[k]) for k in (0, -1))
    s, other = side[0], "rl".replace(side[0], "")

    def turn(name):
        return Rotation.from_matrix(after(f"{name}_{s}")[1] @ before(f"{name}_{s}")[1].T)

    def line(pose, start, end):
        return pose(f"{end}_{s}")[0] - pose(f"{start}_{s}")[0]

    # Seen from the side, each segment has swung forward from where it hung.
    for ends, swing in ((("humerus", "ulna"), 60), (("ulna", "lunate"), 90)):
        old, new = (np.arctan2(x, -y) for x, y, _ in (line(p, *ends) for p in (before, after)))
        assert np.degrees(new - old) == pytest.approx(swing, abs=1)
    assert abs(line(after, "humerus", "ulna")[2]) < 0.03
    assert np.degrees((turn("humerus").inv() * turn("ulna")).magnitude()) == pytest.approx(30, 0.01)
    hand = turn("radius").inv().apply(line(after, "lunate", "3proxph"))
    straight = line(before, "lunate", "3proxph")
    assert degrees_between(hand, straight) == pytest.approx(15, abs=1)
    assert (hand - straight)[2] * (1 if s == "r" else -1) < 0  # towards the palm
    np.testing.assert_allclose(after(f"lunate_{other}")[0], before(f"lunate_{other}")[0], atol=1e-9)
    assert motion.activations is not None


def test_walter_reed_names_drive_their_own_sides(body, tmp_path):
    ends = {"Humero_Ulnar_FE": (0, 70), "elbow_flex_r": (0, 20), "wrist_flex_l": (360, 330)}
    motion = open_motion([ramp(tmp_path / "a.msm", 0.2, **ends, pelvis_ty=(1, 1.2))], body)
    found = [last(motion, n) for n in ("elbow_flexion_l", "elbow_flexion_r", "flexion_l")]
    assert found == pytest.approx([70, 20, -30])
    assert np.radians(last(motion, "pelvis_ty")) == pytest.approx(1.2)


@pytest.mark.parametrize(
    "text",
    [
        "Time Elbow_FE\n0 0\n0.5 2\n1 4\n",
        "Time\tElbow_FE\n0.00\t0\n0.01\t0.04\n0.02\t0.08\n1.00\t4\n",
        "time (s);elbow_fe (deg)\r\n0;0\r\n0,5;2,0\r\n1;4\r\n",
        "Time  Elbow_FE \n0 0\n0.5 1.9\n0.5 2\n1 4\n1 4\n",
        "Time\tElbow_FE\n" + "".join(f"{k / 400:.2f}\t{k / 100}\n" for k in range(401)),
    ],
    ids=["key frames", "uneven", "spreadsheet", "repeated times", "rounded times"],
)
def test_a_small_move_is_in_degrees_however_its_rows_are_spaced(tmp_path, text):
    (tmp_path / "a.msm").write_text(text)
    trial = read_msm(tmp_path / "a.msm")
    assert (trial.angle_unit, trial.time[-1]) == ("degrees", 1)
    np.testing.assert_allclose(np.diff(trial.time), 1 / trial.rate)
    np.testing.assert_allclose(trial.angles.values[:, 0], 4 * trial.time, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Time\tElbow_EF\n0\t0\n1\t5\n", "Did you mean Elbow_FE"),
        ("Time\tElbow_FE\n0\t0\n1\t5\n0.5\t3\n", "line 4: the time 0.5 follows 1"),
        ("Time\tElbow_FE\telbow_flexion_r\n0\t0\t0\n", "are the same joint"),
        ("Time\tSh_FE\tshoulder_elv_r\n0\t0\t0\n", "are the same joint"),
        ("Time\tElbow_FE\n0\t0\n1e7\t5\n", "in seconds"),
        ("Time\tElbow_FE\n", "no data"),
        ("0\t0\n1\t5\n", "no header"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(body, tmp_path, text, message):
    (tmp_path / "a.msm").write_text(text)
    with pytest.raises(myostage.MyostageError, match=message):
        open_motion([tmp_path / "a.msm"], body)


def test_what_is_not_used_or_is_out_of_range_is_noted(body, tmp_path):
    path = ramp(tmp_path / "a.msm", 0.1, Elbow_FE=(0, 170), Wrist_EF=(0, 9), TorsoStump_DE=(0, 9))
    notes = " ".join(open_motion([path], body).notes)
    for words in ("limit: Elbow_FE", "Did you mean Wrist_FE", "joint: TorsoStump_DE", "--side"):
        assert words in notes


def test_a_motion_of_any_model_comes_back_from_its_file(leg, clean, tmp_path):
    clean.save(tmp_path / "result")
    motion = open_motion([tmp_path / "result"], leg)
    save_motion(motion, tmp_path / "out.msm")
    back = open_motion([tmp_path / "out.msm"], leg)
    np.testing.assert_allclose(back.angles, motion.angles, atol=2e-6)
    np.testing.assert_allclose(back.time, motion.time, atol=1e-6)


def test_analysis_takes_the_file_and_its_side(body, tmp_path):
    trial = myostage.load_trial(ramp(tmp_path / "a.msm", Elbow_FE=(89, 91)), side="left")
    result = myostage.analyze(body, trial)
    assert np.degrees(result.angles["elbow_flexion_l"][50]) == pytest.approx(90, abs=0.1)
    assert 1.5 < result.moments["elbow_flexion_l"][50] < 4  # a forearm and hand, held level
    assert abs(result.moments["elbow_flexion_r"][50]) < 0.5


def test_dropped_with_its_sequence_file_it_is_labelled(library, tmp_path):
    content = ramp(tmp_path / "a.msm", Elbow_FE=(0, 90)).read_bytes()
    rows = (f"{k / 100} {1 + (k >= 60)} {'PAUSE' if k >= 60 else 'arm up'}\n" for k in range(101))
    labels = ("Time Slide Motion\n" + "".join(rows)).encode()
    [clip] = library.open_dropped([File("a.asf", labels), File("a.msm", content)])
    assert clip.motion.labels == [(0, 0.6, "Arm up"), (0.6, 1, "Pause")]
