"""A small arm in the formats from before OpenSim 4, and a comparison with OpenSim's reading."""

import numpy as np
import opensim

from myostage.kernels.frames import MOMENTS

from helpers import osim


def tags(**properties):
    """Padded, as OpenSim 2 wrote them."""
    return "".join(f"<{tag}> {value} </{tag}>\n" for tag, value in properties.items())


def named(tag, name, *parts, **properties):
    return f'<{tag} name="{name}">\n{tags(**properties)}{"".join(parts)}</{tag}>\n'


def members(tag, *parts):
    return f'<{tag} name=""><objects>\n{"".join(parts)}</objects><groups/></{tag}>\n'


def curve(tag, x, y):
    return named(tag, "", x=x, y=y)


def coordinate(name):
    return named("Coordinate", name, motion_type="rotational", default_value=0.1, range="-1 1")


def visible(*parts, **properties):
    return named("VisibleObject", "", members("GeometrySet", *parts), **properties)


def joint(kind, name, parent, coordinates, *parts, reverse="false"):
    return named(
        kind,
        name,
        members("CoordinateSet", *map(coordinate, coordinates)),
        *parts,
        parent_body=parent,
        location_in_parent="0.02 -0.3 0.01",
        orientation_in_parent="0.1 -0.2 0.15",
        location="0.01 0.02 -0.015",
        orientation="-0.1 0.05 0.2",
        reverse=reverse,
    )


def body(name, joined, *parts, mass=2):
    inertia = {"xx": 0.024, "yy": 0.01, "zz": 0.022, "xy": 0.002, "xz": -0.001, "yz": 0.0016}
    inertia = {f"inertia_{axes}": value for axes, value in inertia.items()}
    centre = "0.01 -0.12 0.02"
    return named(
        "Body", name, f"<Joint>{joined}</Joint>", *parts, mass=mass, mass_center=centre, **inertia
    )


def point(name, on, location, kind="PathPoint", **properties):
    return named(kind, name, location=location, body=on, **properties)


def muscle(kind, name, points, *parts, wrap=None, **properties):
    wraps = [named("PathWrap", "", wrap_object=wrap, method="hybrid", range="-1 -1")] * bool(wrap)
    path = named(
        "GeometryPath", "", members("PathPointSet", *points), members("PathWrapSet", *wraps)
    )
    sizes = {"optimal_fiber_length": 0.15, "tendon_slack_length": 0.12, "min_control": 0}
    sizes |= {"max_isometric_force": 600, "pennation_angle_at_optimal": 0.2, "isDisabled": "false"}
    return named(kind, name, path, *parts, **sizes | properties)


def _shoulder():
    linear = named("LinearFunction", "", coefficients="1 0")
    bend = curve("natCubicSpline", "-1.2 -0.3 0.4 1.3", "0.01 0.02 -0.01 0.005")
    axes = [
        ("rotation1", "lift", "0 0 1", linear),
        ("rotation2", "spread", "1 0 0", linear),
        ("rotation3", "", "0 1 0", named("Constant", "", value=0.1)),
        ("translation1", "lift", "1 0 0", bend),
        ("translation2", "", "0 1 0", named("Constant", "", value=0)),
        ("translation3", "", "0 0 1", named("Constant", "", value=0.01)),
    ]
    axes = [named("TransformAxis", n, function=f, coordinates=c, axis=a) for n, c, a, f in axes]
    transform = named("SpatialTransform", "", *axes)
    return joint("CustomJoint", "shoulder", "ground", ["lift", "spread"], transform)


