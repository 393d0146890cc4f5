"""Force plates in C3D files, against closed forms, ezc3d and physics."""

import ezc3d
import numpy as np
import pytest

from helpers import c3d
from helpers.c3d import CENTRE, TIME, load_unturned, plate, step, walker, write_plate

FP = "FORCE_PLATFORM:"


@pytest.fixture
def read(tmp_path):
    return lambda *a, **k: load_unturned(write_plate(tmp_path / "walk.c3d", *a, **k))


def assert_gives(trial, load=None, newtons=1e-3):
    (record,), (force, point, torque) = trial.loads, load or step()
    np.testing.assert_allclose(record.force, force, atol=newtons)
    moment = np.cross(record.point - CENTRE, record.force) + record.torque
    np.testing.assert_allclose(moment, np.cross(point - CENTRE, force) + torque, atol=newtons)
    loaded = force[:, 2] > 200
    np.testing.assert_allclose(record.point[loaded], point[loaded], atol=newtons / 100)
    assert np.linalg.norm(record.point - CENTRE, axis=1).max() < 0.2


def noted(trial, words):
    return any(words in note for note in trial.notes)


def standing(newtons):
    _, point, torque = step()
    sway = 0.01 * np.sin(TIME)[:, None] * [1, 1, 0]
    return np.tile([0.0, 0.0, newtons], (len(TIME), 1)), point[0] + sway, 0 * torque


@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_each_type_gives_the_load_that_was_applied(read, tmp_path, kind):
    trial = read(*plate(kind), first=31)
    assert_gives(trial)
    (record,) = trial.loads
    assert (record.body, trial.notes, trial.emg) == (None, [], None)
    np.testing.assert_allclose(record.time, 0.3 + TIME)
    np.testing.assert_allclose(record.corners, c3d.CORNERS, atol=1e-6)
    (theirs,) = ezc3d.c3d(str(tmp_path / "walk.c3d"), True)["data"]["platform"]
    np.testing.assert_allclose(record.force, theirs["force"].T, atol=1e-3)
    centres = theirs["center_of_pressure"].T / 1000
    np.testing.assert_allclose(record.point[800:1200], centres[800:1200], atol=1e-5)


@pytest.mark.parametrize("kind", [2, 3, 4])
def test_an_origin_stored_the_other_way_round_gives_the_same(read, kind):
    channels, given = plate(kind)
    given[FP + "ORIGIN"] *= [1, 1, -1] if kind == 3 else -1
    assert_gives(read(channels, given))


def test_a_sensor_at_a_corner_is_placed_by_the_centre_of_pressure(read):
    channels, given = plate(2, sensor=np.array([0.2, 0.3, 0.0]))
    assert_gives(trial := read(channels, given))
    assert not trial.notes
    assert_gives(trial := read(channels, given | {FP + "ORIGIN": -given[FP + "ORIGIN"]}))
    assert noted(trial, "ORIGIN of plate 1 was reversed")


@pytest.mark.parametrize("stated", ["Nm", "N.mm", ""])
@pytest.mark.parametrize("stored", [1.0, 0.001])
def test_moments_are_read_in_either_unit_whatever_is_stated(read, stored, stated):
    channels, given = plate(2)
    channels[:, 3:] *= stored
    trial = read(channels, given | {"ANALOG:UNITS": ["N"] * 3 + [stated] * 3})
    assert_gives(trial)
    assert noted(trial, "Going by their size") == ((stated == "Nm") != (stored < 1))


@pytest.mark.parametrize(("offset", "scale"), [(2048, 0.1), (-300, 0.1), (32768, 0.1), (-7, -1.0)])
def test_offsets_and_scales_turn_counts_into_newtons(read, offset, scale):
    channels, given = plate(2)
    scales = np.array([-0.02, 0.02, -0.1, 20, -20, 2])
    given |= {"ANALOG:SCALE": scales, "ANALOG:GEN_SCALE": 0.5, "ANALOG:OFFSET": [offset] * 6}
    trial = read(channels / (0.5 * scales) + offset, given, scale=scale)
    assert_gives(trial, newtons=0.05)
    assert not trial.notes


def test_kistlers_polynomial_moves_the_centre_of_pressure_as_in_ezc3d(read, tmp_path):
    channels, given = plate(3)
    terms = [2e-15, -1e-10, 1e-6, -3e-11, 9e-7, -1e-2, 1e-15, -2e-11, 4e-7, 1e-10, -2e-6, 2e-2]
    (record,) = read(channels, given | {FP + "FPCOPPOLY": np.reshape(terms, (1, 2, 6))}).loads
    (theirs,) = ezc3d.c3d(str(tmp_path / "walk.c3d"), True)["data"]["platform"]
    rows = slice(750, 1250)
    assert np.abs(record.point - step()[1])[rows].max() > 0.002
    centres = theirs["center_of_pressure"].T / 1000
    np.testing.assert_allclose(record.point[rows], centres[rows], atol=1e-6)


def test_the_force_on_the_plate_is_reversed(read):
    channels, given = plate(2)
    assert_gives(trial := read(-channels, given))
    assert noted(trial, "reversed")


