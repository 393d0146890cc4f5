"""Finds segment sizes, marker places and poses together, as the likeliest given the markers.

    minimise  sum |marker error / noise|^2 + |causes of size|^2 + sum |marker's offset / spread|^2
              + sum (angle from neutral / usual)^2 + sum (tilt of a level segment / usual)^2

by Gauss-Newton steps, in which the poses are eliminated frame by frame. One standing frame cannot
tell an offset from a size, so the spreads decide. In motion, joints also show where they turn.
"""

import math
import re
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from myostage.analysis.subject.placing import Expected
from myostage.analysis.subject.rig import Posed, Rig
from myostage.analysis.subject.segments import Segments
from myostage.model.scaling import Stretch
from myostage.model.spec import Station
from myostage.signals.markers import ever_seen
from myostage.support.arrays import Bools, Floats, Ints

_STILL_NOISE, _MOVING_NOISE = 0.002, 0.015  # m; moving skin slides over the bones
_INDEPENDENT_FRAMES = 6  # skin slides alike in every stride, so more frames tell little more
_OUTLIER = 0.03  # m of marker error beyond which it counts less
_ODD, ASTRAY = 2.5, 6.0  # spreads of offset beyond which it counts less, and is not believed
# Radians by which a joint's mean usually differs from neutral.
_MINOR_JOINT, _STRAIGHT_LEG, _STANCE, _FREE_LIMB = 0.1, 0.07, 0.2, 1.0
# Radians by which a flat foot, and the pelvis of someone upright, usually differ from level.
_FLAT_FOOT, _UPRIGHT_PELVIS = 0.02, 0.07
# A posture this many times further off than is usual is the subject's own, and is left alone.
_UNUSUAL = 3.0
_MOST_STEPS, _SETTLED = 12, 5e-4  # m
_DAMPING, _STIFF, _LONGEST_TURN = 1.0, 1e12, 0.5


@dataclass
class Sightings:
    """The frames to fit."""

    positions: Floats  # (frames, markers, 3)
    q: Floats  # a first guess at each pose
    level: dict[str, Bools]  # by body: the frames in which a foot is flat, or the pelvis upright


