"""Puts an `.osim` model together, and decides what to ignore and what to refuse."""

from collections import Counter

import numpy as np

from myostage.model import transforms
from myostage.model.osim.components import ORIGIN, Components
from myostage.model.osim.functions import function_in
from myostage.model.osim.joints import Joint, read_joint
from myostage.model.osim.meshes import read_meshes
from myostage.model.osim.muscles import MuscleReader
from myostage.model.osim.upgrade import CURRENT, OLDEST, upgrade
from myostage.model.spec import GROUND, BodySpec, Coupling, ModelSpec, Station
from myostage.support.errors import MyostageError, listed, unknown_name
from myostage.support.xmltree import Node

# Measured loads stand in for contact, and reserves for every actuator that is not a muscle.
_REPLACED = ("Contact", "HuntCrossley", "ElasticFoundation", "HalfSpace", "Actuator")
_PASSIVE = ("Force", "Ligament", "Spring", "Damper", "Bushing")
_STRUCTURE = ("Ground", "Body", "Coordinate", "PhysicalOffsetFrame", "Marker", "Station")


def read_osim(document: Node) -> ModelSpec:
    model, version = _model_in(document)
    for node in model.find_all(".//*[@file]"):
        if file := node.element.get("file"):
            raise node.error(
                f"is kept in another file, {file}, which is not read. Put its contents here."
            )
    changes = upgrade(model, version) if version < CURRENT else []
    components = Components(model)
    gravity = np.array(model.numbers("gravity", (0.0, -9.80665, 0.0)))
    spec = ModelSpec(model.name or document.path.stem, "osim", document.path.resolve(), gravity)
    spec.changes += changes
    parts = _sort(components, spec)
    _refuse_constraints(parts["constraint"])
    joints = [read_joint(node, components) for node in parts["joint"]]
    for nodes in (components.tagged(tag) for tag in ("Body", "Coordinate", "Marker")):
        _refuse_repeats(nodes)
    _refuse_repeats(parts["muscle"])
    spec.coordinates = [coordinate for joint in joints for coordinate in joint.coordinates]
    if not spec.coordinates:
        raise model.error("has no coordinates, so nothing in it can move.")
    spec.bodies = _grow_tree(components.tagged("Body"), joints)
    spec.couplings = [_coupling(node, spec) for node in parts["constraint"]]
    for node in components.tagged("Marker"):
        body, frame = components.frame(node, "parent_frame")
        position = transforms.apply(frame, node.numbers("location", ORIGIN))
        spec.markers[node.name] = Station(body, position)
    spec.meshes = read_meshes(components)
    reader = MuscleReader(components)
    spec.muscles = [reader.read(node) for node in parts["muscle"]]
    for node in parts["passive"]:
        # Net joint moments include passive forces, but the muscles' share of them does not.
        if spec.muscles:
            switch = "<appliesForce> to false" if version > 30508 else "<isDisabled> to true"
            raise node.error(
                "is not supported, and would change the muscle forces. To analyse without it, "
                f"remove it or set its {switch}."
            )
        spec.ignored.append(node.label)
    return spec


def _model_in(document: Node) -> tuple[Node, int]:
    # The first versions had no document around the model.
    model = document if document.tag == "Model" else document.child("Model")
    if model is None:
        found = listed(each.tag for each in document) or "nothing"
        raise MyostageError(
            f"{document.path}: this holds {found}, not a Model. Give an .osim file."
        )
    version = document.element.get("Version", "").strip() or "not given"
    if not version.isdecimal() or int(version) < OLDEST:
        raise MyostageError(
            f"{document.path}: the file's version is {version}, and {OLDEST} or later is needed. "
            "Open the model in OpenSim 3.3 or 4 and save it again."
        )
    return model, int(version)


def _sort(components: Components, spec: ModelSpec) -> dict[str, list[Node]]:
    """Group the components that matter, and list the others in `spec.ignored`."""
    parts: dict[str, list[Node]] = {"joint": [], "constraint": [], "muscle": [], "passive": []}
    for node, holder in components.all:
        tag = node.tag
        if tag in _STRUCTURE:
            continue
        if not (node.flag("appliesForce", True) and node.flag("isEnforced", True)):
            spec.ignored.append(f"{node.label} (switched off)")
        elif holder == "JointSet" or tag.endswith("Joint"):
            parts["joint"].append(node)
        elif holder == "ConstraintSet" or tag.endswith("Constraint"):
            parts["constraint"].append(node)
        elif node.text("max_isometric_force") or tag.removesuffix("_Deprecated").endswith("Muscle"):
            parts["muscle"].append(node)
        elif any(word in tag for word in _REPLACED) or tag.endswith(("Reporter", "Probe")):
            spec.ignored.append(node.label)
        elif holder == "ForceSet" or any(word in tag for word in _PASSIVE):
            parts["passive"].append(node)
        else:
            spec.ignored.append(node.label)
    return parts


def _refuse_constraints(constraints: list[Node]) -> None:
    for node in constraints:
        if node.tag != "CoordinateCouplerConstraint":
            raise node.error(
                "makes a closed loop, which is not supported. Use a model whose only constraints "
                "are coordinate couplers."
            )


def _refuse_repeats(nodes: list[Node]) -> None:
    counts = Counter(node.name for node in nodes)
    for node in reversed(nodes):
        if counts[node.name] > 1:
            raise node.error("has the name of another of its kind. Rename one of them.")


def _grow_tree(bodies: list[Node], joints: list[Joint]) -> list[BodySpec]:
    """Bodies in order from the ground outwards."""
    unplaced = {node.name: node for node in bodies}
    placed, tree = {GROUND}, []
    waiting = list(joints)
    while joint := next((j for j in waiting if {j.parent, j.child} & placed), None):
        waiting = [other for other in waiting if other is not joint]
        if {joint.parent, joint.child} <= placed:
            raise joint.node.error("makes a closed loop, which is not supported.")
        joint = joint if joint.parent in placed else joint.reversed()
        placed.add(joint.child)
        tree.append(_body(unplaced.pop(joint.child), joint))
    for node in unplaced.values():
        raise node.error("is not joined to the ground. Give it a joint.")
    return tree


def _body(node: Node, joint: Joint) -> BodySpec:
    mass = node.number("mass", 0.0)
    if not 0 <= mass < np.inf:
        raise node.error(f"has a mass of {mass:g}. Give kilograms, zero or more.")
    inertia = np.array(node.numbers("inertia", (0.0,) * 6))[[[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
    # OpenSim takes no notice of a massless body's inertia, and older models often give one.
    inertia *= mass > 0
    centre = np.array(node.numbers("mass_center", ORIGIN))
    return BodySpec(node.name, joint.parent, joint.steps, mass, centre, inertia)


def _coupling(node: Node, spec: ModelSpec) -> Coupling:
    sources = node.text("independent_coordinate_names").split()
    dependent = node.text("dependent_coordinate_name")
    if len(sources) != 1:
        raise node.error(f"follows {len(sources)} coordinates. Only one is supported.")
    coordinates = {coordinate.name: coordinate for coordinate in spec.coordinates}
    for name in (dependent, *sources):
        if name not in coordinates:
            raise unknown_name("coordinate", name, coordinates, node.where)
    if coordinates[dependent].locked and not coordinates[sources[0]].locked:
        raise node.error(f"drives {dependent}, which is locked. Unlock it, or lock {sources[0]}.")
    function = function_in(node, "coupled_coordinates_function")
    if function is None:
        raise node.error("has no <coupled_coordinates_function>. Add it.")
    return Coupling(dependent, sources[0], function.scaled(node.number("scale_factor", 1.0)))
