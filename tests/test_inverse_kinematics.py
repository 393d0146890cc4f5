"""Inverse kinematics against OpenSim's tool, finite differences and known motions."""

import numba
import numpy as np
import pytest
from scipy.optimize import least_squares

import myostage
from myostage import MyostageError
from myostage.bench.opensim_peer import OpenSimTools
from myostage.formats.storage import read_storage, write_storage
from myostage.kernels import layout
from myostage.kernels.marker_cost import assemble, assign_slots, cost_at, gather
from myostage.model.model import parts_of

from helpers import osim, trials
from helpers.trials import hide, leg_trial, with_positions


def task(name, weight, kind, value=0):
    return (
        f'<IKCoordinateTask name="{name}"><apply>true</apply><weight>{weight}</weight>'
        f"<value_type>{kind}</value_type><value>{value}</value></IKCoordinateTask>"
    )


def test_weights_tasks_and_hidden_markers_act_as_in_opensim(leg, leg_file, tmp_path):
    noisy = leg_trial(leg, 0.4, noise=0.006)
    time = noisy.time
    trials.write_files(hide(noisy, slice(10, 20), ["thigh1", "shank0"]), tmp_path)
    write_storage(tmp_path / "q.mot", "q", time, ["hip_adduction"], time[:, None], np.degrees([1]))
    weights = {name: 1 + 3 * (k % 3) for k, name in enumerate(leg.marker_names[1:])}
    weights |= {"pelvis0": 2, "thigh0": None}
    del weights["shank1"]
    tasks = task("ankle", 0.002, "default_value") + task("hip_rotation", 0.001, "manual_value", 0.4)
    tasks += task("hip_adduction", 0.02, "from_file")
    extra = "<coordinate_file>q.mot</coordinate_file>"
    setup = tmp_path / "ik_setup.xml"
    setup.write_text(trials.ik_xml(weights, tasks, extra))
    tools = OpenSimTools(
        osim.unclamped(leg_file, tmp_path / "m.osim"),
        tmp_path / "markers.trc",
        setup,
        None,
        tmp_path,
    )
    tools.inverse_kinematics(0, 0.4, accuracy=1e-9)
    theirs = read_storage(tmp_path / "ik.mot", "angles").series
    result = myostage.analyze(leg, myostage.load_trial(tmp_path / "markers.trc", ik_setup=setup))
    for name in leg.coordinate_names:
        factor = 1 if name[-2] == "t" and name[-1] in "xyz" else np.pi / 180
        np.testing.assert_allclose(result.angles[name], factor * theirs[name], atol=5e-5)


def test_clamped_ranges_are_bounds_and_frames_at_them_are_reported(leg):
    noisy = leg_trial(leg, 0.4, noise=0.004, knee=-0.1 + 0.3 * np.sin(9 * np.arange(41) / 100))
    result, names = myostage.analyze(leg, noisy), leg.coordinate_names
    coordinates = parts_of(leg).tree.coordinates
    for t in range(0, 41, 5):

        def errors(q, markers=noisy.markers.values[t]):
            return (leg.marker_positions(dict(zip(names, q, strict=True))) - markers).ravel()

        bounds = coordinates["lower"], coordinates["upper"]
        theirs = least_squares(
            errors, np.full(11, -0.1), bounds=bounds, xtol=1e-14, gtol=1e-14, ftol=1e-14
        )
        np.testing.assert_allclose(result.angles.values[t], theirs.x, atol=1e-5)
    assert result.summary["joint_limit_frames"]["knee"] > 10
    assert (result.quality["at_limit"] == (result.angles["knee"] == 0)).all()
    assert any("knee in" in note for note in result.summary["notes"])


@numba.njit
def derivatives(tree, pose, fit, q):
    cost = cost_at(tree, pose, fit, q)
    gather(tree, pose, fit, True)
    n = assign_slots(tree, pose, fit, False)
    assemble(tree, pose, fit, n)
    return cost, n


