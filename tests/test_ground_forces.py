"""Ground forces without plates, against MuJoCo's contacts and against Newton's second law."""

from dataclasses import replace

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

import myostage
from myostage import Analyzer, Frame, Load, MyostageError, Series, Trial
from myostage.analysis import zero_lag
from myostage.analysis.pipeline import analyze
from myostage.kernels import pushes
from myostage.kernels.contact import FRICTION
from myostage.signals.trial import LoadRecord

from helpers.ground import ANKLE, BONE, G, Gait, as_markers, errors, figure, moved, simulated

WEIGHT = 70 * G
BOUNDS = np.array([0.035, 0.06, 0.03, 0.03])  # fore-aft, vertical, sideways; centre of pressure
RUN = {"speed": 3.0, "period": 0.7, "duty": 0.33}
GAITS = {
    "walk": {},
    "slow walk": {"speed": 0.4, "period": 1.8, "duty": 0.7},
    "treadmill": {"belts": (1.2, 1.2)},
    "split belts": {"speed": 1.0, "belts": (1.3, 0.7)},
    "run": RUN,
    "treadmill run": RUN | {"belts": (3.0, 3.0)},
}
SITTING = {"up": ANKLE + BONE, "hip_r": 1.571, "hip_l": 1.571, "knee_r": 1.571, "knee_l": 1.571}


@pytest.fixture(scope="module")
def person(tmp_path_factory):
    return figure(tmp_path_factory.mktemp("person"))


@pytest.fixture(scope="module")
def sticks(tmp_path_factory):
    return figure(tmp_path_factory.mktemp("sticks"), limbs=1e-3)


@pytest.fixture(scope="module")
def treadmill(sticks):
    return as_markers(sticks, Gait(belts=(1.2, 1.2), seconds=2.5).trial())


def held(model, pose, seconds=1.5):
    time, names = np.arange(round(100 * seconds)) / 100, model.coordinate_names
    values = np.column_stack([pose.get(name, 0.0) + 0 * time for name in names])
    angles = Series(time, names, values)
    return as_markers(model, Trial(name="held", rate=100.0, angles=angles, angle_unit="radians"))


def force(result, side):
    return np.column_stack([result.ground_forces[f"ground_force_{side}_v{axis}"] for axis in "xyz"])


def test_the_pushes_are_those_of_a_general_solver():
    balance, random = numba.njit(lambda *a: pushes.balance(*a)), np.random.default_rng(0)
    for count in random.integers(0, 70, 200):
        rays = random.normal(1, 2, (count, 6)) * 10 ** random.uniform(-2, 2, (count, 1))
        vectors = random.normal(0, 50, (3, 6))
        balance(rays, count, vectors, np.zeros((6, 6)))
        if count:
            expected = nnls(
                np.vstack([rays.T, np.eye(count)]), np.append(vectors[0], np.zeros(count))
            )
            np.testing.assert_allclose(np.maximum(rays @ vectors[1], 0), expected[0], atol=1e-6)


@pytest.mark.parametrize(
    ("bend", "lean", "split"),
    [(0, 0, 0.002), (0.35, 0, 0.005), (0, 0.04, 0.1)],
    ids=["standing", "squatting", "swaying"],
)
def test_the_forces_are_mujocos(person, bend, lean, split):
    """Stiff legs share a sway in a way of their own, so there only the total is held closely."""
    trial = simulated(lambda t: 0.2 + bend * (1 - np.cos(4 * t)), lambda t: lean * np.sin(2 * t), 2)
    truth = analyze(person, trial)
    for causal in (False, True):
        found = analyze(person, trial, plates=False, causal=causal)
        assert (errors(found, truth, WEIGHT) < [0.01, split, 0.04, 0.02]).all()
        assert found.summary["floor_m"] == pytest.approx(0, abs=0.005)
        assert found.summary["belt_speed_m_s"] is None
        assert found.summary["passed"]
    found = analyze(person, trial, plates=False)
    totals = [(force(each, "r") + force(each, "l"))[20:-20] for each in (found, truth)]
    np.testing.assert_allclose(*totals, atol=0.01 * WEIGHT)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("name", GAITS)
