"""The muscle solve against SciPy's bounded least squares, and the whole chain against OpenSim."""

import numba
import numpy as np
import pytest
from scipy.optimize import lsq_linear

import myostage
from myostage.bench.opensim_peer import OpenSimTools
from myostage.formats.storage import read_storage
from myostage.kernels.jit import entry
from myostage.model.model import parts_of

from helpers import osim, trials
from helpers.mjcf import random_pose
from helpers.trials import rms


@pytest.mark.parametrize("name", ["leg", "body"])
@pytest.mark.parametrize("vigour", [0.1, 3.0, 100.0])
def test_activations_are_the_optimum_from_any_warm_start(name, vigour, request):
    model = request.getfixturevalue(name)
    solver, random = parts_of(model).solver(), np.random.default_rng(0)
    table, rows, scale = solver.muscles.muscles, solver.muscles.rows, solver.muscles.reserve_scale
    for k in range(40):
        motion = random.normal(0, [[[0]], [[1]], [[vigour]]], (3, 1, solver.channel_count))
        motion[0] = solver.channels(np.array([list(random_pose(model, random).values())]))
        activations = solver.solve(motion).activations[0]
        a = (solver.paths.arms[:, rows] * solver.paths.muscles["capacity"][:, None] / scale).T
        b = solver.demand[rows] / scale
        # At the optimum, no muscle can lower the cost by moving within its bounds.
        descent = a.T @ (b - a @ activations)
        best = np.clip(descent, table["floor"], table["ceiling"])
        np.testing.assert_allclose(activations, best, atol=1e-4)
        if k < 2:
            system = np.vstack([a, np.eye(len(table))]), np.append(b, np.zeros(len(table)))
            theirs = lsq_linear(*system, (table["floor"], table["ceiling"]), "bvls", tol=1e-14).x
            np.testing.assert_allclose(activations, theirs, atol=1e-5)


def test_muscles_and_reserves_add_up_to_the_joint_moments(leg, clean):
    t = 150
    pose = {name: clean.angles[name][t] for name in leg.coordinate_names}
    supplied = dict(zip(pose, leg.moment_arms(pose) @ clean.forces.values[t], strict=True))
    assert clean.reserves.names == leg.coordinate_names[6:]
    for name in clean.reserves:
        total = supplied[name] + clean.reserves[name][t]
        assert total == pytest.approx(clean.moments[name][t], abs=1e-3)


def test_the_whole_analysis_matches_opensims_three_tools(leg, files):
    names = ("model.osim", "markers.trc", "ik_setup.xml", "loads.xml")
    model, markers, setup, loads = (files / name for name in names)
    tools = OpenSimTools(osim.unclamped(model, model), markers, setup, loads, files)
    tools.inverse_kinematics(0, 1, accuracy=1e-9)
    tools.inverse_dynamics(0.1, 0.9)
    tools.static_optimisation(0.3, 0.6)
    trial = myostage.load_trial(markers, loads=loads, ik_setup=setup)
    myostage.analyze(leg, trial, force_cutoff=0).save(files / "ours")

    def errors(ours, theirs):
        a, b = (read_storage(files / name, "a table").series for name in (ours, theirs))
        return {n: rms(np.interp(b.time, a.time, a[n]) - b[n]) for n in b if "reserve" not in n}

    assert max(errors("ours/angles.mot", "ik.mot").values()) < 0.005
    assert max(errors("ours/moments.sto", "id.sto").values()) < 0.05
    activations = errors("ours/activations.sto", "so_StaticOptimization_activation.sto")
    assert len(activations) == 9
    assert max(activations.values()) < 0.002


def test_fingers_are_held_by_muscles_and_not_by_reserves(body):
    solver = parts_of(body).solver()
    pose = parts_of(body).values({"elbow_flexion_r": 1.5, "pro_sup_r": -1.4, "mcp2_flexion_r": 0.4})
    motion = np.zeros((3, 1, solver.channel_count))
    motion[0] = solver.channels(pose[None])
    link = parts_of(body).skeleton.seats["distph2_r"][0]
    solver.hold(pose)
    force, tip = np.array([0, -3.0, 0]), solver.pose.links["origin"][link]
    out = solver.solve(motion, np.array([link]), np.append(force, np.cross(tip, force))[None, None])
    c = body.coordinate_names.index("mcp2_flexion_r")
    assert abs(out.moments[0, c]) > 0.1
    assert abs(out.reserves[0, c]) < 0.1 * abs(out.moments[0, c])


def test_a_joint_that_muscles_cannot_hold_fails_the_verdict_by_name(files):
    text = (files / "model.osim").read_text()
    start = text.index('name="vastus"')
    (files / "weak.osim").write_text(text[:start] + text[start:].replace(">3000<", ">20<", 1))
    bent = trials.leg_trial(myostage.load_model(files / "weak.osim"), knee=-1.2, hip_flexion=0.6)
    summary = myostage.analyze(myostage.load_model(files / "weak.osim"), bent).summary
    assert summary["worst_reserve_joint"] == "knee"
    assert not summary["passed"]


def test_a_kernel_that_allocates_does_not_compile():
    def allocates(n):
        return np.zeros(n).sum()

    assert numba.njit(allocates)(3) == 0
    with pytest.raises(numba.TypingError, match="zeros"):
        entry(allocates)(3)