def test_the_gradient_and_hessian_match_finite_differences(body):
    parts, random = parts_of(body), np.random.default_rng(0)
    weights = random.uniform(0.5, 2, len(parts.markers))
    fit = layout.new_fit(parts.tree, parts.markers, weights, weights > 0, parts.heading)
    fit.markers["weight"] = weights
    fit.markers["target"] = body.marker_positions() + random.normal(0, 0.05, (len(weights), 3))
    fit.goals["weight"][parts.names.index("knee_angle_r")] = 0.3
    pose, q = layout.new_pose(parts.tree), random.uniform(0.1, 0.6, len(parts.names))

    def at(q):
        cost, n = derivatives(parts.tree, pose, fit, q)
        return cost, fit.goals["gradient"][fit.unknowns[:n]].copy()

    gradient = at(q)[1]
    unknowns, lower = fit.unknowns[: len(gradient)].copy(), np.tril(fit.hessian)
    hessian = (lower + np.tril(lower, -1).T)[: len(gradient), : len(gradient)]
    assert len(unknowns) == 38
    for a, step in enumerate(1e-6 * np.eye(len(q))[unknowns]):
        up, down = at(q + step), at(q - step)
        assert (up[0] - down[0]) / 2e-6 == pytest.approx(gradient[a], abs=1e-6)
        np.testing.assert_allclose((up[1] - down[1]) / 2e-6, hessian[a], atol=1e-6)


def test_clean_markers_give_back_the_motion(leg, trial, clean):
    for name, values in trials.sway(trial.time).items():
        np.testing.assert_allclose(clean.angles[name], values, atol=1e-6)
    assert clean.summary["marker_rms_m"] < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_markers_hidden_at_random_never_give_a_wrong_angle_unflagged(leg, trial, clean, seed):
    values = trial.markers.values.copy()
    values[np.random.default_rng(seed).random(values.shape[:2]) < 0.25] = np.nan
    result = myostage.analyze(leg, with_positions(trial, values), longest_gap=0)
    error = np.abs(result.angles.values - clean.angles.values)
    assert np.nanmax(error[result.quality["bridged"] == 0]) < 1e-3
    assert np.nanmax(error) < 5e-3
    assert np.isnan(error).mean() < 0.25


def test_a_joint_that_loses_its_markers_is_bridged_briefly_and_then_unknown(leg, trial, clean):
    foot = ["calcn_r0", "calcn_r1"]
    gappy = hide(hide(trial, slice(50, 56), foot), slice(150, 200), foot)
    result = myostage.analyze(leg, gappy, longest_gap=0)
    assert np.flatnonzero(result.quality["bridged"]).tolist() == list(range(50, 56))
    assert np.flatnonzero(np.isnan(result.angles["ankle"])).tolist() == list(range(150, 200))
    assert result.summary["frames_incomplete"] == 50
    assert np.isnan(result.activations["soleus"][150:200]).all()
    assert np.isfinite(result.activations["flexor"]).all()
    np.testing.assert_allclose(result.angles["ankle"][:150], clean.angles["ankle"][:150], atol=1e-3)
    np.testing.assert_allclose(result.angles["knee"], clean.angles["knee"], atol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_tracking_recovers_at_once_from_frames_of_garbage(leg, trial, clean, seed):
    values = trial.markers.values.copy()
    values[100:103] = np.random.default_rng(seed).normal(0, 1, values[100:103].shape)
    result = myostage.analyze(leg, with_positions(trial, values))
    assert np.flatnonzero(result.quality["unsolved"]).tolist() == [100, 101, 102]
    np.testing.assert_allclose(result.angles.values[103:], clean.angles.values[103:], atol=1e-5)
    np.testing.assert_allclose(result.moments.values[160:], clean.moments.values[160:], atol=1e-3)


def test_markers_in_the_wrong_unit_are_refused(leg, trial):
    with pytest.raises(MyostageError, match=r"times as wide.*unit"):
        myostage.analyze(leg, with_positions(trial, 1000 * trial.markers.values))


def test_no_matching_markers_names_both_sets(body, trial):
    with pytest.raises(MyostageError, match=r"No markers match.*pelvis0.*C7"):
        myostage.analyze(body, trial)


def test_z_up_data_are_pointed_out(leg, trial):
    x, y, z = trial.markers.values.transpose(2, 0, 1)
    summary = myostage.analyze(leg, with_positions(trial, np.stack([x, -z, y], axis=2))).summary
    assert any("not Y-up" in note for note in summary["notes"])
    assert not summary["passed"]
