"""The demonstration's squat and walk, held to what is known of people's."""

import numpy as np
import pytest

import myostage
from myostage import MyostageError
from myostage.analysis.gait_cycle import PLANTED, SOLE
from myostage.analysis.routine import demo_routine
from myostage.analysis.synthesis import coordinates_of
from myostage.analysis.synthetic_walk import demo_walk, synthetic_walk
from myostage.model.bones import bone_mesh
from myostage.model.model import parts_of
from myostage.stage import messages
from myostage.stage.figure import link_frames

from helpers.trials import rms


@pytest.fixture(scope="module")
def walk(body):
    return synthetic_walk(body, seconds=3.25, noise=0)


@pytest.fixture(scope="module")
def demo(body):
    return demo_walk(body)


def solved(body, routine, rows):
    filtered = np.ascontiguousarray(routine.filtered[:, rows])
    return parts_of(body).solver().solve(filtered, routine.loaded, routine.wrenches[rows])


def test_the_squat_is_deep_flat_footed_and_within_the_bodys_range_and_strength(body):
    routine, parts = demo_routine(body), parts_of(body)
    start, end, label = routine.motion.labels[0]
    rows = slice(round(60 * start), round(60 * end))
    q, out = routine.motion.angles[rows], solved(body, routine, rows)
    assert label == "Squats"
    assert 90 < np.degrees(q[:, parts.skeleton.index["knee_angle_r"]].max()) < 100
    for name in ("RHEE", "LHEE", "RMT1", "RMT5"):
        assert np.ptp(routine.motion.markers[name][rows], axis=0).max() < 0.004  # with its noise
    for c in parts.independent:
        limits = parts.spec.coordinates[c]
        assert limits.lower <= q[:, c].min() <= q[:, c].max() <= limits.upper, limits.name
    assert out.activations[:, body.muscle_names.index("vaslat_r")].max() > 0.4
    assert out.activations.max() < 0.95
    assert np.nanmax(np.abs(out.reserves)) < 1


@pytest.mark.parametrize(
    ("speed", "cadence"), [(1.2, None), (0.5, None), (1.6, None), (1.0, 80), (1.0, 145)]
)
def test_a_planted_foot_keeps_its_place_and_no_bone_enters_the_floor(body, speed, cadence):
    walk, parts = synthetic_walk(body, speed, 1.7, cadence=cadence), parts_of(body)
    q, phase = coordinates_of(body, walk.time, walk.coordinates), walk.time / walk.period
    solver, mesh = parts.skeleton_solver(), bone_mesh(body, None)
    sole = solver.locate(q, parts.skeleton.stations(SOLE))
    for k, (first, last) in enumerate(PLANTED):
        planted = sole[(phase >= first) & (phase <= last), k]
        assert np.ptp(planted, axis=0).max() < 0.005
        assert np.abs(planted[:, 1]).max() < 0.003
    assert sole[(phase > 0.72) & (phase < 0.88), :, 1].min() > 0.008
    feet = [
        parts.skeleton.seats[f"{name}_{side}"][0] for name in ("calcn", "toes") for side in "rl"
    ]
    own = np.isin(mesh.links, feet)
    for pose in q[::3]:
        solver.locate(pose[None], parts.markers[:0])
        links = link_frames(solver)[mesh.links[own], :, 1]
        assert (links[:, 0] + (mesh.vertices[own] * links[:, 1:]).sum(axis=1)).min() > -0.002
    if cadence:
        assert walk.period == pytest.approx(120 / cadence)
    travel = np.interp([0, 1], phase, walk.coordinates["pelvis_tx"]) @ [-1, 1]
    assert travel / walk.period == pytest.approx(speed, rel=0.002)


def test_the_pelvis_trunk_and_arms_move_as_a_walkers_do(walk):
    markers, q = walk.trial.markers, walk.coordinates
    assert 0.02 < np.ptp(q["pelvis_ty"]) < 0.05
    assert 0.02 < np.ptp(q["pelvis_tz"]) < 0.06

    def lead(name):
        return markers[f"R{name}"][:, 0] - markers[f"L{name}"][:, 0]

    assert np.corrcoef(lead("HEE"), lead("ASI"))[0, 1] > 0.8
    assert np.corrcoef(lead("HEE"), lead("SHO"))[0, 1] < -0.8
    assert np.corrcoef(lead("HEE"), lead("WRA"))[0, 1] < -0.8
    # As the right leg takes the weight, the left hip drops and the body moves over the right foot.
    loading = round(15 * walk.period)
    assert markers["LASI"][loading, 1] < markers["RASI"][loading, 1] - 0.01
    assert q["pelvis_tz"][2 * loading] > 0.01


def test_its_markers_give_back_its_angles_and_a_belt_changes_only_the_travel(body, walk):
    angles = myostage.analyze(body, walk.trial).angles
    for name in ("hip_flexion_r", "knee_angle_l", "ankle_angle_r", "pelvis_rotation"):
        assert np.degrees(rms(angles[name] - walk.coordinates[name])) < 0.5
    on_belt = synthetic_walk(body, seconds=3.25, noise=0, treadmill=True).trial.markers.values
    travel = np.outer(1.2 * walk.time, [1, 0, 0])[:, None]
    np.testing.assert_allclose(on_belt + travel, walk.trial.markers.values, atol=1e-9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"speed": 3}, "speed of 3 .* 0.5 to 1.6 m/s"),
        ({"speed": float("nan")}, "speed of nan"),
        ({"cadence": 40}, "cadence of 40 .* steps a minute at 1.2 m/s"),
        ({"seconds": 0}, "0 s at 100 Hz"),
    ],
)
def test_a_walk_that_cannot_be_made_is_refused(body, settings, message):
    with pytest.raises(MyostageError, match=message):
        synthetic_walk(body, **settings)


def test_the_demonstrations_walk_loops_on_a_whole_square_of_the_floor(body, demo):
    change = demo.motion.angles[-1] - demo.motion.angles[0]
    forward = parts_of(body).skeleton.index["pelvis_tx"]
    assert change[forward] / 0.5 == pytest.approx(round(change[forward] / 0.5))
    np.testing.assert_allclose(np.delete(change, forward), 0, atol=1e-9)
    np.testing.assert_allclose(demo.motion.ground[-1, :, 1], demo.motion.ground[0, :, 1], atol=5)


def test_the_walks_muscles_work_in_their_phases_with_small_reserves(body, demo):
    out = solved(body, demo, slice(0, 65))
    phases = {"vaslat_r": (5, 25), "glmed1_r": (8, 50), "soleus_r": (38, 56), "gasmed_r": (30, 54)}
    for name, (first, last) in phases.items():
        activation = out.activations[:, body.muscle_names.index(name)]
        assert first < 100 * activation.argmax() / 65 < last, name
        assert activation.max() > 0.1 > activation[46:55].max(), name
    assert np.nanmax(np.abs(out.reserves)) < 1
    upward = demo.motion.ground[:65, 0, 1, 1] / parts_of(body).weight
    assert min(upward[5:15].max(), upward[25:35].max()) > 1 > 0.9 > upward[15:25].min()
    assert not upward[44:62].any()


def test_the_home_page_starts_the_walk_and_it_is_labelled(running):
    with running.viewer() as viewer:
        viewer.send(messages.Start("walk"))
        clip = viewer.until(messages.Clip, lambda clip: "walk" in clip.name)
    assert clip.synthesised
    assert "estimated" in " ".join(clip.notes)
    assert [label.text for label in clip.labels] == ["Walking at 1.2 m/s"]
