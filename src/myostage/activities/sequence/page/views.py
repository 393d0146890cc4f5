"""Where a patient sees a sequence from."""

import math

import numpy as np

from myostage.activities.sequence.compiler import Compiled
from myostage.analysis.anatomy import Figure as Segments
from myostage.formats.msm import PAUSE
from myostage.model.anatomy import coordinate_name
from myostage.stage.clips import Clip
from myostage.stage.figure import Figure
from myostage.stage.messages import Viewpoint
from myostage.support.arrays import Floats

_TURNING = 0.3  # s that the gaze takes to catch up with the limb
_NEARER = 0.5  # of the way to it, since the page's view is much wider than a screen looks
_ABOVE = 0.1  # m, so that a raised arm does not hide its own hand
_HALF_FIELD = math.radians(15)  # of the page's camera
_HAND = 0.17  # m of room around a wrist


def regions(compiled: Compiled) -> set[str]:
    """The last word of each region that moves, such as "arm", "hand" or "leg"."""
    names = (c for name in compiled.series for c in compiled.body.dofs.coordinates(name))
    return {coordinate_name(name).region.split()[-1].lower() for name in names}


def _link(figure: Figure, segment: str) -> int | None:
    body = Segments(figure.parts).bodies.get(segment)
    return None if body is None else int(figure.parts.skeleton.seats[body][0])


def close_up(clip: Clip, compiled: Compiled) -> Viewpoint | None:
    """Of the upper body, from the side that moves, unless more than the arms do."""
    sides = {span.side or "both" for span in compiled.spans if span.movement != PAUSE}
    towards = {"right": 1, "left": -1}.get(sides.pop(), 0) if len(sides) == 1 else 0
    hands = [_link(clip.figure, f"hand_{side}") for side in ("rl", "r", "l")[towards]]
    if None in hands or not regions(compiled) <= {"arm", "hand"}:
        return None
    ends = [span.end for span in compiled.spans[:200]]
    poses = [clip.links_at(time) for time in (0.0, *ends)]
    focus, facing, eye = clip.figure.views(poses[0])
    points = np.array([focus, eye[:3], *(links[hand, 0] for links in poses for hand in hands)])
    low, high = points.min(axis=0) - _HAND, points.max(axis=0) + _HAND
    heading = math.atan2(facing[2], facing[0]) + math.radians(55 * towards or 20)
    away = np.array([math.cos(heading), 0.12, math.sin(heading)])
    away /= np.linalg.norm(away)
    position = (low + high) / 2 + away * 0.5 * (high - low).max() / math.tan(_HALF_FIELD)
    return Viewpoint(-clip.id, position.tolist(), (-away).tolist(), [0.0, 1.0, 0.0])


class Gaze:
    """From the eyes to one hand or foot, as a person would turn the head to watch it."""

    def __init__(self, figure: Figure, side: str, foot: bool) -> None:
        self._figure, self._link = figure, _link(figure, f"{'foot' if foot else 'hand'}_{side[0]}")
        self._target: Floats | None = None

    def eye(self, links: Floats, seconds: float) -> Floats | None:
        """As a frame gives it."""
        if self._link is None:
            return None
        _, facing, eye = self._figure.views(links)
        # A little ahead of the wrist, which also keeps the gaze from pointing straight down.
        limb = links[self._link, 0] + 0.1 * facing
        target = limb if self._target is None else self._target
        self._target = target = limb + (target - limb) * math.exp(-seconds / _TURNING)
        at = eye[:3] + _NEARER * (target - eye[:3]) + (0, _ABOVE, 0)
        ahead = (target - at) / np.linalg.norm(target - at)
        up = np.cross(np.cross(facing, (0, 1, 0)), ahead)
        up /= np.linalg.norm(up) or 1.0
        # The page looks below a frame's forward by this much of its up.
        return np.concatenate([at, ahead + 0.6 * up, up])