@pytest.mark.parametrize("zero", [[0, 0], [1, 10], [90, 110]])
@pytest.mark.parametrize("newtons", [6, -40, 300])
def test_a_baseline_is_measured_only_while_the_plate_is_unloaded(read, newtons, zero):
    channels, given = plate(2)
    offset = newtons * np.array([0.2, -0.1, 1, 50, -80, 10])
    assert_gives(trial := read(channels + offset, given | {FP + "ZERO": zero}))
    assert noted(trial, "subtracted")
    assert noted(trial, "while it is loaded") == (zero[0] == 90)


@pytest.mark.parametrize("newtons", [30.0, 700.0])
def test_a_resting_foot_is_not_taken_for_a_baseline(read, newtons):
    channels, given = plate(2, standing(newtons))
    assert_gives(read(channels, given | {FP + "ZERO": [1, 10]}, walker(0)), standing(newtons))


def test_a_treadmill_that_is_never_unloaded_keeps_its_force(read):
    markers = {name: x + 100 * np.sin(9 * TIME[::10, None]) for name, x in walker(0).items()}
    assert_gives(read(*plate(2, standing(600.0)), markers), standing(600.0))


def test_a_belts_baseline_is_measured_under_a_swinging_foot(read):
    channels, given = plate(2)
    markers = {name: x + 100 * np.sin(9 * TIME[::10, None]) for name, x in walker(0).items()}
    assert_gives(read(channels - [0, 0, 40, 900, 0, 0], given, markers))


def test_a_static_trial_of_one_frame_keeps_its_weight(read):
    channels, given = plate(2, standing(700.0))
    trial = read(channels[:10], given, {name: x[:1] for name, x in walker(0).items()})
    assert_gives(trial, [each[:10] for each in standing(700.0)])


def test_a_dead_channel_for_mz_gives_no_free_torque(read):
    channels, given = plate(2)
    channels[:, 5] = 0
    force, point, torque = step()
    assert_gives(trial := read(channels, given), (force, point, 0 * torque), newtons=0.005)
    assert noted(trial, "Mz channel")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({FP + "TYPE": [6]}, "type 6"),
        ({FP + "CORNERS": np.zeros((1, 4, 3))}, "corners"),
        ({FP + "CORNERS": 1000 * c3d.CORNERS[None, [0, 2, 1, 3]]}, "corners"),
        ({FP + "ORIGIN": None}, "ORIGIN"),
        ({FP + "CHANNEL": [[1, 2, 3, 4, 5, 9]]}, "6 analog channels"),
        ({FP + "CAL_MATRIX": np.zeros((1, 6, 6))}, "calibration matrix"),
        ({"ANALOG:SCALE": [1.0, 1, 1, 30, 30, 1]}, "centre of pressure falls off"),
    ],
)
def test_a_broken_plate_is_left_out_by_name_and_the_markers_stay(read, change, reason):
    channels, given = plate(4)
    trial = read(channels, given | change)
    assert (trial.loads, trial.markers.names) == ([], list(walker()))
    assert noted(trial, "Plate 1 of walk.c3d is left out")
    assert noted(trial, reason)


@pytest.mark.parametrize(
    ("name", "up", "trodden"),
    [("bts", 1, 3), ("qualisys", 2, 2), ("rehazenter_walk", 2, 2), ("vicon_walk", 2, 2)],
)
def test_real_plates_push_upwards_from_under_a_foot(data, name, up, trodden):
    trial = load_unturned(data / "c3d" / f"{name}.c3d")
    loaded = [record for record in trial.loads if np.abs(record.force).max() > 300]
    assert len(loaded) == trodden
    for record in loaded:
        force, point, torque = record.at(trial.time, 0.01).transpose(1, 0, 2)
        rows = np.linalg.norm(force, axis=1) > 300
        assert (force[rows, up] > 0.9 * np.linalg.norm(force[rows], axis=1)).all()
        distances = np.linalg.norm(trial.markers.values[rows] - point[rows, None], axis=2)
        assert np.nanmin(distances, axis=1).max() < 0.15
        assert np.percentile(np.linalg.norm(torque[rows], axis=1), 75) < 10
        low, high = record.corners.min(axis=0) - 0.16, record.corners.max(axis=0) + 0.16
        assert ((low < record.point) & (record.point < high)).all()


@pytest.mark.parametrize("name", ["bts", "qualisys", "rehazenter_walk"])
def test_real_plates_agree_with_ezc3d(data, name):
    path = data / "c3d" / f"{name}.c3d"
    platforms = ezc3d.c3d(str(path), True)["data"]["platform"]
    for ours, theirs in zip(load_unturned(path).loads, platforms, strict=True):
        np.testing.assert_allclose(ours.force, theirs["force"].T, atol=1e-6)
        moment = np.cross(ours.point - ours.corners.mean(axis=0), ours.force) + ours.torque
        np.testing.assert_allclose(moment, theirs["moment"].T / 1000, atol=1e-6)