def test_a_gait_gets_the_forces_that_made_it(sticks, name, causal):
    gait = Gait(**GAITS[name])
    trial = as_markers(sticks, gait.trial())
    found = analyze(sticks, replace(trial, loads=[]), causal=causal)
    assert (errors(found, analyze(sticks, trial), WEIGHT) < BOUNDS).all()
    summary = found.summary
    assert summary["passed"]
    assert not summary["frames_unsupported"]
    assert summary["floor_m"] == pytest.approx(0, abs=0.01)
    if any(gait.belts):
        belt = [-np.mean(gait.belts), 0, 0]
        np.testing.assert_allclose(summary["belt_velocity_m_s"], belt, rtol=0.03, atol=0.01)
        assert ("1.30 and 0.70 m/s" in " ".join(summary["notes"])) == (name == "split belts")
    else:
        assert summary["belt_speed_m_s"] is summary["belt_velocity_m_s"] is None


def test_a_foot_in_the_air_has_no_force(sticks):
    gait = Gait(**RUN)
    found = analyze(sticks, gait.trial(), plates=False)
    raised = gait.ankles[1000:-1000:10, :, 1] > ANKLE + 0.05
    assert raised.all(axis=1).any()
    for f, side in enumerate("rl"):
        assert not force(found, side)[raised[:, f]].any()


@pytest.mark.parametrize("size", [0.5, 1.2])
def test_a_child_and_a_giant_are_estimated_as_well(tmp_path, size):
    model, trial = figure(tmp_path, limbs=1e-3, size=size), Gait(size=size).trial()
    found = errors(analyze(model, trial, plates=False), analyze(model, trial), model.mass * G)
    assert (found < BOUNDS * [1, 1, 1, size]).all()


def test_a_planar_model_gets_no_sideways_force(tmp_path):
    model, trial = figure(tmp_path, limbs=1e-3, planar=True), Gait(width=0).trial(planar=True)
    found = analyze(model, trial, plates=False)
    assert (errors(found, analyze(model, trial), WEIGHT)[:3] < [0.035, 0.06, 1e-9]).all()
    assert not found.summary["frames_unsupported"]


@settings(max_examples=8)
@given(st.floats(-3.1, 3.1), st.tuples(*[st.floats(-5, 5)] * 3), st.booleans())
def test_direction_and_floor_height_change_nothing(sticks, treadmill, heading, shift, causal):
    here, there = (
        analyze(sticks, trial, plates=False, causal=causal)
        for trial in (treadmill, moved(treadmill, heading, shift))
    )
    for name in ("hip_r", "hip_roll_l", "knee_l", "ankle_r"):
        np.testing.assert_allclose(there.moments[name], here.moments[name], atol=0.1)
    assert there.summary["floor_m"] == pytest.approx(here.summary["floor_m"] + shift[1], abs=1e-4)
    expected = 1.2 * np.array([-np.cos(heading), 0, np.sin(heading)])
    np.testing.assert_allclose(there.summary["belt_velocity_m_s"], expected, atol=0.02)


@pytest.mark.parametrize("causal", [False, True])
def test_noisy_feet_press_within_friction_and_never_pull(sticks, causal):
    trial = as_markers(sticks, Gait(belts=(1.2, 1.2), rate=50).trial(), noise=0.015)
    found = analyze(sticks, trial, plates=False, causal=causal)
    for side in "rl":
        x, y, z = force(found, side).T
        assert (np.hypot(x, z) <= FRICTION * y + 1e-6).all()
    assert found.summary["belt_speed_m_s"] == pytest.approx(1.2, abs=0.1)
    calmer = analyze(sticks, trial, plates=False, cutoff=3, causal=causal)
    assert errors(calmer, analyze(sticks, trial, cutoff=3), WEIGHT)[1] < 0.15
    assert calmer.summary["frames_unsupported"] == 0


