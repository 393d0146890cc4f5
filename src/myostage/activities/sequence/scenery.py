"""The surfaces in a movement's picture: the body in a pose, and what it holds or sits on."""

from typing import NamedTuple

import numpy as np
import trimesh

from myostage.model.bones import bone_mesh
from myostage.model.model import Model, parts_of
from myostage.model.shapes import FLESH, MuscleShapes, triangles
from myostage.stage.figure import link_frames
from myostage.support.arrays import Bools, Floats, Ints

_BONE, _FLESH, _TENDON = (0.98, 0.90, 0.72), (0.80, 0.22, 0.20), (0.93, 0.80, 0.74)
_PROP = (0.25, 0.62, 0.50)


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
        surface = Surface(*(x.reshape(-1, 3) for x in (rings, outward, colours, faces)))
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

        def joint(body: str) -> Floats:
            origin: Floats = frames[seats[body][0], 0]
            return origin

        if kind == "seat":
            hips = (joint("femur_r") + joint("femur_l")) / 2
            top = hips[1] - 0.09
            boxes = [
                ((0.42, 0.04, 0.42), (0.05, top - 0.02)),
                ((0.04, top + 0.4, 0.42), (-0.2, top / 2 + 0.2)),
                ((0.04, top, 0.42), (0.24, top / 2)),
            ]
            return joined(
                *(
                    _solid(
                        trimesh.creation.box(size), np.array([hips[0] + x, y, hips[2]]), flat=True
                    )
                    for size, (x, y) in boxes
                )
            )
        thumb, index = (self.tip(seats[b][0], q[None])[0] for b in ("distal_thumb_r", "distph2_r"))
        across = joint("2proxph_r") - joint("5proxph_r")
        curl = np.array([joint("3proxph_r"), joint("midph3_r"), joint("distph3_r")])
        middle = self.tip(seats["distph3_r"][0], q[None])[0]
        if kind == "bead":
            return _solid(trimesh.creation.icosphere(2, 0.008), (thumb + index) / 2)
        if kind == "key":
            ahead = thumb - joint("distal_thumb_r")
            ahead -= across * (ahead @ across) / (across @ across)
            ahead /= np.linalg.norm(ahead)
            at = (thumb + (joint("midph2_r") + joint("distph2_r")) / 2) / 2
            return joined(
                _rod(at, 0.1 * across / 2, 0.015), _rod(at + 0.03 * ahead, 0.055 * ahead, 0.004)
            )
        centre = (
            (curl[0] + middle) / 2 if kind == "handle" else (curl[1] + thumb + curl[0] + middle) / 4
        )
        room = float(np.linalg.norm((curl[1:] + curl[:-1]) / 2 - centre, axis=1).min()) - 0.007
        if kind == "ball":
            return _solid(trimesh.creation.icosphere(3, room), centre)
        return _rod(centre, 1.7 * across, room)


def _rod(centre: Floats, along: Floats, radius: float) -> Surface:
    rod = trimesh.creation.cylinder(radius, segment=[-along / 2, along / 2], sections=48)
    return _solid(rod, centre, flat=True)


def _solid(mesh: trimesh.Trimesh, centre: Floats, flat: bool = False) -> Surface:
    if flat:
        mesh.unmerge_vertices()
    colours = np.tile(_PROP, (len(mesh.vertices), 1))
    return Surface(mesh.vertices + centre, mesh.vertex_normals, colours, np.array(mesh.faces))
