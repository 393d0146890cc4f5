"""Muscle paths against OpenSim: every surface, quadrant and kind of point."""

import numpy as np
import opensim
import pytest

from helpers import osim
from helpers.osim import v
from helpers.trials import rms

QUADRANTS = ["all", "x", "-x", "y", "-y", "z", "-z"]


def cylinder():
    surface = opensim.WrapCylinder()
    surface.set_radius(0.035)
    surface.set_length(0.12)
    return surface


def sphere():
    surface = opensim.WrapSphere()
    surface.set_radius(0.045)
    return surface


def ellipsoid():
    surface = opensim.WrapEllipsoid()
    surface.set_dimensions(v(0.04, 0.06, 0.05))
    return surface


def torus():
    surface = opensim.WrapTorus()
    surface.set_inner_radius(0.01)
    surface.set_outer_radius(0.03)
    return surface


def arm():
    """One body on a gimbal at the origin, and a muscle that reaches past the joint to it."""
    model = opensim.Model()
    body = osim.add_body(model, "arm")
    joint = opensim.GimbalJoint("shoulder", model.getGround(), body)
    osim.name_coordinates(joint, ["a", "b", "c"], -0.7, 0.7)
    model.addJoint(joint)
    points = [(model.getGround(), (0.03, 0.13, 0.01)), (body, (0.02, -0.14, -0.01))]
    return model, body, osim.add_muscle(model, "muscle", points)


def wrap(muscle, frame, surface, quadrant="all", at=(0, 0, 0), turn=(0.2, 0.3, -0.25), method=None):
    surface.setName(f"surface{muscle.getGeometryPath().getWrapSet().getSize()}")
    surface.set_quadrant(quadrant)
    surface.set_translation(v(*at))
    surface.set_xyz_body_rotation(v(*turn))
    frame.addWrapObject(surface)
    muscle.updGeometryPath().addPathWrap(surface)
    if method:
        muscle.updGeometryPath().updWrapSet().get(0).set_method(method)


def errors(model, folder, poses=150):
    pair = osim.Pair(osim.save(model, folder / "m.osim"))
    return pair, *pair.path_errors(poses)


@pytest.mark.parametrize("quadrant", QUADRANTS[:5])
def test_a_cylinder_gives_opensims_path(quadrant, tmp_path):
    model, _, muscle = arm()
    wrap(muscle, model.updGround(), cylinder(), quadrant)
    _, lengths, arms = errors(model, tmp_path)
    assert np.abs(lengths).max() < 1e-7
    assert np.abs(arms).max() < 1e-7


@pytest.mark.parametrize("quadrant", QUADRANTS)
def test_a_sphere_gives_opensims_path(quadrant, tmp_path):
    model, body, muscle = arm()
    wrap(muscle, body, sphere(), quadrant, at=(0.005, 0.01, 0))
    _, lengths, arms = errors(model, tmp_path)
    assert np.abs(lengths).max() < 1e-7
    assert np.abs(arms).max() < 1e-7


@pytest.mark.parametrize("method", ["hybrid", "midpoint", "axial"])
@pytest.mark.parametrize("turn", [(0.2, 0.3, -0.25), (0.7, 0.2, 0.6)])
@pytest.mark.parametrize("quadrant", QUADRANTS)
def test_an_ellipsoid_gives_opensims_path(quadrant, turn, method, tmp_path):
    model, body, muscle = arm()
    wrap(muscle, body, ellipsoid(), quadrant, (0.005, 0.01, 0), turn, method)
    pair, lengths, arms = errors(model, tmp_path, poses=80)
    random = np.random.default_rng(0)
    ours = np.array([pair.ours.muscle_lengths(pair.random_pose(random))[0] for _ in lengths])
    # Longer paths go round the far side, where OpenSim's own is erratic: see the next test.
    near_side = (ours < 0.32) & ~np.isnan(lengths[:, 0])
    assert near_side.mean() > 0.5
    assert rms(lengths[near_side]) < 3e-3
    assert rms(arms[near_side], axis=0).max() < 3e-3


def test_round_the_far_side_of_an_ellipsoid_opensims_path_jumps_or_is_nan(tmp_path):
    model, body, muscle = arm()
    wrap(muscle, body, ellipsoid(), "z", (0.005, 0.01, 0), (0.7, 0.2, 0.6))
    pair, random = osim.Pair(osim.save(model, tmp_path / "m.osim")), np.random.default_rng(0)
    theirs, ours = np.empty((2, 300, 2))
    for k in range(300):
        pose = pair.random_pose(random)
        for j, nudge in enumerate((0, 0.01)):
            nudged = {name: value + nudge for name, value in pose.items()}
            pair.set(nudged)
            theirs[k, j] = pair.muscles[0].getLength(pair.state)
            ours[k, j] = pair.ours.muscle_lengths(nudged)[0]
    assert np.isnan(theirs).any()
    assert np.nanmax(np.abs(np.diff(theirs))) > 0.05
    assert np.isfinite(ours).all()