def _muscles():
    moving = {
        "x_location": curve("NaturalCubicSpline", "-1.1 0 1.1", "0.03 0.04 0.035"),
        "x_coordinate": "elbow",
        "y_location": curve("PiecewiseLinearFunction", "-1.1 1.1", "-0.05 -0.06"),
        "y_coordinate": "elbow",
        "z_location": named("Constant", "", value=0.01),
        "z_coordinate": "elbow",
    }
    via = {"kind": "ConditionalPathPoint", "range": "-0.2 0.6", "coordinate": "elbow"}
    flexor = [
        point("a", "upper", "0.03 -0.1 0"),
        point("b", "upper", "0.06 -0.25 0", **via),
        point("c", "lower", "0 0 0", "MovingPathPoint", **moving),
    ]
    lifter = [point("d", "ground", "0.04 -0.18 0"), point("e", "upper", "0.02 -0.15 0")]
    gripper = [point("f", "lower", "0.03 -0.1 0"), point("g", "hand", "0.03 -0.05 0")]
    return [
        muscle("Thelen2003Muscle", "flexor", flexor, Vmax=10, Vmax0=5, damping=0.05),
        muscle("Schutte1993Muscle", "lifter", lifter, wrap="head", min_control=0.02),
        muscle("Millard2012EquilibriumMuscle", "long gripper", gripper),
        named("CoordinateLimitForce", "stop", isDisabled="true", coordinate="elbow"),
    ]


def arm(version=30000):
    head = {"xyz_body_rotation": "0.1 0 0", "translation": "0.02 -0.3 0.01", "quadrant": "+x"}
    head = named("WrapCylinder", "head", active="true", radius=0.04, length=0.2, **head)
    placed = {"transform": "0.3 -0.2 0.5 0.01 0.02 0.03", "scale_factors": "1 2 0.5"}
    looks = visible(
        named("DisplayGeometry", "", geometry_file="bone.vtp", display_preference=4, **placed),
        named("DisplayGeometry", "", geometry_file="plain.vtp"),
        transform="-0.4 0.1 0.2 0.05 0 -0.02",
        scale_factors="1.1 1.2 1.3",
    )
    floor = visible(named("DisplayGeometry", "", geometry_file="floor.vtp"))
    bodies = [
        body("ground", "", floor, members("WrapObjectSet", head), mass=0),
        body("upper", _shoulder(), looks),
        body("lower", joint("PinJoint", "lower", "upper", ["elbow"], reverse="true")),
        body("hand", joint("PinJoint", "wrist", "lower", ["wrist"])),
        body("ring", joint("WeldJoint", "fit", "hand", []), mass=0.1),
    ]
    coupler = named(
        "CoordinateCouplerConstraint",
        "tenodesis",
        isDisabled="false",
        coupled_coordinates_function=curve("natCubicSpline", "-2 0 2", "-0.5 0 0.7"),
        independent_coordinate_names="elbow",
        dependent_coordinate_name="wrist",
    )
    markers = [
        named("Marker", f"{on}{k}", body=on, location=at, fixed="false")
        for on in ("ground", "upper", "lower", "ring")
        for k, at in enumerate(("0.1 0 0", "0 -0.2 0.05"))
    ]
    usual = named("Thelen2003Muscle", "default", max_contraction_velocity=7, KshapeActive=0.3)
    model = named(
        "Model",
        "arm",
        f"<defaults>{usual}</defaults>",
        members("BodySet", *bodies),
        members("ConstraintSet", coupler),
        members("ForceSet", *_muscles()),
        members("MarkerSet", *markers),
        gravity="0 -9.8 0",
    )
    return f'<OpenSimDocument Version="{version}">\n{model}</OpenSimDocument>\n'


def _matrix(transform):
    rows = [[transform.R().get(i, j) for j in range(3)] + [transform.p()[i]] for i in range(3)]
    return np.array([*rows, [0, 0, 0, 1]])


def assert_same_meshes(pair):
    theirs = []
    for mesh in filter(None, map(opensim.Mesh.safeDownCast, pair.theirs.getComponentsList())):
        frame = mesh.getFrame()
        scale = np.diag([*mesh.get_scale_factors().to_numpy(), 1])
        placed = _matrix(frame.findTransformInBaseFrame()) @ scale
        theirs.append((frame.findBaseFrame().getName(), mesh.get_mesh_file().strip(), placed))
    ours = [(mesh.body, mesh.source, mesh.frame) for mesh in pair.parts.spec.meshes]
    for a, b in zip(*(sorted(each, key=lambda m: m[:2]) for each in (ours, theirs)), strict=True):
        assert a[:2] == b[:2]
        # OpenSim's upgrade writes these with six figures.
        np.testing.assert_allclose(a[2], b[2], atol=2e-5)


