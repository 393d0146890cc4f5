"""Other labs' recordings and models, against OpenSim's results. Run with -s to see the figures."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

import myostage
from myostage import MyostageError
from myostage.bench.versus_opensim import load_folder
from myostage.formats.storage import read_storage
from myostage.kernels.layout import OPENSIM_ELLIPSOID, OPENSIM_TORUS

from helpers import old_osim, osim
from helpers.trials import rms

TRIALS = ["walk", "treadmill", "elbow"]
MODELS = [
    *(f"trials/{name}/model" for name in TRIALS),
    *(f"models/{n}" for n in ("gait2d_degroote", "hamner2010", "rajagopal2016_generic", "wrist")),
]


@pytest.mark.parametrize("name", TRIALS)
def test_a_trial_gives_opensims_angles_moments_and_activations(data, name, tmp_path):
    folder = data / "trials" / name
    myostage.analyze(*load_folder(folder), cutoff=6, force_cutoff=0).save(tmp_path)

    def compare(ours, theirs):
        a = read_storage(tmp_path / ours, "a table").series
        b = read_storage(folder / "opensim" / theirs, "a table").series
        names = [n for n in b if not n.startswith("reserve")]
        return {n: (rms(np.interp(b.time, a.time, a[n]) - b[n]), np.abs(b[n]).max()) for n in names}

    angle = max(error for error, _ in compare("angles.mot", "ik.mot").values())
    moments = compare("moments.sto", "id.sto")
    shares = {n: error / max(peak, 5.0) for n, (error, peak) in moments.items()}
    joints = max(share for n, share in shares.items() if not n.startswith("pelvis"))
    activation = rms([error for error, _ in compare("activations.sto", "activation.sto").values()])
    print(f"{name}: {angle:.4f} deg, {joints:.2%} of peak, {activation:.4f} activation,", end=" ")
    print(f"with the residuals {max(shares.values()):.2%}")
    assert angle < 0.25
    assert joints < 0.02  # of the peak, or 0.1 N m
    assert activation < 0.01


def assert_paths_agree(path):
    pair = osim.Pair(path)
    lengths, arms = pair.path_errors(poses=40)
    kinds = [{wrap.kind for wrap in muscle.wraps} for muscle in pair.parts.spec.muscles]
    loose = np.array([bool(each & {OPENSIM_ELLIPSOID, OPENSIM_TORUS}) for each in kinds])
    lengths, arms = 1000 * rms(lengths, axis=0), 1000 * rms(arms, axis=0).max(axis=0)
    print(f"{pair.ours.name}: worst muscle {lengths.max():.4f} mm long, arm {arms.max():.4f} mm")
    assert (lengths < np.where(loose, 3, 0.5)).all()
    assert (arms < np.where(loose, 3, 1)).all()


@pytest.mark.parametrize("name", MODELS)
def test_every_muscles_length_and_moment_arms_are_opensims(data, name):
    assert_paths_agree(data / f"{name}.osim")


@pytest.mark.parametrize(
    "name", ["arm26_v20302", "gait2392_v20303", "arm_wraps_v30000", "gait10dof_v30000"]
)
def test_an_older_model_is_read_as_opensim_upgrades_it(data, name):
    assert_paths_agree(data / "models" / f"{name}.osim")
    old_osim.assert_read_as_opensim_does(data / "models" / f"{name}.osim")


def test_the_closed_loop_is_refused_by_name(data):
    with pytest.raises(MyostageError, match=r"PointConstraint.*closed loop"):
        myostage.load_model(data / "models" / "shoulder_closed_loop.osim")


def test_the_walks_missed_steps_are_flagged_and_the_rest_passes(data):
    result = myostage.analyze(*load_folder(data / "trials" / "walk"))
    time, flagged = result.quality.time, result.quality["unsupported"] == 1
    assert flagged[(time < 0.42) | (time > 2.0)].all()
    assert not flagged[(time > 0.48) & (time < 1.8)].any()
    assert result.summary["passed"]


@pytest.mark.parametrize("name", TRIALS[:2])
def test_plates_are_given_to_the_feet_that_the_lab_named(data, name):
    folder = data / "trials" / name
    model, described = load_folder(folder)
    files = {"forces": folder / "grf.mot", "ik_setup": folder / "ik_setup.xml"}
    plates = myostage.load_trial(folder / "markers.trc", **files)
    for options in ({"fill_steps": False}, {"fill_steps": True}, {"causal": True}):
        slack = 3 if "causal" in options else 1e-6  # live, the lightest loads count as noise
        guessed, expected = (myostage.analyze(model, t, **options) for t in (plates, described))
        np.testing.assert_allclose(guessed.moments.values, expected.moments.values, atol=slack)
        assert guessed.summary["flagged_s"] == expected.summary["flagged_s"]


def test_live_leg_moments_follow_the_offline_ones(data):
    model, trial = load_folder(data / "trials" / "walk")
    offline = myostage.analyze(model, trial, start=0.5, end=1.8).moments
    live = myostage.analyze(model, trial, causal=True)
    for name in ("hip_flexion_r", "knee_angle_r", "ankle_angle_r"):
        shifted = np.interp(
            offline.time + live.summary["delay_s"], live.moments.time, live.moments[name]
        )
        share = rms(shifted - offline[name]) / np.abs(offline[name]).max()
        print(f"live {name}: {share:.1%} of peak")
        assert share < 0.06


def test_a_spine_of_couplers_and_keypoints_in_metres_give_opensims_poses(data):
    pair = osim.Pair(data / "markerless" / "Pose2Sim_model.osim")
    pose = pair.random_pose(np.random.default_rng(0))
    pair.set(pose)
    theirs = [m.getLocationInGround(pair.state).to_numpy() for m in pair.theirs.getMarkerSet()]
    np.testing.assert_allclose(pair.ours.marker_positions(pose), theirs, atol=1e-9)
    trial = myostage.load_trial(data / "markerless" / "Pose2Sim_markers.trc")
    assert myostage.analyze(pair.ours, trial).summary["marker_rms_m"] < 0.05


def test_at_opensims_own_instants_the_treadmills_residuals_agree_too(data):
    """Its rows fall between ours, and interpolating unfiltered forces is most of the difference."""
    model, trial = load_folder(data / "trials" / "treadmill")
    theirs = read_storage(data / "trials" / "treadmill" / "opensim" / "id.sto", "moments").series
    angles, step = myostage.analyze(model, trial).angles, theirs.time[1] - theirs.time[0]
    time = np.arange(theirs.time[0] - 11 * step, angles.time[-1], step)
    resampled = myostage.Series(time, angles.names, CubicSpline(angles.time, angles.values)(time))
    moved = replace(trial, markers=None, angles=resampled, angle_unit="radians", rate=1 / step)
    ours = myostage.analyze(model, moved, force_cutoff=0).moments
    errors = {n: rms(np.interp(theirs.time, ours.time, ours[n]) - theirs[n]) for n in theirs}
    worst = max(error / max(np.abs(theirs[n]).max(), 5.0) for n, error in errors.items())
    print(f"treadmill at OpenSim's instants: {worst:.2%} of peak")
    assert worst < 0.005
