"""OpenSim's muscles: their paths and their force laws."""

import math

import numpy as np

from myostage.kernels import layout
from myostage.model import force_laws, transforms
from myostage.model.force_laws import STEEPEST_PENNATION, ForceLaw
from myostage.model.functions import Function
from myostage.model.osim import default_curves
from myostage.model.osim.components import ORIGIN, Components
from myostage.model.osim.functions import function_in
from myostage.model.osim.old_thelen import old_thelen
from myostage.model.osim.passive import passive_law, tendon_law
from myostage.model.spec import Motion, MuscleSpec, PointSpec, WrapSpec
from myostage.support.errors import unknown_name
from myostage.support.xmltree import Node

_SCHUTTE = ("Schutte1993Muscle_Deprecated", "Schutte1993Muscle")
# The least activation of each kind of muscle, where the file gives none.
_FLOORS = {
    "Thelen2003Muscle": 0.01,
    "Millard2012EquilibriumMuscle": 0.01,
    "DeGrooteFregly2016Muscle": 0.0,
    "RigidTendonMuscle": 0.0,
    "Thelen2003Muscle_Deprecated": 0.0,
    **dict.fromkeys(_SCHUTTE, 0.0),
}
_MILLARD = {
    "ActiveForceLengthCurve": {
        "min_norm_active_fiber_length": "shortest",
        "transition_norm_fiber_length": "transition",
        "max_norm_active_fiber_length": "longest",
        "shallow_ascending_slope": "shallow_slope",
    },
    "ForceVelocityCurve": {
        "concentric_slope_at_vmax": "concentric_end_slope",
        "concentric_slope_near_vmax": "concentric_slope",
        "isometric_slope": "isometric_slope",
        "eccentric_slope_at_vmax": "eccentric_end_slope",
        "eccentric_slope_near_vmax": "eccentric_slope",
        "max_eccentric_velocity_force_multiplier": "eccentric_force",
        "concentric_curviness": "concentric_curviness",
        "eccentric_curviness": "eccentric_curviness",
    },
}
_METHODS = {"hybrid": layout.HYBRID, "midpoint": layout.MIDPOINT, "axial": layout.AXIAL}


class MuscleReader:
    def __init__(self, components: Components) -> None:
        self._components = components
        self._surfaces: dict[str, tuple[Node, Node]] = {}
        for owner, _ in components.all:
            for surface in owner.find_all("WrapObjectSet/objects/*"):
                self._surfaces.setdefault(surface.name, (surface, owner))

    def read(self, node: Node) -> MuscleSpec:
        if node.tag not in _FLOORS:
            raise node.error(
                "is a kind of muscle that is not supported. Use Thelen, Millard equilibrium, "
                "De Groote, Schutte or rigid-tendon muscles."
            )
        paths = node.find_all("GeometryPath") or node.find_all("path/GeometryPath")
        if not paths:
            kinds = [each.tag for each in [*node, *node.find_all("path/*")] if "Path" in each.tag]
            found = f"has a {kinds[0]}, which is not supported" if kinds else "has no path"
            raise node.error(f"{found}. Give it a GeometryPath.")
        points = [self._point(each) for each in paths[0].find_all("PathPointSet/objects/*")]
        if len(points) < 2:
            raise node.error("has fewer than two path points. Give it an origin and an insertion.")
        uses = paths[0].find_all("PathWrapSet/objects/PathWrap")
        pennation = node.number("pennation_angle_at_optimal", 0.0)
        if not 0 <= pennation < math.pi / 2:
            raise node.error(f"has a pennation of {pennation:g}. Give radians, from 0 to pi/2.")
        strength = node.number("max_isometric_force", 1000.0)
        if not 0 <= strength < math.inf:
            raise node.error(f"has a maximum force of {strength:g}. Give newtons, zero or more.")
        floor, ceiling = _activation_range(node)
        law = _law(node)
        return MuscleSpec(
            node.name,
            points,
            [self._wrap(use, len(points)) for use in uses],
            law,
            strength,
            node.positive("optimal_fiber_length", 0.1),
            node.number("tendon_slack_length", 0.2),
            pennation,
            node.positive("max_contraction_velocity", 10.0),
            floor,
            ceiling,
            passive_law(node, law),
            tendon_law(node, law),
        )

    def _point(self, node: Node) -> PointSpec:
        body, frame = self._components.frame(node, "parent_frame")
        if node.tag in ("PathPoint", "ConditionalPathPoint"):
            point = PointSpec(body, transforms.apply(frame, node.numbers("location", ORIGIN)))
            if node.tag == "ConditionalPathPoint":
                lower, upper = node.numbers("range", (0.0, 0.0))
                point.condition = self._components.coordinate(node, "coordinate"), lower, upper
            return point
        if node.tag != "MovingPathPoint":
            raise node.error("is a kind of path point that is not supported.")
        point = PointSpec(body, frame[:3, 3].copy())
        for name, direction in zip("xyz", frame[:3, :3].T, strict=True):
            function = function_in(node, f"{name}_location")
            if function is None:
                continue
            if function.is_constant or not node.text(f"socket_{name}_coordinate"):
                point.position += function(0.0) * direction
            else:
                coordinate = self._components.coordinate(node, f"{name}_coordinate")
                point.movers.append(Motion(True, direction, coordinate, function))
        return point

    def _wrap(self, use: Node, points: int) -> WrapSpec:
        name = use.text("wrap_object")
        if name not in self._surfaces:
            raise unknown_name("wrap object", name, self._surfaces, use.where)
        surface, owner = self._surfaces[name]
        body, frame = self._components.placement(owner)
        rotation = transforms.from_xyz_angles(surface.numbers("xyz_body_rotation", ORIGIN))
        frame = frame @ transforms.transform(rotation, surface.numbers("translation", ORIGIN))
        first, last = (int(end) for end in use.numbers("range", (-1, -1)))
        first, last = max(first, 1) - 1, (points if last < 1 else min(last, points)) - 1
        if not surface.flag("active", True):
            # It stays in the list, since OpenSim treats paths with several wraps differently.
            return WrapSpec(layout.OPENSIM_CYLINDER, body, frame, ORIGIN, 0, 0)
        method = use.text("method", "hybrid").lower()
        if method not in _METHODS:
            raise unknown_name("wrapping method", method, _METHODS, use.where)
        kind, size = _shape(surface)
        return WrapSpec(kind, body, frame, size, first, last, *_quadrant(surface), _METHODS[method])


