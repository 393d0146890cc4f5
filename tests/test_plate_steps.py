"""Steps on plates, and those that miss, straddle or share them."""

from dataclasses import replace

import numpy as np
import pytest

from myostage.analysis.pipeline import analyze

from helpers.ground import G, Gait, as_markers, errors, figure, moved, on_plates, simulated

WEIGHT = 70 * G
# The right ankle is at x = 1.55 m for 0.99-1.67 s, and the left at 2.21 m for 1.54-2.22 s.
RIGHT, LEFT = (1.3, 1.9), (1.9, 2.6)


@pytest.fixture(scope="module")
def sticks(tmp_path_factory):
    return figure(tmp_path_factory.mktemp("sticks"), limbs=1e-3)


@pytest.fixture(scope="module")
def walk(sticks):
    return as_markers(sticks, Gait(seconds=3).trial())


@pytest.fixture(scope="module")
def truth(sticks, walk):
    return analyze(sticks, walk)


def during(result, flag, start, end):
    return result.quality[flag][round(100 * start) : round(100 * end)] > 0


def assert_close_and_smooth(found, truth):
    assert (errors(found, truth, WEIGHT) < [0.03, 0.03, 0.01, 0.02]).all()
    assert not found.quality["unsupported"].any()
    for name in ("ground_force_r_vy", "ground_force_l_vy"):
        jolt, usual = (np.abs(np.diff(each.ground_forces[name])).max() for each in (found, truth))
        assert jolt < 1.5 * usual


@pytest.mark.parametrize("corners", [True, False])
@pytest.mark.parametrize(
    "spans", [[RIGHT, LEFT], [RIGHT, (1.9, 2.27), (2.27, 2.6)]], ids=["one each", "across two"]
)
def test_clean_steps_keep_their_forces_and_missed_ones_are_filled(
    sticks, walk, truth, spans, corners
):
    found = analyze(sticks, on_plates(walk, *spans, corners=corners))
    assert_close_and_smooth(found, truth)
    for side, rows in (("r", slice(95, 175)), ("l", slice(150, 230))):
        name = f"ground_force_{side}_vy"
        np.testing.assert_allclose(
            found.ground_forces[name][rows], truth.ground_forces[name][rows], atol=3
        )
        assert not found.quality[f"estimated_{side}"][rows].any()
    assert during(found, "estimated_l", 0.45, 1.1).all()
    assert during(found, "estimated_r", 2.1, 2.75).all()
    assert found.summary["ground_forces"] == "partly estimated"
    assert found.summary["residual_force_share"] < 0.005
    assert found.summary["passed"]


@pytest.mark.parametrize("corners", [True, False])
def test_a_step_over_an_edge_is_estimated_from_end_to_end(sticks, walk, truth, corners):
    found = analyze(sticks, on_plates(walk, RIGHT, (1.9, 2.28), corners=corners))
    assert_close_and_smooth(found, truth)
    assert during(found, "estimated_l", 1.55, 2.2).all()
    assert not during(found, "estimated_r", 1.0, 1.7).any()
    assert any("left foot is only partly on a plate" in note for note in found.summary["notes"])


def test_corners_show_an_overhang_that_costs_too_little_force_to_notice(sticks, walk):
    trial = on_plates(walk, RIGHT, LEFT)
    right, left = trial.loads
    narrow = replace(left, force=0.9 * left.force, corners=left.corners + np.array([0, 0, 0.25]))
    for corners in (narrow.corners, None):
        found = analyze(sticks, replace(trial, loads=[right, replace(narrow, corners=corners)]))
        assert during(found, "estimated_l", 1.6, 2.2).all() == (corners is not None)


@pytest.mark.parametrize("corners", [True, False])
def test_one_long_plate_is_split_only_while_both_feet_are_on_it(sticks, walk, truth, corners):
    trial = on_plates(walk, (-5, 20), corners=corners)
    found = analyze(sticks, trial)
    assert_close_and_smooth(found, truth)
    assert during(found, "estimated_r", 1.55, 1.66).all()
    assert not during(found, "estimated_r", 1.2, 1.45).any()
    totals = [
        r.ground_forces["ground_force_r_vx"] + r.ground_forces["ground_force_l_vx"]
        for r in (found, truth)
    ]
    np.testing.assert_allclose(totals[0][20:-20], totals[1][20:-20], atol=1)
    assert during(analyze(sticks, trial, fill_steps=False), "unsupported", 1.57, 1.66).all()


