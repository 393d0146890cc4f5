"""A model seen as a human figure: which body is which segment, and where they stand."""

import math
import re
from collections.abc import Sequence

import numpy as np

from myostage.model.model import Parts
from myostage.model.spec import Station
from myostage.support.arrays import Floats

# Each segment's usual body names. A limb's take a side.
_MIDLINE = {
    "pelvis": ("pelvis", "hips"),
    "trunk": ("torso", "thorax", "trunk", "hat"),
    "head": ("head", "skull"),
}
_PAIRED = {
    "thigh": ("femur", "thigh"),
    "shank": ("tibia", "shank", "shin"),
    "ankle": ("talus", "foot", "calcn"),
    "foot": ("calcn", "foot"),
    "toes": ("toes",),
    "arm": ("humerus", "upperarm", "upper_arm"),
    "elbow": ("ulna", "radius", "forearm", "ulna_radius_hand"),
    "forearm": ("radius", "forearm", "ulna", "ulna_radius_hand"),
    "wrist": ("lunate", "hand"),
    "hand": ("hand", "capitate", "lunate"),
}
# The joints, each a body's origin, between which a long segment runs.
SPANS = {
    f"{segment}_{side}": (f"{start}_{side}", f"{end}_{side}")
    for side in "rl"
    for segment, start, end in (
        ("thigh", "thigh", "shank"),
        ("shank", "shank", "ankle"),
        ("arm", "arm", "elbow"),
        ("forearm", "elbow", "wrist"),
    )
}
_SOLE = 0.018  # m; from the origins of the heel and toe bones down to the floor


def body_frames(parts: Parts, q: Floats, bodies: Sequence[str]) -> tuple[Floats, Floats]:
    """Origins (frames, bodies, 3) and rotations (frames, bodies, 3, 3) in the world."""
    corners = [Station(body, point) for body in bodies for point in np.eye(4, 3, -1)]
    found = parts.skeleton_solver().locate(q.copy(), parts.skeleton.stations(corners))
    found = found.reshape(len(q), len(bodies), 4, 3)
    return found[:, :, 0], (found[:, :, 1:] - found[:, :, :1]).swapaxes(2, 3)


def neutral_pose(parts: Parts) -> Floats:
    """Standing straight, with the arms hanging and the palms towards the thighs."""
    q = parts.values(None)
    for c, each in enumerate(parts.spec.coordinates):
        if each.unit == "angle" and not each.locked:
            # Where pronation only runs upwards from zero, zero is palm forwards.
            supinated = re.match("pro_?sup", each.name) and each.lower > -0.2
            q[c] = math.pi / 2 if supinated else 0.0
    return q


class Figure:
    """`bodies` has the segments that the model has. `origins` and `axes` are when neutral."""

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        known = {body.name.casefold(): body.name for body in parts.spec.bodies}
        choices: dict[str, Sequence[str]] = dict(_MIDLINE)
        for segment, stems in _PAIRED.items():
            for s in "rl":
                choices[f"{segment}_{s}"] = [n for x in stems for n in (f"{x}_{s}", f"{s}_{x}")]
        self.bodies = {
            segment: found[0]
            for segment, names in choices.items()
            if (found := [known[name] for name in names if name in known])
        }
        origins, axes = body_frames(parts, neutral_pose(parts)[None], list(self.bodies.values()))
        self.origins = dict(zip(self.bodies, origins[0], strict=True))
        self.axes = dict(zip(self.bodies, axes[0], strict=True))

    def span(self, segment: str) -> Floats | None:
        """From a long segment's upper joint to its lower one, if the model has both."""
        start, end = SPANS.get(segment, ("", ""))
        if start not in self.origins or end not in self.origins:
            return None
        span: Floats = self.origins[end] - self.origins[start]
        return span

    def direction(self, segment: str) -> Floats:
        span = self.span(segment)
        return np.array([0.0, -1.0, 0.0]) if span is None else span / np.linalg.norm(span)

    def middle(self, q: Floats, joint: str) -> Floats:
        """The point (frames, 3) between a pair of joints, or the pelvis if there are none."""
        pair = [self.bodies[s] for s in (f"{joint}_r", f"{joint}_l") if s in self.bodies]
        middle: Floats = body_frames(self.parts, q, pair or [self.bodies["pelvis"]])[0].mean(axis=1)
        return middle

    def move(self, q: Floats, by: Floats) -> None:
        """Shift the whole body by (frames, 3), as far as its root can slide."""
        records = self.parts.tree.coordinates
        slides = np.flatnonzero(records["root"] & ~records["turns"] & records["free"])
        probes = np.tile(neutral_pose(self.parts), (len(slides) + 1, 1))
        probes[np.arange(len(slides)), slides] += 1
        found = self.middle(probes, "thigh")
        q[:, slides] += by @ np.linalg.pinv(found[:-1] - found[-1])

    def stand_on_floor(self, q: Floats) -> float:
        """Raise or lower the whole motion until the soles reach the floor. Returns the rise."""
        feet = [body for s, body in self.bodies.items() if s.startswith(("foot", "toes"))]
        whole = q[~np.isnan(q).any(axis=1)]
        if not feet or not len(whole):
            return 0.0
        lowest = body_frames(self.parts, whole, feet)[0][:, :, 1].min(axis=1)
        rise = _SOLE - float(np.percentile(lowest, 20))
        self.move(q, np.array([[0.0, rise, 0.0]]))
        return rise