@pytest.mark.parametrize("quadrant", QUADRANTS)
@pytest.mark.parametrize("at", [(0, 0, 0), (0.02, 0.03, 0), (-0.03, 0, 0.02)])
def test_a_torus_gives_opensims_path(at, quadrant, tmp_path):
    model, _, muscle = arm()
    wrap(muscle, model.updGround(), torus(), quadrant, at, turn=(1.4, 0.2, 0.1))
    _, lengths, arms = errors(model, tmp_path, poses=80)
    assert rms(lengths) < 3e-3
    assert rms(arms, axis=0).max() < 3e-3


def test_the_test_surfaces_are_really_in_the_way(tmp_path):
    model, _, _ = arm()
    straight = osim.Pair(osim.save(model, tmp_path / "straight.osim")).ours
    for surface, turn in ((cylinder, 0), (sphere, 0), (ellipsoid, 0), (torus, 1.4)):
        model, _, muscle = arm()
        wrap(muscle, model.updGround(), surface(), turn=(turn, 0.2, 0.1))
        wrapped = osim.Pair(osim.save(model, tmp_path / "m.osim")).ours
        assert wrapped.muscle_lengths()[0] > straight.muscle_lengths()[0] + 1e-4


def test_two_cylinders_on_one_path_give_opensims_result(tmp_path):
    model, body, muscle = arm()
    for frame, height in ((body, -0.06), (model.updGround(), 0.05)):
        wrap(muscle, frame, cylinder(), "x", at=(0.01, height, 0), turn=(0.1, 0.1, 0))
    _, lengths, arms = errors(model, tmp_path)
    assert rms(lengths) < 5e-4
    assert rms(arms, axis=0).max() < 1e-3


def test_a_surface_that_is_switched_off_or_out_of_range_is_not_wrapped(tmp_path):
    model, body, muscle = arm()
    muscle.addNewPathPoint("end", body, v(0.02, -0.3, 0))
    idle = cylinder()
    idle.set_active(False)
    wrap(muscle, body, idle)
    wrap(muscle, body, sphere())
    use = muscle.updGeometryPath().updWrapSet().get(1)
    use.set_range(0, 2)
    use.set_range(1, 3)
    _, lengths, _ = errors(model, tmp_path, poses=30)
    assert np.abs(lengths).max() < 1e-9


def test_moving_and_conditional_points_give_opensims_path_and_speed(tmp_path):
    model, _, muscle = arm()
    moving = opensim.MovingPathPoint()
    moving.setName("moving")
    moving.updSocket("parent_frame").setConnecteePath("/bodyset/arm")
    for axis in "xyz":
        curve = osim.spline(
            [-0.7, -0.2, 0.3, 0.7], np.array([3, 5, 4, 6]) * (0.01 if axis != "y" else -0.01)
        )
        getattr(moving, f"set_{axis}_location")(curve)
        moving.updSocket(f"{axis}_coordinate").setConnecteePath("/jointset/shoulder/b")
    conditional = opensim.ConditionalPathPoint()
    conditional.setName("conditional")
    conditional.updSocket("parent_frame").setConnecteePath("/ground")
    conditional.setLocation(v(0.07, 0.04, 0))
    conditional.updSocket("coordinate").setConnecteePath("/jointset/shoulder/a")
    conditional.setRangeMin(-0.2)
    conditional.setRangeMax(0.4)
    for point in (moving, conditional):
        muscle.updGeometryPath().updPathPointSet().insert(1, osim.given_away(point))
    pair, lengths, arms = errors(model, tmp_path, poses=40)
    assert np.abs(lengths).max() < 1e-9
    assert np.abs(arms).max() < 1e-9

    pose, rates = {"a": 0.1, "b": -0.3, "c": 0.5}, [1.0, -2.0, 0.7]
    for name, rate in zip(pose, rates, strict=True):
        pair.coordinates[name].setSpeedValue(pair.state, rate)
    pair.set(pose)
    solver = pair.parts.solver()
    solver.solve(np.array([[list(pose.values())], [rates], [rates]]))
    theirs = pair.muscles[0].getLengtheningSpeed(pair.state)
    assert solver.paths.muscles["speed"][0] == pytest.approx(theirs, abs=1e-9)


def test_where_a_path_changes_sides_it_jumps_in_opensim_too(tmp_path):
    """With no quadrant a path goes the shorter way round, so its moment arm can flip."""
    model, _, muscle = arm()
    wrap(muscle, model.updGround(), cylinder(), turn=(0, 0, 0))
    pair = osim.Pair(osim.save(model, tmp_path / "m.osim"))
    theirs, ours = [], []
    for angle in np.linspace(-0.4, -0.33, 15):
        pair.set({"c": angle})
        theirs.append(pair.muscles[0].computeMomentArm(pair.state, pair.coordinates["c"]))
        ours.append(pair.ours.moment_arms({"c": angle})[2, 0])
    assert np.abs(np.diff(theirs)).max() == pytest.approx(0.07, abs=0.001)
    np.testing.assert_allclose(ours, theirs, atol=1e-7)
