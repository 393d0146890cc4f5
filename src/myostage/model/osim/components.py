"""The tree of named components in an `.osim` file, and the sockets that connect them."""

import posixpath
from collections.abc import Iterator

import numpy as np

from myostage.model import transforms
from myostage.model.spec import GROUND
from myostage.support.arrays import Floats
from myostage.support.errors import unknown_name
from myostage.support.xmltree import Node

ORIGIN = (0.0, 0.0, 0.0)

# Properties that hold components without being part of their paths.
_LISTS = ("objects", "components", "frames", "coordinates")
_SETS = (
    "BodySet",
    "JointSet",
    "ConstraintSet",
    "ForceSet",
    "MarkerSet",
    "ControllerSet",
    "ContactGeometrySet",
    "ComponentSet",
    "ProbeSet",
)


class Components:
    """Every component of a model, wherever in the file it sits."""

    def __init__(self, model: Node) -> None:
        self._by_path: dict[str, Node] = {}
        self._paths: dict[object, str] = {}
        self.all: list[tuple[Node, str]] = []  # each with the set that holds it, if one does
        for each in model:
            if each.tag in _SETS:
                for member in self._members(each):
                    self._add(member, f"/{each.tag.lower()}", each.tag)
            elif each.tag == "Ground":
                self._add(each, "", "")
        for member in self._members(model):
            self._add(member, "", "")

    @staticmethod
    def _members(owner: Node) -> Iterator[Node]:
        for holder in _LISTS:
            yield from owner.find_all(f"{holder}/*")

    def _add(self, node: Node, parent: str, holder: str) -> None:
        path = f"{parent}/{node.name}"
        self._by_path.setdefault(path, node)
        self._paths[node.element] = path
        self.all.append((node, holder))
        for member in self._members(node):
            self._add(member, path, "")

    def tagged(self, tag: str) -> list[Node]:
        return [node for node, _ in self.all if node.tag == tag]

    def connected(self, node: Node, socket: str, kinds: tuple[str, ...], kind: str) -> Node:
        """The component of one of `kinds` that a socket names, by path or else by its own name."""
        target = node.text(f"socket_{socket}") or node.text(f"socket_{socket}_connectee_name")
        if not target:
            raise node.error(f"has no <socket_{socket}>. Connect it to a {kind}.")
        path = posixpath.normpath(posixpath.join(self._paths.get(node.element, "/"), target))
        found = self._by_path.get(path)
        if found is not None and found.tag not in kinds:
            raise node.error(f"is attached to {found.label}, which is not supported as a {kind}.")
        if found is not None:
            return found
        name = posixpath.basename(target)
        candidates = [each for each, _ in self.all if each.tag in kinds]
        named = [each for each in candidates if each.name == name]
        if not named:
            raise unknown_name(kind, name, (each.name for each in candidates), node.where)
        if len(named) > 1:
            raise node.error(f"names the {kind} {target!r}, and there are several. Give its path.")
        return named[0]

    def frame(self, node: Node, socket: str) -> tuple[str, Floats]:
        """The body that a socket's frame is fixed to, and the frame's transform in that body."""
        kinds = ("Ground", "Body", "PhysicalOffsetFrame")
        return self.placement(self.connected(node, socket, kinds, "frame"))

    def placement(self, frame: Node) -> tuple[str, Floats]:
        offset = np.eye(4)
        for _ in range(len(self.all)):
            if frame.tag != "PhysicalOffsetFrame":
                return (GROUND if frame.tag == "Ground" else frame.name), offset
            rotation = transforms.from_xyz_angles(frame.numbers("orientation", ORIGIN))
            offset = transforms.transform(rotation, frame.numbers("translation", ORIGIN)) @ offset
            kinds = ("Ground", "Body", "PhysicalOffsetFrame")
            frame = self.connected(frame, "parent", kinds, "frame")
        raise frame.error("is, in the end, its own parent. Attach it to a body.")

    def coordinate(self, node: Node, socket: str) -> str:
        return self.connected(node, socket, ("Coordinate",), "coordinate").name
