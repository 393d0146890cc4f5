"""Which joints a marker set can measure, and which muscles that leaves unmeasured."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from myostage.analysis.subject.rig import Rig
from myostage.model.spec import GROUND
from myostage.support.arrays import Bools, Floats

_MOST_LEAN = 0.25  # rad
_BENT = 0.5  # rad; with straight limbs, no marker set could tell their twist


class Holding(NamedTuple):
    held: list[str]
    steadied: dict[str, float]
    unmeasured_muscles: list[str]


def hold_the_unseen(rig: Rig, weights: Floats, noise: float) -> Holding:
    """`weights` is 0 for a marker that the motion lacks, and `noise` their error in metres.

    A joint's *lever* is how far it moves the markers, for a radian, in a way that no other joint
    can. Where noise would turn it by a radian it is held. Where it would by a quarter, it is drawn
    gently towards neutral.
    """
    parts, segments = rig.parts, rig.segments
    coordinates = parts.tree.coordinates
    q = np.tile(segments.neutral, (2, 1))
    q[1] += np.where(coordinates["upper"] - q[1] >= q[1] - coordinates["lower"], _BENT, -_BENT) * (
        coordinates["free"] & ~coordinates["slides"] & ~segments.minor
    )
    seen = rig.marker_slopes(rig.pose(q))[:, weights > 0].reshape(2, -1, len(parts.names))
    measured = coordinates["free"] & seen.any(axis=(0, 1))
    # Towards the root, and the small joints first: holding a neck lets the trunk be measured.
    order = [c for c in np.argsort(~segments.minor[::-1], kind="stable") if measured[-1 - c]]
    polar = {
        c
        for plane in np.flatnonzero(coordinates["elevation"] >= 0)
        for c in (plane, coordinates["elevation"][plane])
    }
    limbs = [len(measured) - 1 - c for c in order if not coordinates["root"][-1 - c]]
    for c in (c for c in limbs if c not in polar):
        measured[c] = _levers(seen[1], measured)[c] > noise
    levers = np.minimum(_levers(seen[0], measured), _levers(seen[1], measured))
    weak = [c for c in limbs if measured[c] and c not in polar and levers[c] < 4 * noise]
    pull = float(noise**2 * weights[weights > 0].min() / weights.sum())
    held = [parts.names[c] for c in np.flatnonzero(coordinates["free"] & ~measured)]
    steadied = {parts.names[c]: pull for c in weak}
    return Holding(held, steadied, _unmeasured_muscles(rig, weights > 0, measured))


def resting_values(rig: Rig, holding: Holding, poses: Callable[[], Floats]) -> dict[str, float]:
    """Neutral, but an unseen trunk is set upright on the pelvis as that is tilted on average."""
    segments, index = rig.segments, rig.parts.skeleton.index
    rest = segments.neutral.copy()
    trunk = segments.carrier("trunk")
    spine = [index[name] for name in holding.held if segments.of_coordinate.get(name) == "trunk"]
    link = rig.parts.skeleton.seats[trunk or GROUND][0]
    unseen = not rig.moves[rig.parts.markers["link"], link].any()
    if trunk and spine and unseen and len(q := poses()):
        posed = rig.pose(q)
        up = rig.turned(posed, trunk)[:, None, :, 1]
        slopes = rig.slopes(posed, np.array([link]), up, False)[:, 0, ::2][..., spine]
        lean = np.linalg.lstsq(slopes.reshape(-1, len(spine)), up[:, 0, ::2].ravel(), 0.5)[0]
        rest[spine] -= np.clip(lean, -_MOST_LEAN, _MOST_LEAN)
    return {name: float(rest[index[name]]) for name in (*holding.held, *holding.steadied)}


def _levers(slopes: Floats, among: Bools) -> Floats:
    own = slopes[:, among]
    levers = np.zeros(len(among))
    levers[among] = np.diag(np.linalg.inv(own.T @ own + 1e-10 * np.eye(own.shape[1]))) ** -0.5
    return levers


def _unmeasured_muscles(rig: Rig, present: Bools, measured: Bools) -> list[str]:
    """Those that cross no measured joint, or pull on a segment that no marker sees.

    The toes do not count, since gait models usually lock them.
    """
    parts, segments = rig.segments.parts, rig.segments
    seen_links = rig.moves[rig.parts.markers["link"][present]].any(axis=0)
    links, coordinates = parts.tree.links, parts.tree.coordinates
    leaders = coordinates["leader"][links["coordinate"]]
    unseen = coordinates["free"][leaders] & ~measured[leaders] & ~seen_links
    unseen &= [
        not segments.of_coordinate[parts.names[c]].startswith("foot") for c in links["coordinate"]
    ]
    beyond = (rig.moves & unseen).any(axis=1)
    names = []
    for muscle, record in zip(parts.spec.muscles, parts.muscles.muscles, strict=True):
        axes = parts.muscles.spans[record["first_span"] :][: record["spans"]]
        on = [parts.skeleton.seats[point.body][0] for point in muscle.points]
        if beyond[on].any() or not measured[axes[axes < len(measured)]].any():
            names.append(muscle.name)
    return names
