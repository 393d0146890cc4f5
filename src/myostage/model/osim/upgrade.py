"""Brings a model saved by OpenSim 2.4 to 3.3, or by a beta of 4.0, into the form of version 40000.

Each step goes by what an element holds, since the betas made their changes one at a time. Only
what the reader uses is converted.
"""

import re

from myostage.model.osim.components import ORIGIN
from myostage.model.osim.editing import add, add_frame, holder, move, remove, written
from myostage.model.osim.joints import coordinate_count
from myostage.model.osim.old_meshes import upgrade_meshes
from myostage.model.spec import GROUND
from myostage.support.xmltree import Node

OLDEST, CURRENT = 20302, 40000
_LAST_OF_3 = 30499
_TRUE_LEAST_CONTROLS = 30513  # before it, a least control of 0 was written whatever the muscle's
_ON_BODIES = ("Marker", "PathPoint", "ConditionalPathPoint", "MovingPathPoint")
_ACTUATORS = {
    "GeneralizedForce": "CoordinateActuator",
    "Force": "PointActuator",
    "Torque": "TorqueActuator",
}
_SOCKETS = {"parent_body": "parent_frame", "child_body": "child_frame"}
_MARKER_SOCKETS = {"reference_frame": "parent_frame", "body": "parent_frame"}


def upgrade(model: Node, version: int) -> list[str]:
    """Change the tree in place. Returns how the result differs from what the file says."""
    _free_the_ground(model)
    _free_the_joints(model)
    move(model.find_all("FrameSet/objects/*"), holder(model, "components"))
    changes = _rename(model, version)
    _connectors_to_sockets(model)
    for joint in model.find_all("JointSet/objects/*"):
        _upgrade_frames(joint)
        _upgrade_coordinates(joint)
    for body in model.find_all("BodySet/objects/Body"):
        if version <= _LAST_OF_3 and not body.find_all("inertia"):
            changes += _upgrade_inertia(body)
    for body in [*model.find_all("Ground"), *model.find_all("BodySet/objects/Body")]:
        upgrade_meshes(body)
    for tag in _ON_BODIES:
        for point in model.find_all(f"*/objects//{tag}"):
            _attach(point)
    _upgrade_forces(model, version)
    return changes


def _body_path(name: str) -> str:
    return f"/{name}" if name == GROUND else f"/bodyset/{name}"


def _free_the_ground(model: Node) -> None:
    for body in model.find_all("BodySet/objects/Body"):
        if body.name == GROUND:
            body.element.tag = "Ground"
            # First, as in OpenSim, where the first wrap object of a name is the one used.
            model.element.insert(0, body.element)


def _free_the_joints(model: Node) -> None:
    for body in model.find_all("BodySet/objects/Body"):
        for joint in body.find_all("Joint/*"):
            if not joint.text("parent_body"):
                raise joint.error("has no <parent_body>. Name the body that it hangs from.")
            add(joint, "socket_parent_frame", _body_path(joint.text("parent_body")))
            add(joint, "socket_child_frame", _body_path(body.name))
            move([joint], holder(model, "JointSet", "objects"))


def _rename(model: Node, version: int) -> list[str]:
    """Version 3 let names be missing or repeated, and hold spaces."""
    changes = []
    for kind in ("JointSet", "ForceSet", "MarkerSet"):
        nodes = model.find_all(f"{kind}/objects/*")
        taken: set[str] = set()
        for node in nodes:
            wanted = node.name or node.tag.lower()
            # A marker keeps its spaces, since the lab's recordings have them too.
            if version <= _LAST_OF_3 and kind != "MarkerSet":
                wanted = "".join(wanted.split())
            name, count = wanted, 0
            while name in taken:
                name, count = f"{wanted}_{count}", count + 1
            taken.add(name)
            if name != node.name and kind != "JointSet":
                changes.append(f"{node.label} (line {node.element.sourceline}) is named {name!r}.")
            node.element.set("name", name)
    return changes