def _shape(node: Node) -> tuple[int, tuple[float, float, float]]:
    if node.tag == "WrapCylinder":
        return layout.OPENSIM_CYLINDER, (node.positive("radius"), node.number("length", 1.0), 0.0)
    if node.tag == "WrapSphere":
        return layout.OPENSIM_SPHERE, (node.positive("radius"), 0.0, 0.0)
    if node.tag == "WrapTorus":
        radii = node.positive("inner_radius"), node.positive("outer_radius")
        return layout.OPENSIM_TORUS, (*radii, 0.0)
    if node.tag != "WrapEllipsoid":
        raise node.error(
            "is a kind of wrap object that is not supported. Use a cylinder, sphere, ellipsoid "
            "or torus."
        )
    x, y, z = node.numbers("dimensions", ORIGIN)
    if min(x, y, z) <= 0:
        raise node.error("needs three <dimensions> above zero.")
    return layout.OPENSIM_ELLIPSOID, (x, y, z)


def _quadrant(node: Node) -> tuple[int, float]:
    text = node.text("quadrant", "all").lower()
    if text == "all":
        return 0, 0.0
    if text.lstrip("+-") not in ("x", "y", "z"):
        raise node.error(f"has the quadrant {text!r}. Write all, or one of x, -x, y, -y, z, -z.")
    return "xyz".index(text[-1]), -1.0 if text[0] == "-" else 1.0


def _activation_range(node: Node) -> tuple[float, float]:
    floor = max(node.number("min_control", _FLOORS[node.tag]), 0.0)
    if node.tag in ("Thelen2003Muscle", "Millard2012EquilibriumMuscle"):
        floor = max(floor, node.number("minimum_activation", 0.01))
    ceiling = min(node.number("max_control", 1.0), 1.0)
    if floor > ceiling:
        raise node.error(f"has controls from {floor:g} to {ceiling:g}. Put them within 0 to 1.")
    return floor, ceiling


def _law(node: Node) -> ForceLaw:
    steepest = node.number("maximum_pennation_angle", STEEPEST_PENNATION)
    if node.tag == "Thelen2003Muscle":
        return force_laws.Thelen(
            node.positive("KshapeActive", 0.45),
            node.positive("Af", 0.25),
            node.positive("Flen", 1.4),
            node.positive("fv_linear_extrap_threshold", 0.95),
            steepest,
        )
    if node.tag == "Millard2012EquilibriumMuscle":
        return _millard(node, steepest)
    if node.tag == "DeGrooteFregly2016Muscle":
        return force_laws.DeGroote(node.positive("active_force_width_scale", 1.0))
    if node.tag == "Thelen2003Muscle_Deprecated":
        return old_thelen(node)

    def curve(name: str, default: Function) -> Function:
        return function_in(node, name) or default

    if node.tag == "RigidTendonMuscle":
        return force_laws.RigidTendon(
            curve("active_force_length_curve", default_curves.ACTIVE_LENGTH),
            curve("force_velocity_curve", default_curves.VELOCITY),
        )
    return force_laws.Schutte(
        curve("active_force_length_curve", default_curves.ACTIVE_LENGTH),
        function_in(node, "passive_force_length_curve"),
        curve("tendon_force_length_curve", default_curves.TENDON),
    )


def _millard(node: Node, steepest: float) -> ForceLaw:
    settings = {"steepest": steepest}
    for tag, fields in _MILLARD.items():
        curve = node.child(tag)
        if curve is not None:
            settings |= {ours: curve.number(its) for its, ours in fields.items() if curve.text(its)}
    # OpenSim keeps the curves clear of zero only for an elastic tendon with no fibre damping.
    elastic = not node.flag("ignore_tendon_compliance", False)
    if elastic and node.number("fiber_damping", 0.1) < 0.001:
        curve = node.child("ActiveForceLengthCurve")
        least = 0.1 if curve is None else curve.number("minimum_value", 0.1)
        settings["least_force"] = least or 0.1
    else:
        settings |= {"concentric_end_slope": 0.0, "eccentric_end_slope": 0.0}
    law = force_laws.Millard(**settings)
    if not np.all(np.diff([0, law.shortest, law.transition, 0.95, law.longest - 0.15]) >= 0):
        raise node.error("has an ActiveForceLengthCurve whose lengths are out of order.")
    return law