def test_a_belt_that_speeds_up_is_followed(sticks):
    trial = Gait(seconds=12).trial()
    values = trial.angles.values.copy()
    values[:, 0] -= 0.002 * trial.time**2 + 0.5 * trial.time * (trial.time / 12)
    ramp = replace(trial, angles=Series(trial.time, trial.angles.names, values))
    found = errors(analyze(sticks, ramp, plates=False), analyze(sticks, trial), WEIGHT)
    assert found[1] < BOUNDS[1]


def test_estimates_are_labelled_and_no_residual_is_passed(sticks, treadmill):
    result = analyze(sticks, treadmill, plates=False)
    summary, notes = result.summary, " ".join(result.summary["notes"])
    assert summary["ground_forces"] == "estimated"
    assert result.quality["estimated_r"].all()
    assert summary["flagged_s"]["estimated_l"] == [[0.0, 2.5]]
    assert "rest on estimated ground forces" in notes
    assert "Residuals were not checked" in notes
    assert summary["residual_force_share"] is None
    assert not any("residual" in check["name"] for check in summary["checks"])
    measured = analyze(sticks, treadmill).summary
    assert (measured["ground_forces"], measured["floor_m"]) == ("measured", 0)
    assert measured["belt_speed_m_s"] == pytest.approx(1.2, abs=0.02)


def test_a_given_floor_and_belt_are_used_and_doubted_when_they_cannot_be(sticks, treadmill):
    belt = Series(treadmill.time, ["r", "l"], np.full((len(treadmill.time), 2), 1.25))
    summary = analyze(sticks, replace(treadmill, loads=[], belt=belt), floor=-0.02).summary
    assert (summary["floor_m"], summary["belt_speed_m_s"]) == (-0.02, pytest.approx(1.25))
    assert summary["passed"]
    summary = analyze(sticks, treadmill, plates=False, floor=-0.5, belt_speed=4.3).summary
    assert not summary["passed"]
    assert "Check --floor" in " ".join(summary["notes"])
    assert "planted feet move at 1.20 m/s" in " ".join(summary["notes"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"floor": float("nan")}, "floor is nan"),
        ({"floor": "low"}, "floor is 'low'"),
        ({"belt_speed": -1}, "belt speed is -1"),
        ({"causal": True, "fill_steps": True}, "only afterwards"),
    ],
)
def test_impossible_settings_are_refused(sticks, treadmill, options, message):
    with pytest.raises(MyostageError, match=message):
        analyze(sticks, treadmill, **options)


def test_working_in_blocks_changes_nothing(sticks, treadmill, monkeypatch):
    expected = analyze(sticks, treadmill, plates=False).moments.values
    monkeypatch.setattr(zero_lag, "_BLOCK", 37)
    found = analyze(sticks, treadmill, plates=False).moments.values
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize(
    ("pose", "options"),
    [
        (SITTING, {}),
        ({"up": 0.1, "pitch": -1.57}, {}),
        ({"up": 1.3}, {"floor": 0}),
        ({"up": 0.97}, {"seated": True}),
    ],
    ids=["sitting", "lying", "hanging", "not seated after all"],
)
def test_a_body_that_its_feet_do_not_carry_fails(person, pose, options, causal):
    result = analyze(person, held(person, pose, 2.5), causal=causal, **options)
    assert result.quality["unsupported"][120:-20].all()
    assert not result.summary["passed"]


def test_steps_above_the_floor_are_flagged(sticks):
    trial = Gait(seconds=6).trial()
    values = trial.angles.values.copy()
    values[:, 1] += 0.17 * np.clip(trial.time - 4, 0, 1)
    raised = replace(trial, loads=[], angles=Series(trial.time, trial.angles.names, values))
    flagged = analyze(sticks, raised).quality["unsupported"]
    assert flagged[490:-10].all()
    assert not flagged[:390].any()


