"""When the feet strike and leave the ground, from their motion alone.

A foot swings while it gains on the hips. Between two swings it rests on the ground, which may be a
belt. It strikes when its speed over that ground falls below a share of the body's, and comes off
when it rises again (after Zeni et al. 2008, and Bruening and Ridge 2014).
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from myostage.analysis.anatomy import Figure
from myostage.model.spec import Station
from myostage.signals import filters, gaps
from myostage.signals.series import Series
from myostage.support.arrays import Bools, Floats

SIDES = {"l": "left", "r": "right"}
_BLOCK = 4096  # frames
_SMOOTHING = 8.0  # Hz; a result's angles are not filtered
_SHORTEST_SWING = 0.06  # m gained on the hips
_HESITATION = 0.1  # s; a swing that falters for less is still one swing
_FOOT_FLAT = (0.3, 0.6)  # shares of the time between swings
# The foot's speed at each event, as a share of the body's, and at most in m/s, which a run reaches.
_STRIKE, _OFF = (0.4, 1.0), (1.1, 1.5)


@dataclass
class Footfall:
    time: float
    side: str
    label: str  # "strike" or "off"
    source: str = "motion"  # or "file" or "forces"


def has_legs(figure: Figure) -> bool:
    return all(f"{part}_{side}" in figure.bodies for part in ("thigh", "foot") for side in SIDES)


class FootPaths:
    """Each of `heels`, `toes` and `hips` is (frames, 3), the first two by side."""

    def __init__(self, figure: Figure, angles: Series, rate: float) -> None:
        self.time, self.up, self._rate = angles.time, figure.parts.up, rate
        points = _locate(figure, angles.values)
        self.known: Bools = ~np.isnan(points.sum(axis=(1, 2)))
        if self.known.any():
            flat = points.reshape(len(points), -1)
            gaps.bridge(flat)
            points = filters.low_pass(flat, min(_SMOOTHING, rate / 3), rate).reshape(points.shape)
        points[~self.known] = np.nan
        self.hips = (points[:, 0] + points[:, 3]) / 2
        self.heels = {"l": points[:, 1], "r": points[:, 4]}
        self.toes = {"l": points[:, 2], "r": points[:, 5]}
        facing = np.cross(self.up, points[:, 3] - points[:, 0])
        self._forward = facing / np.maximum(np.linalg.norm(facing, axis=1, keepdims=True), 1e-9)
        # The higher foot is the one that swings, whichever way the subject faces.
        lift = (self._middle("r") - self._middle("l")) @ self.up
        gain = np.gradient(self._lead("r") - self._lead("l"))
        self.backwards = bool(np.nansum((lift - np.nansum(lift) / len(lift)) * gain) < 0)
        self._swings = {side: self._find_swings(side) for side in SIDES}
        self._rests = {side: self._find_rests(side) for side in SIDES}

    def upright(self) -> bool:
        """Whether the legs ever stand under the hips, as they do not in data with the wrong up."""
        legs = self.hips - (self.heels["l"] + self.heels["r"]) / 2
        return bool((legs @ self.up > 0.85 * np.linalg.norm(legs, axis=1)).any())

    def ground_velocity(self, side: str, time: float) -> Floats:
        """How the ground moved under a foot, in its stance nearest to a time."""
        return self._rest(side, time)[1:4]

    def footfalls(self) -> list[Footfall]:
        """In order of time. There are none unless both feet swing and one rests in between."""
        if not all(self._swings.values()) or not any(map(len, self._rests.values())):
            return []
        found = [each for side in SIDES for each in self._footfalls(side)]
        return sorted(found, key=lambda each: each.time)

    def _middle(self, side: str) -> Floats:
        return (self.heels[side] + self.toes[side]) / 2

    def _lead(self, side: str) -> Floats:
        lead: Floats = ((self._middle(side) - self.hips) * self._forward).sum(axis=1)
        return lead

    def _find_swings(self, side: str) -> list[tuple[int, int]]:
        lead = self._lead(side) * (-1 if self.backwards else 1)
        gaining = np.gradient(lead) > 0
        for start, stop in gaps.runs(~gaining):
            inside = start > 0 and stop < len(lead) and self.known[start:stop].all()
            gaining[start:stop] = inside and stop - start < _HESITATION * self._rate
        return [(a, b) for a, b in gaps.runs(gaining) if lead[b - 1] - lead[a] > _SHORTEST_SWING]

    def _find_rests(self, side: str) -> Floats:
        """A row for each stance: its time, the ground's velocity, and the body's speed over it."""
        rows = []
        for (_, start), (stop, _) in pairwise(self._swings[side]):
            a, b = (start + round(share * (stop - start)) for share in _FOOT_FLAT)
            if a < b and self.known[start : stop + 1].all():
                ground = (self.toes[side][b] - self.toes[side][a]) * self._rate / (b - a)
                body = (self.hips[stop] - self.hips[start]) * self._rate / (stop - start)
                rows.append([self.time[a], *ground, np.linalg.norm(body - ground)])
        return np.array(rows).reshape(-1, 5).copy(order="F")

    def _rest(self, side: str, time: float) -> Floats:
        rests = self._rests[side] if len(self._rests[side]) else max(self._rests.values(), key=len)
        after = int(np.searchsorted(rests[:, 0], time))
        near = rests[max(after - 1, 0) : after + 1]
        row: Floats = near[np.argmin(np.abs(near[:, 0] - time))]
        return row

    def _footfalls(self, side: str) -> list[Footfall]:
        heel, toe = (np.gradient(p[side], axis=0) * self._rate for p in (self.heels, self.toes))
        if self.backwards:
            heel, toe = toe, heel
        found = []
        for start, stop in self._swings[side]:
            middle, reach = (start + stop) // 2, stop - start
            for label, rows, ends, (share, most) in (
                ("off", np.arange(middle, max(middle - reach, -1), -1), [toe], _OFF),
                ("strike", np.arange(middle, min(middle + reach, len(toe))), [heel, toe], _STRIKE),
            ):
                rest = self._rest(side, self.time[rows[-1]])
                speed = np.min([np.linalg.norm(v[rows] - rest[1:4], axis=1) for v in ends], axis=0)
                over = speed - min(share * rest[4], most)
                k = int(np.argmin(over > 0))
                if k and over[k] <= 0:
                    before, after = self.time[rows[k - 1 : k + 1]]
                    time = before + (after - before) * over[k - 1] / (over[k - 1] - over[k])
                    found.append(Footfall(float(time), side, label))
        return found


def _locate(figure: Figure, q: Floats) -> Floats:
    """(frames, 6, 3): the left hip, heel and ball of the foot, and then the right."""
    parts, origin = figure.parts, np.zeros(3)
    centres = {body.name: body.centre for body in parts.spec.bodies}
    wanted = []
    for side in SIDES:
        foot, toes = figure.bodies[f"foot_{side}"], figure.bodies.get(f"toes_{side}")
        ball = Station(toes, origin) if toes else Station(foot, 2 * centres[foot])
        wanted += [Station(figure.bodies[f"thigh_{side}"], origin), Station(foot, origin), ball]
    solver, stations = parts.skeleton_solver(), parts.skeleton.stations(wanted)
    blocks = (q[first : first + _BLOCK].copy() for first in range(0, len(q), _BLOCK))
    return np.concatenate([solver.locate(block, stations) for block in blocks])
