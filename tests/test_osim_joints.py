"""Kinematics and inverse dynamics of every kind of joint and function, against OpenSim."""

import numpy as np
import opensim
import pytest

from myostage.kernels.frames import MOMENTS

from helpers import osim
from helpers.osim import v

KNOTS = [-1.2, -0.7, -0.1, 0.3, 0.6, 0.8]
VALUES = [0.3, 0.1, -0.05, 0.02, 0.2, 0.15]
JOINTS = {"Weld": 0, "Pin": 1, "Slider": 1, "Universal": 2, "Gimbal": 3, "Planar": 3}
# OpenSim's speeds for these are angular velocities, not the rates of their angles.
ANGULAR_VELOCITY_JOINTS = {"Ball": 3, "Free": 6}
FRAMES = (v(0.1, -0.3, 0.05), v(0.3, -0.5, 0.2)), (v(-0.02, 0.1, 0.03), v(-0.4, 0.1, 0.6))


def gcv_spline(degree):
    function = opensim.GCVSpline()
    function.setDegree(degree)
    for point in zip(KNOTS, VALUES, strict=True):
        function.addPoint(*point)
    return function


FUNCTIONS = {
    "spline": lambda: osim.spline(KNOTS, VALUES),
    "three-point spline": lambda: osim.spline(KNOTS[1:4], VALUES[1:4]),
    "two-point spline": lambda: osim.spline(KNOTS[1:3], VALUES[1:3]),
    "piecewise linear": lambda: osim.spline(KNOTS, VALUES, opensim.PiecewiseLinearFunction),
    "cubic GCV": lambda: gcv_spline(3),
    "quintic GCV": lambda: gcv_spline(5),
    "linear": lambda: opensim.LinearFunction(-0.4, 0.1),
    "polynomial": lambda: opensim.PolynomialFunction(opensim.Vector([0.1, -0.2, 0.3, 0.05])),
    "multiplier": lambda: opensim.MultiplierFunction(
        osim.given_away(osim.spline(KNOTS, VALUES)), 1.7
    ),
}


def chain(middle_joint):
    """A pin, the joint under test, and another pin, with markers and an offset frame."""
    model = opensim.Model()
    a, b, c = (osim.add_body(model, name) for name in "abc")
    for name, parent, child in (("first", model.getGround(), a), ("last", b, c)):
        pin = opensim.PinJoint(name, parent, *FRAMES[0], child, *FRAMES[1])
        osim.name_coordinates(pin, [name])
        model.addJoint(pin)
    model.addJoint(middle_joint(a, b))
    frame = opensim.PhysicalOffsetFrame("plate", c, opensim.Transform(v(0.1, 0.2, -0.1)))
    frame.set_orientation(v(0.5, 0.2, -0.9))
    c.addComponent(frame)
    for each in (b, frame):
        osim.add_markers(model, each, [(0.1, 0, 0), (0, 0.2, 0), (0, 0, 0.3)])
    return model


def simple(kind, count, backwards=False):
    def build(a, b):
        a, b = (b, a) if backwards else (a, b)
        joint = getattr(opensim, f"{kind}Joint")("middle", a, *FRAMES[0], b, *FRAMES[1])
        osim.name_coordinates(joint, [f"q{k}" for k in range(count)])
        return joint

    return build


def custom(function):
    def build(a, b):
        axes = [
            ("q0", (0, 0, 1), opensim.LinearFunction(1, 0)),
            ("q0", (0.6, 0.8, 0), function()),
            (None, (0, 1, 0), opensim.Constant(0.3)),
            ("q1", (1, 0, 0), opensim.LinearFunction(1, 0)),
            ("q0", (0, 0.6, 0.8), function()),
            (None, (0, 0, 1), opensim.Constant(0.05)),
        ]
        joint = opensim.CustomJoint(
            "middle", a, *FRAMES[0], b, *FRAMES[1], osim.custom_transform(axes)
        )
        osim.name_coordinates(joint, ["q0", "q1"])
        return joint

    return build