def assert_same_properties(pair):
    spec = pair.parts.spec
    assert pair.parts.names == list(pair.coordinates)
    for ours in spec.coordinates:
        theirs = pair.coordinates[ours.name]
        assert (ours.lower, ours.upper) == (theirs.getRangeMin(), theirs.getRangeMax())
        assert (ours.clamped, ours.locked) == (theirs.get_clamped(), theirs.get_locked())
        assert ours.default == theirs.getDefaultValue()
    assert len(spec.bodies) == pair.theirs.getNumBodies()
    for ours in spec.bodies:
        theirs = pair.theirs.getBodySet().get(ours.name)
        inertia = theirs.getInertia()
        inertia = [*inertia.getMoments().to_numpy(), *inertia.getProducts().to_numpy()]
        assert ours.mass == theirs.getMass()
        np.testing.assert_array_equal(ours.centre, theirs.getMassCenter().to_numpy())
        np.testing.assert_allclose(ours.inertia.flat[[0, 4, 8, 1, 2, 5]], inertia, rtol=1e-5)
    for ours, theirs in zip(spec.muscles, pair.muscles, strict=True):
        assert (ours.name, ours.max_force) == (theirs.getName(), theirs.getMaxIsometricForce())
        assert ours.fibre_length == theirs.getOptimalFiberLength()
        assert ours.slack_length == theirs.getTendonSlackLength()
        assert ours.pennation == theirs.getPennationAngleAtOptimalFiberLength()
        assert ours.top_speed == theirs.getMaxContractionVelocity()
        assert (ours.floor, ours.ceiling) == (theirs.getMinControl(), theirs.getMaxControl())
    assert pair.ours.marker_names == [marker.getName() for marker in pair.theirs.getMarkerSet()]


def assert_same_markers_and_moments(pair):
    """Within the six figures to which OpenSim's upgrade rounds each joint's place."""
    random, names, solver = np.random.default_rng(1), pair.parts.names, pair.parts.solver()
    solver.pose.balls["driven"] = False
    for force in pair.theirs.getForceSet():
        force.setAppliesForce(pair.state, False)
    # The order in which Simbody holds the coordinates.
    for k, name in enumerate(names):
        pair.coordinates[name].setLocked(pair.state, False)
        pair.coordinates[name].setSpeedValue(pair.state, k)
    order = pair.state.getU().to_numpy().astype(int)
    for _ in range(5):
        pose = pair.random_pose(random)
        pair.set(pose)
        markers = [m.getLocationInGround(pair.state).to_numpy() for m in pair.theirs.getMarkerSet()]
        ours = pair.ours.marker_positions(pose)
        np.testing.assert_allclose(ours, np.reshape(markers, (-1, 3)), atol=1e-5)
        motion = np.ones((3, 1, solver.channel_count))
        motion[0, 0, : len(names)] = [pair.coordinates[n].getValue(pair.state) for n in names]
        motion[1:, 0, : len(names)] = random.uniform(-1, 1, (2, len(names))) * [[3], [20]]
        for coupling in pair.parts.spec.couplings:
            motion[1:, 0, [names.index(coupling.source), names.index(coupling.dependent)]] = 0
        pair.state.setU(opensim.Vector(motion[1, 0, order].tolist()))
        theirs = opensim.InverseDynamicsSolver(pair.theirs).solve(
            pair.state, opensim.Vector(motion[2, 0, order].tolist())
        )
        moments = solver.solve(motion, stages=MOMENTS).moments[0, order]
        np.testing.assert_allclose(moments, theirs.to_numpy(), atol=1e-3)


def assert_read_as_opensim_does(path):
    pair = osim.Pair(path)
    assert_same_properties(pair)
    assert_same_meshes(pair)
    assert_same_markers_and_moments(pair)
    return pair
