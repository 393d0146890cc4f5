"""Places a wound on a model in a pose, and finds what it damages."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from myostage.analysis.layers.body import Layers, check_fat
from myostage.analysis.layers.skin import FAT
from myostage.analysis.wound.bone import Bone
from myostage.analysis.wound.fat import Patches, passage, volume_inside
from myostage.analysis.wound.fibres import Tubes, fibres_cut
from myostage.analysis.wound.profiles import USUAL, find_profile
from myostage.analysis.wound.track import Track, cut_short
from myostage.kernels.shapes import BELLY_END, BELLY_START
from myostage.model.architecture import fibres_of
from myostage.model.bones import Bones
from myostage.model.injury import names
from myostage.model.injury.kinds import Wound
from myostage.model.model import Model, parts_of
from myostage.model.shapes import MuscleShapes
from myostage.model.solver import link_frames
from myostage.model.spec import GROUND, Surface
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, UnknownNameError, unknown_name

# The way that a wound runs when it comes from each side of a body that faces forwards.
SIDES = {
    "front": (-1, 0, 0),
    "back": (1, 0, 0),
    "left": (0, 0, 1),
    "right": (0, 0, -1),
    "above": (0, -1, 0),
    "below": (0, 1, 0),
}
_THINNEST = 0.002  # m; a tendon is picked as if it had at least this radius


class Anatomy:
    """A model's tissues in the pose last held. It has working space, so a thread needs its own."""

    def __init__(self, model: Model, bones: Bones | None = None) -> None:
        self._layers, self._parts = Layers(model, bones), parts_of(model)
        self._solver = self._parts.skeleton_solver()
        self._shapes = MuscleShapes(self._parts)
        fibres = np.array([each[:2] for each in fibres_of(model)], float).reshape(-1, 2)
        self._lengths, self._pennations = fibres.T
        self._names, vertices = model.muscle_names, self._layers.bones.vertices.astype(float)
        self.bones = {}
        for body, triangles in self._layers.closed_bones.items():
            used, own = np.unique(triangles, return_inverse=True)
            if body != GROUND and len(used):
                self.bones[body] = Bone(Surface(vertices[used], own.reshape(-1, 3)))
        self._links = np.array([self._parts.skeleton.seats[body][0] for body in self.bones], int)
        self._middles = np.array([bone.middle for bone in self.bones.values()]).reshape(-1, 3)
        self._reaches = np.array([bone.reach for bone in self.bones.values()])
        self.hold(self._parts.values(None))

    @cached_property
    def _patches(self) -> Patches:
        return Patches(self._layers.skin)

    def hold(self, q: Floats) -> None:
        self._solver.hold(q)
        self._frames = link_frames(self._solver)
        self._shapes.shape(self._solver, np.zeros(3))
        belly = BELLY_START, BELLY_END
        self._tubes = Tubes(self._shapes.rings(), belly, self._lengths, self._pennations)
        own = self._frames[self._links]
        self._centres = own[:, 0] + np.einsum("nk,nkj->nj", self._middles, own[:, 1:])

    def middle(self, name: str) -> Floats:
        """Of a bone, or of a muscle's belly."""
        spec = self._parts.spec
        try:
            body = names.find_body(spec, name)
            frame = self._frames[self._parts.skeleton.seats[body][0]]
            return np.array(frame[0] + self.bones[body].waist()[0] @ frame[1:])
        except KeyError:
            pass
        try:
            rings = self._tubes.rings[names.find_muscles(spec, name)]
        except UnknownNameError:
            known = [*self.bones, *self._names]
            raise unknown_name("bone or muscle", name, known, spec.name) from None
        return np.array(rings["centre"][:, (BELLY_START + BELLY_END) // 2].mean(axis=0))

    def first_bone(self, origin: Floats, direction: Floats) -> tuple[float, str]:
        """The distance along a ray to the first that it meets, or infinity, and its body."""
        near = self._bones_near(_line(origin, direction))
        hits = [(self.bones[body].first_hit(track), body) for body, track in near]
        return min(hits, default=(np.inf, ""))

    def first_muscle(self, origin: Floats, direction: Floats) -> tuple[float, str]:
        rings = self._tubes.rings
        centres = _line(origin, direction).local(rings["centre"])
        a, step = centres[:, :-1], np.diff(centres, axis=1)
        along = -(a * step)[..., 1:].sum(axis=2) / ((step[..., 1:] ** 2).sum(axis=2) + 1e-18)
        along = np.clip(along, 0, 1)
        x, y, z = np.moveaxis(a + along[..., None] * step, 2, 0)
        radii = rings["radius"][:, :-1] + along * np.diff(rings["radius"], axis=1)
        spare = np.maximum(radii, _THINNEST) ** 2 - y * y - z * z
        depths = np.where((spare > 0) & (x > 0), x - np.sqrt(np.abs(spare)), np.inf).min(axis=1)
        return min(zip(depths.tolist(), self._names, strict=True), default=(np.inf, ""))

    def _bones_near(self, track: Track) -> list[tuple[str, Track]]:
        """Each with the track in its own frame."""
        x, y, z = track.local(self._centres).T
        beyond = x - np.clip(x, 0, track.depth)
        near = np.sqrt(beyond**2 + y * y + z * z) < self._reaches + track.radii.max()
        bodies, frames = list(self.bones), self._frames[self._links]
        return [(bodies[k], track.seen_from(frames[k])) for k in np.flatnonzero(near)]

    def wound(self, point: Floats, direction: Floats, profile: str, fat: float = FAT) -> Wound:
        """From the skin before a point in the body, or else the first skin beyond the point.

        It ends where the profile does, or where it first leaves the body.
        """
        check_fat(fat)
        table, line = find_profile(profile).metres, _line(point, direction)
        line = Track(point, line.direction, table[0], table[1])
        skin, lean, links = self._patches.near(line, self._frames, fat)
        span = passage(line, skin) if len(links) else None
        if span is None:
            return self._record(line, self._parts.spec.bodies[0].name, 0.0, profile)
        depths, radii, _ = cut_short(table, span[1] - span[0])
        track = Track(point + span[0] * line.direction, line.direction, depths, radii)
        shares = fibres_cut(track, self._tubes)
        lost = {body: self.bones[body].section_lost(own) for body, own in self._bones_near(track)}
        link = links[np.linalg.norm(skin.vertices - track.entry, axis=1).argmin()]
        return self._record(
            track,
            self._body_on(link, track.entry),
            track.depth,
            profile,
            {self._names[m]: float(shares[m]) for m in np.flatnonzero(shares)},
            {body: share for body, share in lost.items() if share > 0},
            max(volume_inside(track, skin) - volume_inside(track, lean), 0.0),
        )

    def _body_on(self, link: int, point: Floats) -> str:
        """The bone on a link that is nearest to a point, or the nearest of all if it has none."""
        far = np.linalg.norm(self._centres - point, axis=1)
        return list(self.bones)[int(np.lexsort([far, self._links != link])[0])]

    def _record(self, track: Track, body: str, *findings: Any) -> Wound:
        link, seat = self._parts.skeleton.seats[body]
        own = track.seen_from(self._frames[link]).seen_from(seat[:3, [3, 0, 1, 2]].T)
        return Wound(body, tuple(own.entry), tuple(own.direction), *findings)


def _line(origin: Floats, direction: Floats) -> Track:
    return Track(origin, direction / np.linalg.norm(direction), np.array([0, np.inf]), np.zeros(2))


def vector(given: object, what: str, may_be_zero: bool = True) -> Floats:
    try:
        found = np.array(given, float)
    except (TypeError, ValueError):
        found = np.zeros(0)
    if found.shape != (3,) or not (np.abs(found) < 1e6).all():
        raise MyostageError(f"The {what} is {given!r}. Give three finite numbers.")
    if not may_be_zero and np.linalg.norm(found) < 1e-12:
        raise MyostageError(f"The {what} is zero. Give one that points somewhere.")
    return found


@lru_cache(maxsize=2)
def _anatomy(model: Model, thread: int) -> Anatomy:
    return Anatomy(model)


def place_wound(
    model: Model,
    through: str | Sequence[float],
    direction: str | Sequence[float] = "front",
    profile: str = USUAL,
    pose: Mapping[str, float] | None = None,
    fat: float = FAT,
) -> Wound:
    """A penetrating wound, to give to `model.with_injuries`. A miss has no depth, and no effect.

    Its line passes `through` the middle of a named bone or muscle, or a point in the world. It runs
    along a vector, or comes from the front, back, left, right, above or below. `fat` is the
    thickness on the thighs, in metres.
    """
    q = parts_of(model).values(pose)
    find_profile(profile)
    if isinstance(direction, str) and direction not in SIDES:
        raise unknown_name("direction", direction, SIDES)
    given = SIDES[direction] if isinstance(direction, str) else direction
    way = vector(given, "wound's direction", may_be_zero=False)
    anatomy = _anatomy(model, threading.get_ident())
    anatomy.hold(q)
    point = (
        anatomy.middle(through) if isinstance(through, str) else vector(through, "wound's point")
    )
    return anatomy.wound(point, way, profile, fat)
