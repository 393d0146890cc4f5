"""Estimated ground forces against other labs' plates. Run with -s to see the figures."""

import numpy as np
import pytest

import myostage
from myostage.analysis.pipeline import analyze
from myostage.bench.versus_opensim import load_folder

from helpers.ground import errors
from helpers.trials import rms

BOUNDS = np.array([0.035, 0.06, 0.03, 0.03])  # fore-aft, vertical, sideways; centre of pressure
JOINTS = ("hip_flexion", "knee_angle", "ankle_angle")


def compare(label, found, truth, rows):
    """The worse foot's errors, and the worse leg's in each moment, as a share of its peak."""
    forces = errors(found, truth, 9.80665 * truth.summary["mass_kg"], rows)
    time, moments = truth.moments.time, np.zeros((2, len(JOINTS)))
    for (f, k), _ in np.ndenumerate(moments):
        name = f"{JOINTS[k]}_{'rl'[f]}"
        ours = np.interp(time + found.summary["delay_s"], time, found.moments[name])[rows]
        moments[f, k] = (
            rms(ours - truth.moments[name][rows]) / np.abs(truth.moments[name][rows]).max()
        )
    x, y, z, point = 100 * forces
    shares = ", ".join(f"{share:.0%}" for share in moments.max(axis=0))
    print(
        f"\n{label}: {y:.1f}% up, {x:.1f}% along, {z:.1f}% across, {point:.1f} cm; {shares}", end=""
    )
    return forces, moments


@pytest.mark.parametrize(("name", "start", "end"), [("walk", 0.45, 1.8), ("treadmill", 0.5, 2.5)])
def test_estimates_match_the_plates_offline_and_live(data, name, start, end):
    model, trial = load_folder(data / "trials" / name)
    offline = analyze(model, trial, plates=False)
    ground = {"floor": analyze(model, trial).summary["floor_m"]}
    ground["belt_speed"] = offline.summary["belt_speed_m_s"] or 0
    live = {
        "live": analyze(model, trial, plates=False, causal=True),
        "live, told": analyze(model, trial, plates=False, causal=True, **ground),
    }
    for force_cutoff in (0, 6):
        truth = analyze(model, trial, force_cutoff=force_cutoff)
        time, label = truth.angles.time, f"{name}, plates at {force_cutoff} Hz"
        rows = (time > start - 1e-6) & (time < end + 1e-6)
        forces, moments = compare(label, offline, truth, rows)
        assert (forces < BOUNDS).all()
        assert (moments < 0.25).all()
        for how, found in live.items():
            settled = found.quality["finding_ground"] + found.quality["filter_edge"] == 0
            assert settled[time >= time[0] + 1].all()
            within = rows & settled & (time < time[-1] - found.summary["delay_s"])
            assert (compare(f"{label}, {how}", found, truth, within)[0] < 1.5 * BOUNDS).all()


@pytest.mark.parametrize(
    ("name", "vertical"),
    [("rehazenter_walk", 0.06), ("qualisys", 0.06), ("bts", 0.09), ("vicon_walk", 0.14)],
)
def test_other_labs_walks_on_the_built_in_body(data, body, name, vertical):
    """The last has no markers above the pelvis, and its bound shows what that costs."""
    trial, static = myostage.load_trial(data / "c3d" / f"{name}.c3d"), None
    if name == "rehazenter_walk":
        static = myostage.load_trial(data / "c3d" / "rehazenter_static.c3d")
    truth, found = (myostage.analyze(body, trial, static=static, plates=p) for p in (True, False))
    flags = ("estimated_r", "estimated_l", "unsupported", "unsolved", "incomplete", "filter_edge")
    rows = sum(truth.quality[flag] for flag in flags) == 0
    assert rows.sum() > 0.5 * trial.rate
    assert (compare(name, found, truth, rows)[0] < [0.04, vertical, 0.03, 0.05]).all()
    assert not found.quality["unsupported"][rows].any()


def test_the_walks_missed_steps_are_filled(data):
    model, trial = load_folder(data / "trials" / "walk")
    result = analyze(model, trial, fill_steps=True)
    time, estimated = result.quality.time, result.quality["estimated_l"] > 0
    assert estimated[(time < 0.4) | (time > 2.0)].all()
    assert not estimated[(time > 0.5) & (time < 1.9)].any()
    assert not (result.quality["estimated_r"] + result.quality["unsupported"]).any()
    assert result.summary["passed"]


def test_keypoints_give_muscle_forces_that_say_what_they_rest_on(data):
    model = myostage.load_model(data / "markerless" / "Pose2Sim_model.osim")
    result = analyze(model, myostage.load_trial(data / "markerless" / "Pose2Sim_markers.trc"))
    total = result.ground_forces["ground_force_r_vy"] + result.ground_forces["ground_force_l_vy"]
    assert total.mean() == pytest.approx(9.81 * model.mass, rel=0.05)
    assert np.isfinite(result.forces.values).all()
    assert any("rest on estimated ground forces" in note for note in result.summary["notes"])
    assert any("noisy" in note for note in result.summary["notes"])


@pytest.mark.parametrize("name", ["gait10dof_v30000", "gait2d_degroote"])
def test_planar_models_walk_on_the_treadmill(data, name):
    folder = data / "trials" / "treadmill"
    model = myostage.load_model(data / "models" / f"{name}.osim")
    found = analyze(model, myostage.load_trial(folder / "opensim" / "ik.mot"))
    truth = analyze(*load_folder(folder))
    for name in ("ground_force_r_vy", "ground_force_l_vy"):
        ours, theirs = (r.ground_forces[name] / 9.81 / r.summary["mass_kg"] for r in (found, truth))
        assert rms((ours - theirs)[10:-10]) < 0.09
    assert not found.summary["frames_unsupported"]
