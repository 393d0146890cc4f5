"""Puts markers of unknown meaning on the segments that they move with."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from myostage.analysis.anatomy import body_frames
from myostage.analysis.subject.rig import Rig
from myostage.analysis.subject.sightings import Recording
from myostage.model.spec import Station
from myostage.support.arrays import Floats

# Metres that a marker usually wanders on its own segment, and lies from that segment's axis.
_WANDER, _SKIN = 0.01, 0.06
_MOST_WANDER, _FARTHEST = 0.04, 0.2
_GIRTH = {"pelvis": 0.1, "trunk": 0.1, "head": 0.06, "thigh": 0.04}


class Attachment(NamedTuple):
    segment: str
    station: Station
    wander: float


def posed_segments(rig: Rig, recording: Recording) -> set[str]:
    """Those with one of the recording's markers on them or beyond them, and a standing leg's foot.

    Any other is not where a pose has it.
    """
    segments, posed = rig.segments, set()
    for label, station in rig.parts.spec.markers.items():
        segment = segments.of_body[station.body] if recording.has(label) else None
        while segment is not None:
            posed.add(segment)
            segment = segments.parent[segment]
    if recording.is_still:
        posed |= {f"foot_{side}" for side in "rl" if f"shank_{side}" in posed}
    return posed


def attach(
    rig: Rig,
    q: Floats,
    positions: Mapping[str, Floats],
    given: Mapping[str, str],
    among: Collection[str] = (),
) -> dict[str, Attachment]:
    """From poses, and positions (frames, 3) by label. `given` has the bodies of some labels.

    The others go on one `among` these segments. A marker that goes with none, such as one on the
    floor or a prop, is left out.
    """
    if not len(q):
        return {}
    segments, parts = rig.segments, rig.parts
    carriers = {s: segments.carrier(s) or segments.first_body[s] for s in segments.names}
    bodies = list(dict.fromkeys([*carriers.values(), *given.values()]))
    origins, axes = body_frames(parts, q, bodies)
    bones = _bones(rig, bodies)
    found = {}
    for label, path in positions.items():
        seen = ~np.isnan(path[:, 0])
        if not seen.any():
            continue
        local = np.einsum("tbij,tbi->tbj", axes[seen], path[seen, None] - origins[seen])
        place = np.median(local, axis=0)
        wander = np.median(np.linalg.norm(local - place, axis=2), axis=0)
        start, along = bones[:, 0], bones[:, 1] - bones[:, 0]
        share = np.clip(
            ((place - start) * along).sum(axis=1) / ((along**2).sum(axis=1) + 1e-9), 0, 1
        )
        away = np.linalg.norm(place - start - share[:, None] * along, axis=1)
        away -= [_GIRTH.get(segments.of_body[body].partition("_")[0], 0) for body in bodies]
        cost = (wander / _WANDER) ** 2 + (np.maximum(away, 0) / _SKIN) ** 2
        cost[[segments.of_body[body] not in among for body in bodies]] = np.inf
        b = bodies.index(given[label]) if label in given else int(np.argmin(cost))
        fits = cost[b] < np.inf and wander[b] < _MOST_WANDER and away[b] < _FARTHEST
        if label in given or fits:
            station = Station(bodies[b], place[b])
            found[label] = Attachment(segments.of_body[bodies[b]], station, float(wander[b]))
    return found


def _bones(rig: Rig, bodies: list[str]) -> Floats:
    """(bodies, 2, 3): in each one's frame, its segment's joint and as far again past its centre."""
    segments, parts = rig.segments, rig.parts
    neutral = rig.pose(segments.neutral[None]).origins[0]
    origins, axes = body_frames(parts, segments.neutral[None], bodies)
    centres = {body.name: body.centre for body in parts.spec.bodies}
    bones = np.empty((len(bodies), 2, 3))
    for b, body in enumerate(bodies):
        name = segments.of_body[body]
        joints = [name, *(s for s in segments.names if segments.parent[s] == name)]
        ends = [neutral[parts.skeleton.seats[segments.first_body[s]][0]] for s in joints]
        start, *rest = (np.array(ends) - origins[0, b]) @ axes[0, b]
        if name.startswith("foot") and body != segments.first_body[name]:
            start = np.zeros(3)  # from the heel, or its marker would be as near to the shank
        limb = len(rest) == 1 and "_" in name
        bones[b] = start, rest[0] if limb else 2 * centres[body] - start
    return bones