def assert_same_markers(pair):
    random = np.random.default_rng(0)
    for _ in range(10):
        pose = pair.random_pose(random)
        pair.set(pose)
        theirs = [m.getLocationInGround(pair.state).to_numpy() for m in pair.theirs.getMarkerSet()]
        np.testing.assert_allclose(pair.ours.marker_positions(pose), theirs, atol=1e-9)


def assert_same_moments_and_powers(pair, coupled=None):
    random, names = np.random.default_rng(1), pair.parts.names
    # The order in which Simbody holds the coordinates.
    for k, name in enumerate(names):
        pair.coordinates[name].setSpeedValue(pair.state, k)
    order = pair.state.getU().to_numpy().astype(int)
    solver = pair.parts.solver()
    solver.pose.balls["driven"] = False
    for _ in range(5):
        motion = random.uniform(-1, 1, (3, len(names))) * [[1], [3], [20]]
        if coupled:
            coupled(motion)
        pair.set(dict(zip(names, motion[0], strict=True)))
        pair.state.setU(opensim.Vector(motion[1, order].tolist()))
        theirs = opensim.InverseDynamicsSolver(pair.theirs).solve(
            pair.state, opensim.Vector(motion[2, order].tolist())
        )
        channels = np.ones((3, 1, solver.channel_count))
        channels[:, 0, : len(names)] = motion
        ours = solver.solve(channels, stages=MOMENTS)
        np.testing.assert_allclose(ours.moments[0, order], theirs.to_numpy(), atol=1e-7)
        np.testing.assert_allclose(ours.powers[0], ours.moments[0] * motion[1], atol=1e-9)


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(("kind", "count"), (JOINTS | ANGULAR_VELOCITY_JOINTS).items())
def test_a_joint_moves_as_in_opensim(kind, count, backwards, tmp_path):
    pair = osim.Pair(osim.save(chain(simple(kind, count, backwards)), tmp_path / "m.osim"))
    assert_same_markers(pair)
    if kind in JOINTS:
        assert_same_moments_and_powers(pair)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_custom_joint_follows_its_functions_as_in_opensim(name, tmp_path):
    pair = osim.Pair(osim.save(chain(custom(FUNCTIONS[name])), tmp_path / "m.osim"))
    assert_same_markers(pair)
    assert_same_moments_and_powers(pair)


def coupled_chain(path):
    model = chain(simple("Universal", 2))
    for source, dependent, scale in (("first", "q0", 2.0), ("q0", "last", 1.0)):
        coupler = opensim.CoordinateCouplerConstraint()
        coupler.setName(f"sets_{dependent}")
        coupler.setIndependentCoordinateNames(opensim.ArrayStr(source, 1))
        coupler.setDependentCoordinateName(dependent)
        curve = opensim.PolynomialFunction(opensim.Vector([0.2, 0.3, 0.0]))
        coupler.setFunction(osim.given_away(curve))
        opensim.PropertyHelper.setValueDouble(scale, coupler.updPropertyByName("scale_factor"))
        model.addConstraint(coupler)
    points = [(model.getGround(), (0.2, 0, 0)), (model.getBodySet().get("c"), (0.1, 0, 0.1))]
    osim.add_muscle(model, "long", points)
    return osim.Pair(osim.save(model, path))


def test_chained_couplers_give_opensims_poses_and_moment_arms(tmp_path):
    pair = coupled_chain(tmp_path / "m.osim")
    assert pair.ours.coordinate_names == ["first", "q1"]
    assert_same_markers(pair)
    lengths, arms = pair.path_errors(10)
    assert np.abs(lengths).max() < 1e-9
    assert np.abs(arms).max() < 1e-6


def test_coupled_coordinates_get_their_own_moments_as_in_opensim(tmp_path):
    pair = coupled_chain(tmp_path / "m.osim")
    pair.theirs.updForceSet().get(0).setAppliesForce(pair.state, False)
    index = pair.parts.skeleton.index

    def couple(motion):
        for source, dependent, scale in (("first", "q0", 2.0), ("q0", "last", 1.0)):
            x, u, a = motion[:, index[source]]
            slope = 0.4 * x + 0.3
            derived = [0.2 * x * x + 0.3 * x, slope * u, slope * a + 0.4 * u * u]
            motion[:, index[dependent]] = scale * np.array(derived)

    assert_same_moments_and_powers(pair, couple)
