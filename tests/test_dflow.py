import numpy as np
import pytest

from myostage import MyostageError
from myostage.analysis.open_motion import open_motion
from myostage.formats.hbm import ACTION_LINES, BONES

from helpers.bvh import origins
from helpers.dflow import REST, write_pair, write_table


def colour(motion, muscle):
    return np.mean([motion.activations[line] for line in motion.lines[muscle]], axis=0)


def edit(path, change):
    path.write_text("\n".join(change(path.read_text().splitlines())) + "\n")


def test_the_lines_and_bones_are_in_the_published_order():
    assert (len(set(ACTION_LINES)), len(BONES)) == (300, 22)
    places = {16: "R_Pectineus", 17: "R_Gracilis", 43: "L_GluteusMedius1", 290: "L_ErectorSpinae"}
    places |= {86: "R_DeltoidScapular1", 188: "L_DeltoidScapular1"}
    assert {k: ACTION_LINES[k] for k in places} == places


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize(
    ("place", "muscles"), [(0, {"glmed1_r"}), (132, {"BIClong_r"}), (299, {"rect_abd_r"})]
)
def test_a_line_colours_its_muscle_alone_at_its_time(tmp_path, body, place, muscles, numbered):
    pair = write_pair(tmp_path, ACTION_LINES[place], at=1.2)
    if numbered:
        labels = ["TimeStamp", "FrameNumber", *(f"ActionLine{k + 1}" for k in range(300))]
        edit(pair[1], lambda lines: ["\t".join(labels), *lines[1:]])
    motion = open_motion(pair[::-1], body)
    assert motion.activations.names == list(ACTION_LINES)
    assert {m for m in motion.lines if colour(motion, m).max() > 2 * REST} == muscles
    active = motion.time[colour(motion, *muscles) > (1 + REST) / 2]
    assert active[[0, -1]] == pytest.approx([0.9, 1.5], abs=0.011)


@pytest.mark.parametrize(
    ("bone", "axis", "ends", "direction"),
    [
        ("rfemur", "X", ("femur_r", "tibia_r"), (np.sin(0.8), -np.cos(0.8), 0)),
        ("rhumerus", "Z", ("humerus_r", "ulna_r"), (0, -np.cos(0.8), np.sin(0.8))),
        ("lhumerus", "X", ("humerus_l", "ulna_l"), (np.sin(0.8), -np.cos(0.8), 0)),
    ],
)
def test_a_bone_moves_at_its_time(tmp_path, body, bone, axis, ends, direction):
    motion = open_motion(write_pair(tmp_path, bone=bone, axis=axis, at=0.7), body)
    span = np.diff(origins(motion, ends), axis=0)[0]
    span /= np.linalg.norm(span, axis=1, keepdims=True)
    assert span[70] == pytest.approx(direction, abs=0.05)
    assert span[[20, 120]] == pytest.approx(np.array([[0, -1, 0]] * 2), abs=0.05)
    assert np.ptp(origins(motion, ["talus_l"]), axis=1).max() < 1e-3


def test_lines_without_a_muscle_stay_and_muscles_without_a_line_have_none(tmp_path, body):
    motion = open_motion(write_pair(tmp_path), body)
    drawn = {line for lines in motion.lines.values() for line in lines}
    spare = {line[2:] for line in ACTION_LINES if line not in drawn}
    assert spare == {"Pectineus", "QuadratusFemoris", "Gemelli", "PeroneusTertius"}
    assert "FCR_r" not in motion.lines
    assert motion.lines["BRD_l"] == [f"L_Brachioradialis{k}" for k in (1, 2, 3)]
    assert motion.forces is None


def test_each_file_plays_alone(tmp_path, body):
    moving, active = (open_motion([path], body) for path in write_pair(tmp_path))
    assert any("rest on estimated ground forces" in note for note in moving.notes)
    assert np.isfinite(moving.activations["DELT1_r"]).all()
    assert np.diff(active.time) == pytest.approx(0.04, abs=1e-4)
    assert not np.ptp(active.angles, axis=0).any()
    assert colour(active, "glmed1_r").max() == pytest.approx(1)


def test_degrees_comments_and_bunched_stamps_change_nothing(tmp_path, body):
    expected = open_motion(write_pair(tmp_path), body)
    pair = write_pair(tmp_path, angle=np.degrees(0.8))

    def bunch(lines):
        lines[9] = lines[10].split()[0] + "\t" + lines[9].partition("\t")[2]
        lines[0] = lines[0].replace("TimeStamp", "Time Stamp")
        return ["% " + lines[0], *lines[1:30], "#", "# EVENT A - COUNT 1", *lines[30:]]

    edit(pair[0], bunch)
    motion = open_motion(pair, body)
    assert motion.angles == pytest.approx(expected.angles, abs=1e-3)
    assert motion.time == pytest.approx(expected.time, abs=1e-3)


def test_columns_may_come_in_any_order_and_the_root_carries_the_body(tmp_path, body):
    time = np.arange(11) / 100
    labels = [f"pelvis.{kind}{axis}" for kind in ("Pos", "Rot") for axis in "XYZ"]
    path = write_table(tmp_path / "a.txt", labels, time, np.outer(time, [1, 0, -3, 0, 0, 0]))
    edit(path, lambda lines: ["\t".join(line.split()[::-1]) for line in lines])
    pelvis = origins(open_motion([path], body), ["pelvis"])[0]
    assert pelvis[-1] - pelvis[0] == pytest.approx([0.3, 0, 0.1], abs=1e-4)


def test_a_pause_in_the_activity_is_no_data(tmp_path, body):
    pair = write_pair(tmp_path)
    edit(pair[1], lambda lines: lines[:20] + lines[40:])
    soleus = colour(open_motion(pair, body), "soleus_r")
    assert np.isnan(soleus[50:120]).all()
    assert soleus[[10, 180]] == pytest.approx(REST)


def test_newtons_are_kept_as_forces(tmp_path, body):
    time = np.arange(10) / 25
    path = write_table(tmp_path / "n.txt", ["L_Soleus"], time, 1000 * time[:, None])
    motion = open_motion([path], body)
    assert motion.forces["L_Soleus"] == pytest.approx(1000 * time)
    assert motion.lines == {"soleus_l": ["L_Soleus"]}
    assert colour(motion, "soleus_l") == pytest.approx(time / time[-1])


def test_bad_files_are_refused_with_the_cause(tmp_path, body):
    motion, activity = write_pair(tmp_path)
    write_table(activity, ACTION_LINES, 60 + np.arange(9) / 25, np.zeros((9, 300)))
    with pytest.raises(MyostageError, match=r"activity\.txt has no activity from 1234\.57"):
        open_motion([motion, activity], body)
    edit(motion, lambda lines: [*lines[:5], lines[5].replace("0.950000", "oops"), *lines[6:]])
    with pytest.raises(MyostageError, match="line 6: column 4 holds 'oops'"):
        open_motion([motion], body)
    edit(motion, lambda lines: [lines[0], "#N/A\t" + lines[1].partition("\t")[2], *lines[6:]])
    with pytest.raises(MyostageError, match="line 2: the row has no time stamp"):
        open_motion([motion], body)
    write_table(motion, ["RSHO.PosX"], np.arange(3.0), np.zeros((3, 1)))
    with pytest.raises(MyostageError, match="RSHO have no PosZ"):
        open_motion([motion], body)
