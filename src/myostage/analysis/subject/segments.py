"""A model's bodies grouped into the segments that are scaled together."""

import re

import numpy as np

from myostage.analysis.anatomy import Figure, body_frames, neutral_pose
from myostage.model.model import Parts
from myostage.model.scaling import upright_axes
from myostage.model.spec import GROUND, Motion
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

_PART_OF = {"ankle": "foot", "toes": "foot", "elbow": "forearm", "wrist": "hand"}
# How much people differ, as standard deviations of the logarithm of a factor.
_PEOPLE, _PROPORTIONS, _SHAPES, _SIDES = 0.5, 0.06, 0.06, 0.015
# A limb is stretched alike in all directions, which keeps its muscles on their wrap surfaces.
_SHAPED = ("pelvis", "trunk")
_LIMB_JOINTS = ("thigh", "shank", "ankle", "arm", "elbow")


class Segments:
    """`names` has parents first. `of_body` and `of_coordinate` give names."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.figure = parts, Figure(parts)
        spec, known = parts.spec, self.figure.bodies
        if not parts.floats or "pelvis" not in known:
            raise MyostageError(
                f"{spec.name} cannot be fitted to a subject, which takes a free-moving model with "
                "a body named like pelvis. Give a scaled model that has the trial's markers, "
                "without --static or --mass."
            )
        self.neutral = neutral_pose(parts)
        self.upright = upright_axes(spec.bodies)
        parents = {body.name: body.parent for body in spec.bodies}
        seeds = {
            body: re.sub("^[a-z]+", lambda m: _PART_OF.get(m[0], m[0]), s)
            for s, body in known.items()
        }
        spine = known.get("trunk", GROUND)
        while parts.skeleton.seats[spine][0] > parts.skeleton.seats[known["pelvis"]][0]:
            seeds[spine], spine = "trunk", parents[spine]
        self.of_body: dict[str, str] = {}
        self.first_body: dict[str, str] = {}
        self.of_coordinate: dict[str, str] = {}
        main = {body for s, body in known.items() if s.startswith(_LIMB_JOINTS)}
        self.minor = np.ones(len(parts.names), bool)  # all but the root and the limbs' big joints
        for body in spec.bodies:
            segment = seeds.get(body.name) or self.of_body.get(body.parent, "pelvis")
            self.of_body[body.name] = segment
            self.first_body.setdefault(segment, body.name)
            for step in body.steps:
                if isinstance(step, Motion):
                    self.of_coordinate[step.coordinate] = segment
                    self.minor[parts.skeleton.index[step.coordinate]] &= body.name not in main
        for ball in parts.skeleton.balls:
            self.minor[list(ball.coordinates)] &= not ball.polar
        self.minor &= ~parts.tree.coordinates["root"]
        self.names = list(self.first_body)
        self.parent = {s: self.of_body.get(parents[b]) for s, b in self.first_body.items()}

    def frame_of(self, body: str) -> tuple[Floats, Floats]:
        """A body's origin and axes in the neutral pose."""
        origins, axes = body_frames(self.parts, self.neutral[None], [body])
        return origins[0, 0], axes[0, 0]

    def carrier(self, segment: str) -> str | None:
        """The body that takes a landmark's marker. A rigid head and shoulders go with the trunk."""
        known = self.figure.bodies
        if segment.startswith("girdle"):
            scapula = f"scapula{segment[-2:]}"
            return scapula if scapula in self.of_body else known.get("trunk")
        return known.get(segment) or (known.get("trunk") if segment == "head" else None)

    def proportions(self) -> Floats:
        """(segments, 3, causes): log factors from independent causes with a deviation of one."""
        causes = [np.full((len(self.names), 3), _PEOPLE)]
        kinds = np.array([name.partition("_")[0] for name in self.names])
        causes += [
            _PROPORTIONS * np.outer(kinds == kind, np.ones(3)) for kind in dict.fromkeys(kinds)
        ]
        for name, own in zip(self.names, np.eye(len(self.names)), strict=True):
            if name in _SHAPED:
                causes += [_SHAPES * np.outer(own, axis) for axis in np.eye(3)]
            elif "_" in name:
                causes.append(_SIDES * np.outer(own, np.ones(3)))
        return np.stack(causes, axis=2)

    def by_body(self, factors: Floats) -> dict[str, tuple[float, float, float]]:
        rows = dict(zip(self.names, map(tuple, factors.tolist()), strict=True))
        return {body: rows[segment] for body, segment in self.of_body.items()}
