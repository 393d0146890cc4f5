"""Builds small models with OpenSim's own API, and asks OpenSim about them."""

import numpy as np
import opensim

import myostage
from myostage.model.model import parts_of

opensim.Logger.removeFileSink()
opensim.Logger.setLevelString("Off")


def v(*xyz):
    return opensim.Vec3(*map(float, xyz))


def given_away(thing):
    """A copy for a call that takes ownership, which Python must then not free."""
    copy = thing.clone()
    copy.thisown = False
    return copy


def spline(x, y, kind=opensim.SimmSpline):
    function = kind()
    for point in zip(x, y, strict=True):
        function.addPoint(*map(float, point))
    return function


def add_body(model, name, mass=2.0, centre=(0.02, -0.15, 0.01)):
    inertia = opensim.Inertia(*(mass * np.array([0.012, 0.005, 0.011, 0.001, -0.0005, 0.0008])))
    body = opensim.Body(name, mass, v(*centre), inertia)
    model.addBody(body)
    return body


def name_coordinates(joint, names, lower=-1.0, upper=1.0, clamped=False):
    joint.finalizeFromProperties()
    for k, name in enumerate(names):
        coordinate = joint.upd_coordinates(k)
        coordinate.setName(name)
        coordinate.setRangeMin(lower)
        coordinate.setRangeMax(upper)
        coordinate.set_clamped(clamped)


def custom_transform(axes):
    """From six entries, turns first: None, or (coordinate or None, axis, function)."""
    transform = opensim.SpatialTransform()
    for k, entry in enumerate(axes):
        if entry is not None:
            coordinate, direction, function = entry
            axis = getattr(transform, f"upd_{'rotation' if k < 3 else 'translation'}{k % 3 + 1}")()
            if coordinate:
                axis.setCoordinateNames(opensim.ArrayStr(coordinate, 1))
            axis.setAxis(v(*direction))
            axis.set_function(function)
    return transform


def add_markers(model, body, positions):
    for k, position in enumerate(positions):
        model.addMarker(opensim.Marker(f"{body.getName()}{k}", body, v(*position)))


def add_muscle(model, name, points, force=800.0, fibre=0.12, slack=0.1, kind=None):
    muscle = (kind or opensim.Thelen2003Muscle)()
    muscle.setName(name)
    muscle.setMaxIsometricForce(force)
    muscle.setOptimalFiberLength(fibre)
    muscle.setTendonSlackLength(slack)
    for k, (body, position) in enumerate(points):
        muscle.addNewPathPoint(f"{name}{k}", body, v(*position))
    model.addForce(muscle)
    return muscle


def save(model, path):
    model.finalizeConnections()
    model.printToXML(str(path))
    return path


def unclamped(source, target):
    """A copy for OpenSim's inverse kinematics, whose bounded solver can stop short."""
    target.write_text(source.read_text().replace("<clamped>true", "<clamped>false"))
    return target


class Pair:
    """One file, loaded by both programs."""

    def __init__(self, path):
        self.ours = myostage.load_model(path)
        self.parts = parts_of(self.ours)
        self.theirs = opensim.Model(str(path))
        self.state = self.theirs.initSystem()
        self.coordinates = {c.getName(): c for c in self.theirs.getCoordinateSet()}
        self.free = [n for n, c in self.coordinates.items() if not c.isConstrained(self.state)]
        found = map(opensim.Muscle.safeDownCast, self.theirs.getComponentsList())
        self.muscles = [muscle for muscle in found if muscle]

    def random_pose(self, random):
        ranges = {n: (c.getRangeMin(), c.getRangeMax()) for n, c in self.coordinates.items()}
        return {n: random.uniform(*np.clip(ranges[n], -3.2, 3.2)) for n in self.free}

    def set(self, pose):
        for name, value in pose.items():
            self.coordinates[name].setValue(self.state, value, False)
        # OpenSim's assembler would nudge every coordinate, so its couplers are evaluated instead.
        couplers = map(
            opensim.CoordinateCouplerConstraint.safeDownCast, self.theirs.getConstraintSet()
        )
        for coupler in couplers:
            source = self.coordinates[coupler.getIndependentCoordinateNames().get(0)]
            value = coupler.getFunction().calcValue(opensim.Vector(1, source.getValue(self.state)))
            dependent = self.coordinates[coupler.getDependentCoordinateName()]
            scale = opensim.PropertyHelper.getValueDouble(coupler.getPropertyByName("scale_factor"))
            dependent.setValue(self.state, scale * value, False)
        self.theirs.realizeVelocity(self.state)

    def path_errors(self, poses, seed=0):
        """Errors in length (poses, muscles) and moment arm (poses, coordinates, muscles)."""
        random, lengths, arms = np.random.default_rng(seed), [], []
        rows = [self.ours.coordinate_names.index(name) for name in self.free]
        for k in range(poses):
            pose = self.random_pose(random)
            self.set(pose)
            theirs = [muscle.getLength(self.state) for muscle in self.muscles]
            lengths.append(self.ours.muscle_lengths(pose) - theirs)
            error = self.ours.moment_arms(pose)[rows]
            # OpenSim is slow at this, so the arms that we give as zero are checked in one pose.
            for c, m in np.argwhere((error != 0) | (k == 0)):
                coordinate = self.coordinates[self.free[c]]
                error[c, m] -= self.muscles[m].computeMomentArm(self.state, coordinate)
            arms.append(error)
        return np.array(lengths), np.array(arms)