@pytest.mark.parametrize("corners", [True, False])
def test_a_squat_on_one_plate_is_shared_between_the_feet(tmp_path, corners):
    person, squat = figure(tmp_path), simulated(lambda t: 0.5 - 0.3 * np.cos(4 * t), seconds=1.5)
    trial = on_plates(squat, (-1, 1), corners=corners)
    found = analyze(person, trial)
    assert errors(found, analyze(person, squat), WEIGHT)[1] < 0.005
    assert found.summary["ground_forces"] == "partly estimated"
    assert found.summary["passed"]
    assert analyze(person, trial, causal=True).quality["unsupported"][30:].all()


def test_named_loads_are_filled_only_when_asked(sticks, walk, truth):
    plates = on_plates(walk, RIGHT, LEFT).loads
    named = replace(
        walk, loads=[replace(p, body=f"foot_{s}") for p, s in zip(plates, "rl", strict=True)]
    )
    plain = analyze(sticks, named)
    assert plain.summary["ground_forces"] == "measured"
    assert during(plain, "unsupported", 0.2, 1.0).all()
    assert any("--fill-steps" in note for note in plain.summary["notes"])
    assert_close_and_smooth(analyze(sticks, named, fill_steps=True), truth)


def test_what_an_unloaded_plate_reads_is_ignored(sticks, walk):
    trial, random = on_plates(walk, RIGHT, LEFT), np.random.default_rng(0)
    noisy = []
    for plate, nonsense in zip(trial.loads, (np.nan, 1e4), strict=True):
        idle = plate.force[:, 1:2] == 0
        force = plate.force + idle * random.normal(3, 2, plate.force.shape)
        noisy.append(replace(plate, force=force, point=np.where(idle, nonsense, plate.point)))
    found, expected = analyze(sticks, replace(trial, loads=noisy)), analyze(sticks, trial)
    np.testing.assert_allclose(found.moments.values, expected.moments.values, atol=1e-6)


def test_live_an_idle_plates_offset_does_not_pull_on_a_foot(sticks, walk):
    trial = on_plates(walk, RIGHT, LEFT)
    plate = trial.loads[0]
    far = replace(plate, force=0 * plate.force + [0, 8, 0], point=0 * plate.point + [1, 0, 2])
    found, expected = (
        analyze(sticks, replace(trial, loads=[*trial.loads, *more]), causal=True)
        for more in ([far], [])
    )
    np.testing.assert_allclose(found.moments.values, expected.moments.values, atol=1e-9)


@pytest.mark.parametrize(("force_cutoff", "bound"), [(None, 0.04), (0, 0.08)])
def test_a_runner_hits_one_plate_and_the_other_steps_are_filled(sticks, force_cutoff, bound):
    """Estimates have the motion's band, so they are further from unfiltered forces."""
    run = Gait(speed=3.0, period=0.7, duty=0.33, seconds=2).trial()
    found = analyze(sticks, on_plates(run, (1.8, 2.7)), force_cutoff=force_cutoff)
    assert errors(found, analyze(sticks, run, force_cutoff=force_cutoff), WEIGHT)[1] < bound
    assert not during(found, "estimated_r", 0.6, 0.9).any()
    assert during(found, "estimated_l", 1.0, 1.2).all()
    assert not found.quality["unsupported"].any()


def test_plates_that_stop_early_are_continued_by_estimates(sticks, walk, truth):
    trial = on_plates(walk, RIGHT, LEFT)
    fields = ("time", "force", "point", "torque")
    short = [replace(p, **{n: getattr(p, n)[:2900] for n in fields}) for p in trial.loads]
    found = analyze(sticks, replace(trial, loads=short))
    assert_close_and_smooth(found, truth)
    assert during(found, "estimated_l", 1.95, 3).all()


def test_filling_does_not_hide_plates_that_are_wrong(sticks, walk):
    trial = on_plates(walk, RIGHT, LEFT, corners=False)
    halved = [replace(plate, force=plate.force / 2) for plate in trial.loads]
    aside = [replace(plate, point=plate.point + np.array([0, 0, 1])) for plate in trial.loads]
    for loads, finding in ((halved, "No step on the plates could be used"), (aside, "m from it")):
        checks = analyze(sticks, replace(trial, loads=loads)).summary["checks"]
        assert any(finding in check["finding"] and not check["passed"] for check in checks)


def test_steps_are_judged_alike_in_any_direction(sticks, walk):
    trial = on_plates(walk, (1.0, 1.9), (1.9, 2.28))
    here, there = analyze(sticks, trial), analyze(sticks, moved(trial, 2.2, (3, 0.4, -1)))
    assert there.summary["flagged_s"] == here.summary["flagged_s"]
    assert there.summary["floor_m"] == pytest.approx(0.4)
    np.testing.assert_allclose(there.moments["knee_l"], here.moments["knee_l"], atol=0.1)