class Calibration:
    def __init__(self, segments: Segments, expected: dict[str, Expected], size: float) -> None:
        self.segments, self.expected = segments, expected
        self._proportions = segments.proportions()
        self._causes = np.zeros(self._proportions.shape[2])
        self._causes[0] = math.log(size) / self._proportions[0, 0, 0]
        self._spreads = size * np.array([each.spread for each in expected.values()])
        self.offsets = np.zeros((len(expected), 3))  # from where each was expected, upright
        self.rig = Rig(segments, {label: each.station for label, each in expected.items()})
        self._build()

    @property
    def factors(self) -> Floats:
        """(segments, 3)"""
        factors: Floats = np.exp(self._proportions @ self._causes)
        return factors

    @property
    def surprise(self) -> Floats:
        """Each marker's offset, in spreads."""
        size: Floats = np.linalg.norm(self.offsets / self._spreads, axis=1)
        return size

    def in_each_others_place(self) -> list[tuple[str, str]]:
        """Pairs on one body, of which one is astray and neither would be if they were exchanged."""
        labels, stations = list(self.expected), list(self.rig.parts.spec.markers.values())

        def surprise_at(own: int, other: int) -> float:
            here, there = stations[own], stations[other]
            if there.body != here.body:
                return math.inf
            shift = self.segments.upright[here.body] @ (there.position - here.position)
            return float(np.linalg.norm((self.offsets[own] + shift) / self._spreads[own]))

        pairs: list[tuple[str, str]] = []
        for a in np.flatnonzero(self.surprise > ASTRAY).tolist():
            after = [math.hypot(surprise_at(a, b), surprise_at(b, a)) for b in range(len(labels))]
            pair = labels[a], labels[int(np.argmin(after))]
            if min(after) < ASTRAY and not any(set(pair) & set(each) for each in pairs):
                pairs.append(pair)
        return pairs

    def _build(self) -> None:
        segments, markers = self.segments, {}
        stretch = Stretch(segments.parts.spec.bodies, segments.by_body(self.factors))
        for (label, each), offset in zip(self.expected.items(), self.offsets, strict=True):
            body, position = each.station.body, stretch.station(each.station).position
            markers[label] = Station(body, position + offset @ segments.upright[body])
        self.rig.restretch(stretch)
        self.rig.place(markers)

    def fit(self, seen: Sightings) -> None:
        """`seen.q` is improved too. The markers end where they were seen, on average."""
        for _ in range(_MOST_STEPS):
            moved = self._step(seen)
            self._build()
            if moved < _SETTLED:
                break
        posed = self.rig.pose(seen.q)
        errors = np.einsum("tmij,tmi->tmj", self._turns(posed), seen.positions - posed.points)
        ever = ever_seen(errors)
        self.offsets[ever] += np.nanmedian(errors[:, ever], axis=0)
        self._build()

    def _turns(self, posed: Posed) -> Floats:
        bodies = [each.station.body for each in self.expected.values()]
        return np.stack([self.rig.turned(posed, body) for body in bodies], axis=1)

    def _step(self, seen: Sightings) -> float:
        """Returns how far any marker was moved."""
        rig, q, frames = self.rig, seen.q, len(seen.q)
        posed = rig.pose(q)
        errors = posed.points - seen.positions
        distance = np.linalg.norm(errors, axis=2)
        noise = _STILL_NOISE
        if frames > 1:
            noise = _MOVING_NOISE * math.sqrt(max(frames / _INDEPENDENT_FRAMES, 1))
        weights = np.array([each.weight for each in self.expected.values()])
        trust = np.nan_to_num(np.sqrt(weights * _OUTLIER / np.maximum(distance, _OUTLIER))) / noise
        trust = np.repeat(trust, 3, axis=1)[:, :, None]
        r = trust * np.nan_to_num(errors).reshape(frames, -1, 1)
        slopes = rig.marker_slopes(posed)
        own = np.flatnonzero(rig.parts.tree.coordinates["free"] & slopes.any(axis=(0, 1, 2)))
        by_pose = slopes[..., own].reshape(frames, -1, len(own))
        by_offset = (
            np.array([block_diag(*each) for each in self._turns(posed)]) * self._spreads.ravel()
        )
        by_shape = np.concatenate([self._by_size(posed), by_offset], axis=2)
        a, b = trust * by_pose, trust * by_shape
        hessian, gradient = self._pose_priors(seen, posed, own)
        hessian += a.mT @ a
        gradient += a.mT @ r
        limits = rig.parts.tree.coordinates[own]
        pinned = np.where(
            gradient[..., 0] > 0, q[:, own] <= limits["lower"], q[:, own] >= limits["upper"]
        )
        hessian += np.eye(len(own)) * (_DAMPING + _STIFF * pinned)[:, None]
        coupling = a.mT @ b
        solved = np.linalg.solve(hessian, np.concatenate([coupling, gradient], axis=2))
        b, coupling = b.reshape(-1, b.shape[2]), coupling.reshape(-1, b.shape[2])
        reduced = b.T @ np.hstack([b, r.reshape(-1, 1)]) - coupling.T @ solved.reshape(
            len(coupling), -1
        )
        shape = np.concatenate([self._causes, (self.offsets / self._spreads).ravel()])
        belief = np.ones(len(shape))
        belief[len(self._causes) :] = np.repeat(_ODD / np.maximum(self.surprise, _ODD), 3)
        change = -np.linalg.solve(
            reduced[:, :-1] + np.diag(belief), reduced[:, -1] + belief * shape
        )
        turn = -solved @ np.append(change, 1)
        q[:, own] += np.clip(turn, -_LONGEST_TURN, _LONGEST_TURN)
        q[:, own] = np.clip(q[:, own], limits["lower"], limits["upper"])
        self._causes += change[: len(self._causes)]
        self.offsets += change[len(self._causes) :].reshape(-1, 3) * self._spreads
        return float(np.abs(by_shape @ change).max())

    def _by_size(self, posed: Posed) -> Floats:
        """(frames, 3 x markers, causes). A segment stretches what lies between its two joints."""
        segments, seats = self.segments, self.rig.parts.skeleton.seats
        starts = {s: posed.origins[:, seats[body][0]] for s, body in segments.first_body.items()}
        spans = np.zeros((len(segments.names), *posed.points.shape))
        for m, each in enumerate(self.expected.values()):
            segment: str | None = segments.of_body[each.station.body]
            end = posed.points[:, m]
            while segment is not None:
                spans[segments.names.index(segment), :, m] = end - starts[segment]
                end, segment = starts[segment], segments.parent[segment]
        out = np.zeros((*posed.points.shape, len(self._causes)))
        for name, span, causes in zip(segments.names, spans, self._proportions, strict=True):
            turned = self.rig.turned(posed, segments.carrier(name) or segments.first_body[name])
            out += (turned[:, None] * (span @ turned)[:, :, None]) @ causes
        return out.reshape(len(out), -1, len(self._causes))

    def _pose_priors(self, seen: Sightings, posed: Posed, own: Ints) -> tuple[Floats, Floats]:
        """Their Hessian (frames, own, own) and gradient (frames, own, 1)."""
        rig, segments, frames = self.rig, self.segments, len(seen.q)
        names, coordinates = rig.parts.names, rig.parts.tree.coordinates
        usual = np.full(len(names), _FREE_LIMB)
        for c, name in enumerate(names if frames == 1 else []):
            if segments.of_coordinate.get(name, "").startswith(("thigh", "shank")):
                usual[c] = _STRAIGHT_LEG if re.search("flex|knee", name) else _STANCE
        usual[segments.minor] = _MINOR_JOINT
        usual[[n.startswith("pro") for n in names]] = _FREE_LIMB
        usual[coordinates["root"] | (coordinates["elevation"] >= 0)] = np.inf
        bent = (seen.q - segments.neutral)[:, own]
        stiffness = _stiffness(bent.mean(axis=0), usual[own]) / frames
        hessian = np.tile(np.diag(stiffness), (frames, 1, 1))
        gradient = (stiffness * bent)[:, :, None]
        for body, level in seen.level.items():
            if not level.any():
                continue
            up = rig.turned(posed, body)[:, None, :, 1]
            link = np.array([rig.parts.skeleton.seats[body][0]])
            is_pelvis = segments.of_body[body] == "pelvis"
            tilt = up[level, 0, ::2].mean(axis=0)
            firm = _stiffness(tilt, np.array(_UPRIGHT_PELVIS)) if is_pelvis else _FLAT_FOOT**-2
            trust = (level[:, None] * np.sqrt(firm / level.sum()))[:, :, None]
            slopes = trust * rig.slopes(posed, link, up, False)[:, 0, ::2][..., own]
            hessian += slopes.mT @ slopes
            gradient += slopes.mT @ (trust * up[:, 0, ::2, None])
        return hessian, gradient


def _stiffness(off: Floats, usual: Floats) -> Floats:
    stiffness: Floats = 1 / (usual**2 * (1 + (off / (_UNUSUAL * usual)) ** 4))
    return stiffness