def leg():
    """A floating pelvis with one leg: a ball at the hip, a knee, an ankle, and nine muscles."""
    model = opensim.Model()
    model.setName("leg")
    pelvis = add_body(model, "pelvis", 20.0, (0, 0.05, 0))
    thigh, shank = add_body(model, "thigh", 7.0), add_body(model, "shank", 3.5)
    foot = add_body(model, "calcn_r", 1.2, (0.06, -0.04, 0))
    x, y, z = np.eye(3)
    root = ["pelvis_tilt", "pelvis_list", "pelvis_rotation", "pelvis_tx", "pelvis_ty", "pelvis_tz"]
    hip = ["hip_flexion", "hip_adduction", "hip_rotation"]
    zero = v(0, 0, 0)
    for name, parent, at, child, names in (
        ("root", model.getGround(), zero, pelvis, root),
        ("hip", pelvis, v(0, -0.08, 0.08), thigh, hip),
    ):
        axes = [
            (n, (z, x, y, x, y, z)[k], opensim.LinearFunction(1, 0)) for k, n in enumerate(names)
        ]
        joint = opensim.CustomJoint(
            name, parent, at, zero, child, zero, zero, custom_transform(axes)
        )
        name_coordinates(joint, names, -1.5, 1.5, clamped=True)
        model.addJoint(joint)
    for name, parent, child, lower, upper in (
        ("knee", thigh, shank, -2.0, 0.0),
        ("ankle", shank, foot, -0.8, 0.8),
    ):
        joint = opensim.PinJoint(name, parent, v(0, -0.42, 0), zero, child, zero, zero)
        name_coordinates(joint, [name], lower, upper, clamped=True)
        model.addJoint(joint)
    add_markers(model, pelvis, [(0.1, 0, 0.12), (0.1, 0, -0.12), (-0.1, 0.03, 0)])
    for body in (thigh, shank):
        add_markers(model, body, [(0.07, -0.1, 0.02), (0, -0.25, 0.07), (-0.02, -0.4, -0.05)])
    add_markers(model, foot, [(-0.06, -0.04, 0), (0.15, -0.05, 0.02)])
    muscles = {
        "flexor": [(pelvis, (0.07, 0, 0.08)), (thigh, (0.03, -0.14, 0))],
        "extensor": [(pelvis, (-0.08, 0, 0.07)), (thigh, (-0.03, -0.14, 0))],
        "abductor": [(pelvis, (0.04, 0.04, 0.14)), (thigh, (-0.03, -0.09, 0.06))],
        "rotator": [(pelvis, (-0.05, 0.04, 0.14)), (thigh, (0.04, -0.09, 0.06))],
        "adductor": [(pelvis, (0, -0.1, 0)), (thigh, (0, -0.2, -0.01))],
        "vastus": [(thigh, (0.04, -0.3, 0)), (thigh, (0.05, -0.44, 0)), (shank, (0.04, -0.08, 0))],
        "hamstring": [(thigh, (-0.03, -0.25, 0)), (shank, (-0.04, -0.05, 0))],
        "soleus": [(shank, (-0.03, -0.22, 0)), (foot, (-0.06, -0.02, 0))],
        "tibialis": [(shank, (0.03, -0.22, 0)), (foot, (0.06, -0.02, 0))],
    }
    for k, (name, points) in enumerate(muscles.items()):
        kind = opensim.Millard2012EquilibriumMuscle if k % 2 else opensim.Thelen2003Muscle
        add_muscle(model, name, points, 3000.0, 0.16, 0.06, kind).set_pennation_angle_at_optimal(
            0.2
        )
    return model
