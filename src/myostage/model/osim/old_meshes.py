"""Turns a body's `VisibleObject`, from before OpenSim 4, into meshes on offset frames."""

import numpy as np

from myostage.model.osim.editing import add, add_frame, holder, move, written
from myostage.support.errors import MyostageError
from myostage.support.xmltree import Node

_UNSCALED = (1.0, 1.0, 1.0)
_HIDDEN = "0"


def upgrade_meshes(body: Node) -> None:
    for mesh in body.find_all("geometry/Mesh"):
        if mesh.text("frame_name"):
            add(mesh, "socket_frame", mesh.text("frame_name"))
        placed = mesh.text("socket_frame") not in ("", "..")
        move([mesh], holder(body, "components" if placed else "attached_geometry"))
    for visible in body.find_all("VisibleObject")[:1]:
        whole = _frame(body, "visible", visible)
        parts = visible.find_all("GeometrySet/objects/DisplayGeometry")
        for k, part in enumerate(parts):
            if part.text("display_preference") != _HIDDEN:
                frame = _frame(whole, f"part{k}", part)
                _add_mesh(frame, part.text("geometry_file"), [visible, part])
        for file in [] if parts else visible.text("geometry_files").split():
            _add_mesh(whole, file, [visible])


def _frame(owner: Node, name: str, source: Node) -> Node:
    """A `transform` is three angles and then a translation, which is never scaled."""
    words = source.text("transform").split()
    angles, translation = " ".join(words[:3]), " ".join(words[3:])
    return add_frame(holder(owner, "components"), name, "..", translation, angles)


def _add_mesh(frame: Node, file: str, scaled_by: list[Node]) -> None:
    mesh = add(holder(frame, "attached_geometry"), "Mesh")
    add(mesh, "mesh_file", file)
    scale = np.ones(3)
    for each in scaled_by:
        try:
            scale *= each.numbers("scale_factors", _UNSCALED)
        except MyostageError:
            # Passed on as it stands, to be noted when meshes are read and not to stop an analysis.
            add(mesh, "scale_factors", each.text("scale_factors"))
            return
    add(mesh, "scale_factors", written(scale))