@pytest.mark.parametrize("causal", [False, True])
def test_a_seat_carries_all_but_the_relaxed_legs(person, causal):
    result = analyze(person, held(person, SITTING), seated=True, causal=causal)
    feet, seat = force(result, "r")[:, 1], result.ground_forces["external_force_trunk_vy"]
    np.testing.assert_allclose(feet, (4 + 0.43 * 7) * G, rtol=1e-6)
    np.testing.assert_allclose(seat + 2 * feet, WEIGHT, rtol=1e-6)
    for name in ("hip_r", "knee_l", "pitch", "up"):
        assert np.abs(result.moments[name]).max() < 1
    assert result.summary["passed"]
    assert any(note.startswith("Seated") for note in result.summary["notes"])


@pytest.mark.parametrize("causal", [False, True])
def test_a_carried_load_stays_and_presses_on_the_feet(person, causal):
    trial = held(person, {"up": 0.97})
    ones = np.ones((len(trial.time), 1))
    bag = LoadRecord(
        "bag", trial.time, "trunk", ones * [0, -100, 0], ones * [0.1, 1, 0], 0 * ones * [1, 1, 1]
    )
    result = analyze(person, replace(trial, loads=[bag]), plates=False, causal=causal)
    np.testing.assert_allclose(force(result, "l")[:, 1], (WEIGHT + 100) / 2, rtol=1e-3)


@pytest.mark.parametrize("frames", [1, 2, 7])
@pytest.mark.parametrize("cutoff", [0, 6])
def test_the_briefest_trials_stand_on_both_feet(person, frames, cutoff):
    result = analyze(person, held(person, {"up": 0.97}, frames / 100), cutoff=cutoff)
    np.testing.assert_allclose(force(result, "r")[:, 1], WEIGHT / 2, rtol=1e-3)


def test_standing_on_one_leg_puts_nothing_on_the_other(person):
    raised = {"hip_l": 0.4, "knee_l": 0.8, "ankle_l": 0.4}
    result = analyze(
        person, held(person, {"up": 0.97, "hip_roll_r": 0.08, "ankle_roll_r": -0.08} | raised)
    )
    assert not force(result, "l").any()
    assert not result.summary["frames_unsupported"]


def test_nothing_is_estimated_for_legs_that_were_not_seen(person):
    trial = held(person, {"up": 0.97})
    trunk = Series(trial.time, trial.markers.names[:4], trial.markers.values[:, :4])
    for causal in (False, True):
        summary = analyze(person, replace(trial, markers=trunk), causal=causal).summary
        assert (summary["ground_forces"], summary["passed"]) == ("none", False)


def test_live_frames_are_flagged_until_the_ground_is_found_unless_it_is_given(sticks, treadmill):
    frames = [replace(frame, loads=()) for frame in treadmill.frames()]
    whole, analyzer = analyze(sticks, treadmill, plates=False, causal=True), Analyzer(sticks, 100)
    instants = [analyzer.step(frame) for frame in frames]
    finding = [now.time for now in instants if "finding_ground" in now.flags]
    assert finding == treadmill.time[: len(finding)].tolist()
    assert 0.5 < finding[-1] < 2
    assert instants[-1].flags == {"estimated_r", "estimated_l"}
    assert instants[-1].ground_forces.names == whole.ground_forces.names
    rows = [now.ground_forces["ground_force_l_vy"] for now in instants]
    np.testing.assert_array_equal(rows, whole.ground_forces["ground_force_l_vy"])
    told = analyze(sticks, treadmill, plates=False, causal=True, floor=0, belt_speed=1.2)
    assert not told.quality["finding_ground"].any()
    assert (errors(told, analyze(sticks, treadmill), WEIGHT, slice(15, 80)) < BOUNDS).all()


def test_plates_that_read_zero_or_drop_out_are_not_taken_for_none(person):
    markers = dict(zip(person.marker_names, person.marker_positions({"up": 0.97}), strict=True))
    idle = [Load(None, (0, 0, 0), (0, 0, 0))]
    for plates, expected in ((True, "unsupported"), (False, "estimated_r")):
        analyzer = myostage.Analyzer(person, 100, plates=plates, floor=0, belt_speed=0)
        for k in range(30):
            now = analyzer.step(Frame(k / 100, markers, loads=idle * (k < 10)))
            assert now.flags - {"filter_edge", "estimated_l"} == {expected}