def _connectors_to_sockets(model: Node) -> None:
    """The betas spelt a connection in three ways, and left the sets out of its path."""
    sets = {
        node.name: f"/{kind.lower()}"
        for kind in ("JointSet", "BodySet")
        for node in model.find_all(f"{kind}/objects/*")
    }
    joints = {node.name for node in model.find_all("JointSet/objects/*")}
    for node in model.find_all(".//*"):
        owner = node.element.getparent()
        if owner is None:
            continue
        if spelt := re.fullmatch(r"(?:connector|socket)_(\w+)_connectee_name", node.tag):
            socket, target = spelt[1], (node.element.text or "").strip()
        elif owner.tag == "connectors":
            socket, target, owner = node.name, node.text("connectee_name"), owner.getparent()
        else:
            continue
        if owner is None:
            continue
        socket = (_MARKER_SOCKETS if owner.tag in _ON_BODIES else _SOCKETS).get(socket, socket)
        steps = [step for step in target.split("/") if step not in ("", ".", "..")]
        if target.startswith("/") and steps[:1] == [model.name]:
            steps = steps[1:]
        if steps and steps[0] in sets and "/" in target:
            # A joint may have its body's name, and only what it holds can be connected to.
            within = "/jointset" if steps[1:] and steps[0] in joints else sets[steps[0]]
            target = "/".join([within, *steps])
        add(node.wrap(owner), f"socket_{socket}", target)
        remove(node)


def _upgrade_frames(joint: Node) -> None:
    sockets = [joint.find_all(f"socket_{end}_frame") for end in ("parent", "child")]
    if not all(sockets):
        return  # The reader names what is missing.
    parent, child = (found[0] for found in sockets)
    for end, socket, suffixes in (
        ("parent", parent, ["_in_parent"]),
        ("child", child, ["_in_child", ""]),
    ):
        offset = [
            joint.numbers(next((t for t in tags if joint.find_all(t)), tags[-1]), ORIGIN)
            for tags in ([part + each for each in suffixes] for part in ("location", "orientation"))
        ]
        if offset != [ORIGIN, ORIGIN]:
            name, target = f"{end}_side", socket.element.text or ""
            add_frame(holder(joint, "frames"), name, target, *map(written, offset))
            socket.element.text = name
    if joint.flag("reverse", False):
        parent.element.tag, child.element.tag = child.tag, parent.tag


def _upgrade_coordinates(joint: Node) -> None:
    """OpenSim makes the coordinates that a joint needs and does not list."""
    coordinates = holder(joint, "coordinates")
    move(joint.find_all("CoordinateSet/objects/Coordinate"), coordinates)
    listed = [each.name for each in coordinates]
    needed = [f"{joint.name}_coord_{k}" for k in range(len(listed), coordinate_count(joint.tag))]
    for axis in joint.find_all("SpatialTransform/TransformAxis"):
        needed += axis.text("coordinates").split()
    for name in dict.fromkeys(needed):
        if name not in listed:
            add(add(coordinates, "Coordinate", name=name), "range", "-10 10")


def _upgrade_inertia(body: Node) -> list[str]:
    moments, products = (
        [f"inertia_{k}" for k in each.split()] for each in ("xx yy zz", "xy xz yz")
    )
    values = [body.number(tag, float(tag in moments)) for tag in [*moments, *products]]
    add(body, "inertia", written(values))
    missing = [tag for tag in moments if not body.text(tag)]
    return [f"{body.label} has no <{tag}>, so it is 1 kg m2, as in OpenSim." for tag in missing]


def _attach(point: Node) -> None:
    if point.text("body") and not point.find_all("socket_parent_frame"):
        add(point, "socket_parent_frame", _body_path(point.text("body")))
    for tag in ("coordinate", "x_coordinate", "y_coordinate", "z_coordinate"):
        if point.text(tag):
            add(point, f"socket_{tag}", point.text(tag))


def _upgrade_forces(model: Node, version: int) -> None:
    for kind, switch in (("ForceSet", "appliesForce"), ("ConstraintSet", "isEnforced")):
        for node in model.find_all(f"{kind}/objects/*"):
            if node.flag("isDisabled", False):
                holder(node, switch).element.text = "false"
    forces = model.find_all("ForceSet/objects/*")
    if version < _TRUE_LEAST_CONTROLS:
        for node in [*forces, *model.find_all("defaults/*")]:
            for least in node.find_all("min_control"):
                if "Muscle" in node.tag and node.number("min_control", 0.0) == 0:
                    remove(least)
    for node in forces:
        node.element.tag = _ACTUATORS.get(node.tag, node.tag)
        # OpenSim 4 reads that name only in older files, and here would silently take zero.
        if node.number("pennation_angle", 0.0) and not node.find_all("pennation_angle_at_optimal"):
            raise node.error(
                "has <pennation_angle>, which is from before this file's version. Rename it "
                "<pennation_angle_at_optimal>."
            )
