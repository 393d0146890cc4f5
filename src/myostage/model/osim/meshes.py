"""Which mesh files an `.osim` model shows, and where. The files are read only to draw them."""

import numpy as np

from myostage.model.osim.components import Components
from myostage.model.spec import GROUND, MeshSpec
from myostage.support.errors import MyostageError
from myostage.support.xmltree import Node

_FRAMES = ("Ground", "Body", "PhysicalOffsetFrame")


def read_meshes(components: Components) -> list[MeshSpec]:
    meshes = [
        _mesh(node, owner, components)
        for owner, _ in components.all
        if owner.tag in _FRAMES
        for node in owner.find_all("attached_geometry/Mesh")
    ]
    meshes += [_mesh(node, None, components) for node in components.tagged("Mesh")]
    return [mesh for mesh in meshes if mesh is not None]


def _mesh(node: Node, owner: Node | None, components: Components) -> MeshSpec | None:
    """A fault in how a model looks must not stop it from being analysed, so it is only noted."""
    name, body = node.text("mesh_file"), GROUND
    try:
        appearance = node.child("Appearance")
        if not name or (appearance is not None and not appearance.flag("visible", True)):
            return None
        body, frame = components.placement(owner) if owner else components.frame(node, "frame")
        scale = node.numbers("scale_factors", (1.0, 1.0, 1.0))
        if not np.isfinite(scale).all():
            raise node.error("has <scale_factors> that are not finite.")
        return MeshSpec(body, frame @ np.diag([*scale, 1.0]), name)
    except MyostageError as error:
        fault = str(error).removeprefix(f"{node.path}, ")
        return MeshSpec(body, np.eye(4), name, f"the model's {fault}")
