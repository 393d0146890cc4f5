"""The surfaces in a movement's picture: the body in a pose, and what it holds or sits on."""

from typing import NamedTuple

import numpy as np
import trimesh

from myostage.analysis.anatomy import body_frames
from myostage.model.bones import bone_mesh
from myostage.model.model import Model, parts_of
from myostage.model.shapes import FLESH, MuscleShapes, triangles
from myostage.stage.figure import link_frames
from myostage.support.arrays import Bools, Floats, Ints

_BONE, _FLESH, _TENDON = (0.98, 0.90, 0.72), (0.80, 0.22, 0.20), (0.93, 0.80, 0.74)
_PROP = (0.25, 0.62, 0.50)
_TIPS = ("distal_thumb_r", "distph2_r", "distph3_r", "distph4_r")
_FINGER_RADIUS = 0.006


class Surface(NamedTuple):
    points: Floats
    normals: Floats
    colours: Floats
    triangles: Ints

    def only(self, kept: Bools) -> "Surface":
        """With the triangles whose points are kept."""
        return self._replace(triangles=self.triangles[kept[self.triangles[:, 0]]])


def joined(*surfaces: Surface) -> Surface:
    firsts = np.cumsum([0, *(len(each.points) for each in surfaces)])
    moved = [s._replace(triangles=s.triangles + n) for s, n in zip(surfaces, firsts, strict=False)]
    return Surface(*map(np.concatenate, zip(*moved, strict=True)))


class Anatomy:
    """A model's bones and muscles, in any pose."""

    def __init__(self, model: Model) -> None:
        self._parts = parts_of(model)
        self._bones, self._shapes = bone_mesh(model), MuscleShapes(self._parts)
        self._solver = self._parts.skeleton_solver()
        self.links = self._bones.links  # by point of the bones

    def frames(self, q: Floats) -> Floats:
        """(links, 4, 3): each link's origin and axes."""
        self._solver.locate(q[None].copy(), self._parts.markers[:0])
        return link_frames(self._solver)

    def bones(self, q: Floats) -> Surface:
        frames, mesh = self.frames(q)[self.links], self._bones
        points = frames[:, 0] + np.einsum("nk,nkj->nj", mesh.vertices, frames[:, 1:])
        normals = np.einsum("nk,nkj->nj", mesh.normals, frames[:, 1:])
        return Surface(
            points, normals, np.tile(_BONE, (len(points), 1)), mesh.triangles.astype(int)
        )

    def muscles(self, q: Floats) -> tuple[Surface, Ints]:
        """Also each point's link: the one that its muscle ends on."""
        self._solver.hold(q)
        self._shapes.shape(self._solver, np.zeros(3))
        rings = self._shapes.vertices()
        count, each = len(rings), rings.shape[1] * rings.shape[2]
        outward = rings - rings.mean(axis=2, keepdims=True)
        outward /= np.maximum(np.linalg.norm(outward, axis=3, keepdims=True), 1e-9)
        tint = np.array(_TENDON) + FLESH[:, None, None] * np.subtract(_FLESH, _TENDON)
        colours = np.broadcast_to(tint, rings.shape)
        faces = triangles() + each * np.arange(count)[:, None, None]
        seats, muscles = self._parts.skeleton.seats, self._parts.spec.muscles
        ends = [max(seats[m.points[k].body][0] for k in (0, -1)) for m in muscles]
        surface = Surface(
            rings.reshape(-1, 3),
            outward.reshape(-1, 3),
            colours.reshape(-1, 3),
            faces.reshape(-1, 3),
        )
        return surface, np.repeat(np.array(ends, int), each)

    def tip(self, link: int, q: Floats) -> Floats:
        """(frames, 3): the point of a link's bones that is farthest from its joint."""
        own = self._bones.vertices[self.links == link]
        far = own[np.argmax(np.linalg.norm(own, axis=1))] if len(own) else np.zeros(3)
        frames = np.array([self.frames(row)[link] for row in q])
        tips: Floats = frames[:, 0] + far @ frames[:, 1:]
        return tips

    def prop(self, kind: str, q: Floats) -> Surface:
        """For the built-in body's right hand in a grasp, or for its seat."""
        seats, frames = self._parts.skeleton.seats, self.frames(q)
        at = {body: frames[link, 0] for body, (link, _) in seats.items()}
        if kind == "seat":
            return _chair((at["femur_r"] + at["femur_l"]) / 2)
        thumb, index, middle, ring = (self.tip(seats[body][0], q[None])[0] for body in _TIPS)
        across = body_frames(self._parts, q[None], ["secondmc_r"])[1][
            0, 0, :, 0
        ]  # towards the thumb
        finger = np.array([at["2proxph_r"], at["midph2_r"], at["distph2_r"], index])
        pads = (finger[1:] + finger[:-1]) / 2
        if kind == "bead":
            return _solid(trimesh.creation.icosphere(2, 0.008), (thumb + index) / 2)
        if kind == "key":
            ahead = thumb - at["proximal_thumb_r"]
            ahead -= across * (ahead @ across)
            ahead /= np.linalg.norm(ahead)
            bow = (thumb + pads[1]) / 2
            blade = _rod(bow + 0.03 * ahead, 0.055 * ahead, 0.004)
            return joined(_rod(bow, 0.003 * across, 0.015), blade)
        if kind == "ball":
            centre, radius = _inscribed(np.array([*pads, middle, ring, thumb, at["3proxph_r"]]))
            return _solid(trimesh.creation.icosphere(3, radius), centre)
        touching = np.vstack([pads, thumb]) if kind == "can" else pads
        touching -= np.outer((touching - at["3proxph_r"]) @ across, across)
        centre, radius = _inscribed(touching)
        return _rod(centre, 0.1 * across, radius)


def _inscribed(points: Floats) -> tuple[Floats, float]:
    """The sphere, or circle, that the bones at these points rest on."""
    mean = points.mean(axis=0)
    offsets = points - mean
    squares = (offsets**2).sum(axis=1)
    centre = mean + np.linalg.lstsq(2 * offsets, squares - squares.mean(), rcond=1e-6)[0]
    return centre, float(np.linalg.norm(points - centre, axis=1).mean()) - _FINGER_RADIUS


def _chair(hips: Floats) -> Surface:
    top = hips[1] - 0.09
    # Each board's depth and height, and its middle: forward of the hips, and above the floor.
    boards = [(0.36, 0.04, 0.0, top - 0.02), (0.04, top + 0.4, -0.2, top / 2 + 0.2)]
    boards.append((0.04, top, 0.16, top / 2))
    boxes = (
        (trimesh.creation.box((d, h, 0.3)), (hips[0] + x, y, hips[2])) for d, h, x, y in boards
    )
    return joined(*(_solid(box, np.array(middle), flat=True) for box, middle in boxes))


def _rod(centre: Floats, along: Floats, radius: float) -> Surface:
    rod = trimesh.creation.cylinder(radius, segment=[-along / 2, along / 2], sections=48)
    return _solid(rod, centre, flat=True)


def _solid(mesh: trimesh.Trimesh, centre: Floats, flat: bool = False) -> Surface:
    if flat:
        mesh.unmerge_vertices()
    colours = np.tile(_PROP, (len(mesh.vertices), 1))
    return Surface(mesh.vertices + centre, mesh.vertex_normals, colours, np.array(mesh.faces))
