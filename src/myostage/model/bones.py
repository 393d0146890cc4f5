"""A model's bones as one mesh, with each vertex fixed to one of the kernels' links."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from myostage.model.meshes import tidy
from myostage.model.meshes.files import find_mesh, geometry_folders, read_mesh
from myostage.model.meshes.simple import simple_bones
from myostage.model.model import Model, parts_of
from myostage.model.spec import ModelSpec, Surface
from myostage.support.arrays import Floats
from myostage.support.errors import listed

_MOST_TRIANGLES = 140_000
_FEWEST_IN_A_MESH = 200


@dataclass(frozen=True)
class Bones:
    vertices: NDArray[np.float32]  # (n, 3), each in its link's frame
    normals: NDArray[np.float32]  # (n, 3), in the same frame
    links: NDArray[np.uint16]  # (n,)
    triangles: NDArray[np.uint32]  # (m, 3), anticlockwise from outside
    notice: str | None  # why some bones are drawn simply
    pieces: list[tuple[str, int]]  # each mesh's body and its count of triangles, in order


def bone_mesh(model: Model, geometry: Path | None = None) -> Bones:
    """Mesh files are sought in `geometry`, then in a Geometry folder beside or above the model."""
    parts = parts_of(model)
    pieces, notice = _surfaces(parts.spec, geometry_folders(parts.spec.source, geometry))
    vertices: list[Floats] = [np.empty((0, 3))]
    normals: list[Floats] = [np.empty((0, 3))]
    links, triangles = [np.empty(0, int)], [np.empty((0, 3), int)]
    allowances = _allowances([surface for _, surface in pieces])
    for (body, surface), most in zip(pieces, allowances, strict=True):
        link, seat = parts.skeleton.seats[body]
        surface = tidy.outwards(tidy.simplified(surface, most)).moved(seat)
        triangles.append(surface.triangles + sum(map(len, vertices)))
        vertices.append(surface.vertices)
        normals.append(tidy.vertex_normals(surface))
        links.append(np.full(len(surface.vertices), link))
    return Bones(
        np.concatenate(vertices).astype(np.float32),
        np.concatenate(normals).astype(np.float32),
        np.concatenate(links).astype(np.uint16),
        np.concatenate(triangles).astype(np.uint32),
        notice,
        [(body, len(each)) for (body, _), each in zip(pieces, triangles[1:], strict=True)],
    )


def _surfaces(spec: ModelSpec, folders: list[Path]) -> tuple[list[tuple[str, Surface]], str | None]:
    """Each surface with the body whose frame it is in, and the notice."""
    pieces: list[tuple[str, Surface]] = []
    faults: dict[str, str | None] = {}  # by file name; None if it was not found
    bare = set() if spec.meshes else {body.name for body in spec.bodies}
    for mesh in spec.meshes:
        if isinstance(mesh.source, Surface):
            surface = mesh.source.moved(mesh.frame)
            if mesh.omit is not None:
                surface = tidy.without_parts_in(surface, mesh.omit)
            pieces.append((mesh.body, surface))
            continue
        try:
            if mesh.fault:
                raise ValueError(mesh.fault)
            if path := find_mesh(mesh.source, folders):
                pieces.append((mesh.body, read_mesh(path).moved(mesh.frame)))
                continue
            faults[mesh.source] = None
        except ValueError as error:
            faults[mesh.source] = str(error)[:200].rstrip(".")
        bare.add(mesh.body)
    if bare:
        simple = simple_bones(spec)
        pieces += [(body, bone) for body in simple if body in bare for bone in simple[body]]
    pieces = [(body, tidy.welded(surface)) for body, surface in pieces]
    return [piece for piece in pieces if len(piece[1].triangles)], _notice(spec, faults)


def _notice(spec: ModelSpec, faults: dict[str, str | None]) -> str | None:
    if not spec.meshes:
        return f"{spec.name} has no bone meshes, so simple bones are drawn."
    if not faults:
        return None
    sentences = ["Simple bones stand in for some meshes."]
    if missing := [name for name, fault in faults.items() if fault is None]:
        sentences.append(
            f"Not found: {listed(missing, 3)}. Put the meshes in a folder named Geometry beside "
            "the model, or give their folder with --geometry."
        )
    if unreadable := [f"{name} ({fault})" for name, fault in faults.items() if fault]:
        sentences.append(f"Could not be read: {listed(unreadable, 3)}.")
    return " ".join(sentences)


def _allowances(surfaces: list[Surface]) -> list[int]:
    """How many triangles each may keep. Those that are finest for their size give up the most."""
    counts = np.array([len(surface.triangles) for surface in surfaces])
    if counts.sum() <= _MOST_TRIANGLES:
        return [int(count) for count in counts]
    sizes = np.sqrt([tidy.area(surface) for surface in surfaces])
    low, high = 1e-3, 1e12  # triangles a metre
    while high > 1.01 * low:
        middle = math.sqrt(low * high)
        total = np.minimum(counts, np.maximum(middle * sizes, _FEWEST_IN_A_MESH)).sum()
        low, high = (low, middle) if total > _MOST_TRIANGLES else (middle, high)
    return [max(int(low * size), _FEWEST_IN_A_MESH) for size in sizes]
