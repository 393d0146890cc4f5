"""The share of each muscle's fibres that a track cuts.

A belly is filled with sample fibres of the muscle's length and pennation, each standing for the
volume round it. A fibre that the track touches anywhere is lost whole. No model says in which plane
its fibres lean, so they lean every way alike.
"""

import math
from typing import NamedTuple

import numpy as np

from myostage.analysis.wound.track import Track
from myostage.kernels.layout import Records
from myostage.support.arrays import Bools, Floats, Ints


def _spread(count: int, generator: list[int]) -> Floats:
    """A lattice in the unit cube, which covers it more evenly than random points would."""
    return np.asarray((np.arange(count) * np.array(generator)[:, None] + 0.5) % count / count)


def _disc(area: Floats, turn: Floats) -> Floats:
    points: Floats = np.sqrt(area) * np.array([np.cos(math.tau * turn), np.sin(math.tau * turn)])
    return points


class _Samples:
    """Fibres, each through a point of a cylinder of unit radius and length."""

    def __init__(self, count: int, generator: list[int]) -> None:
        area, turn, self.along, self.phase, lean = _spread(count, generator)
        self.across, self.leaning = _disc(area, turn), _disc(np.ones(count), lean)
        # How far each can go back and forth along its lean before it leaves the cylinder.
        ahead = (self.across * self.leaning).sum(axis=0)
        self.room = np.sqrt(ahead**2 + 1 - area) * [[-1], [1]] - ahead


# By the greatest radius that they serve, in metres. Each generator was built one number at a time,
# for the least worst-case error.
_SAMPLES = {
    0.008: _Samples(377, [1, 233, 64, 37, 163]),
    0.018: _Samples(987, [1, 610, 64, 268, 176]),
    np.inf: _Samples(2584, [1, 1597, 417, 365, 1053]),
}
_BROAD = 0.8  # of its greatest radius; only from there on can a belly be severed
_STRANDS = _disc(*_spread(144, [1, 89]))


class Tubes(NamedTuple):
    rings: Records  # (muscles, rings), as in `kernels.shapes`
    belly: tuple[int, int]  # its first and last ring; the tendon of insertion follows
    fibre_lengths: Floats
    pennations: Floats


def fibres_cut(track: Track, tubes: Tubes) -> Floats:
    """By muscle. A cut tendon takes its share too, and a belly that is cut right through is lost.

    Nothing severs it near its origin: a model's line starts at a point where the muscle is broad.
    """
    (first, last), shares = tubes.belly, np.zeros(len(tubes.rings))
    rings = tubes.rings[:, first:]
    muscles, near = _near(track, rings)
    if not len(muscles):
        return shares
    rings, last = rings[muscles], last - first
    spokes = (rings["radius"][..., None] * rings[axis] @ track.axes for axis in "xy")
    frames = np.stack([track.local(rings["centre"]), *spokes], axis=-1)

    radii = rings["radius"]
    broad = np.maximum.accumulate(radii, axis=1) >= _BROAD * radii.max(axis=1, keepdims=True)
    m, i = np.nonzero(near & broad[:, :-1])
    disc = np.vstack([np.ones(_STRANDS.shape[1]), _STRANDS])
    ends = ((frames[m, i + k] @ disc).swapaxes(0, 1) for k in range(2))
    pair, strand = np.nonzero(_touched(track, *ends))
    strands = np.zeros((2, len(muscles), disc.shape[1]), bool)
    strands[(i[pair] >= last).astype(int), m[pair], strand] = True

    bellies = np.flatnonzero(near[:, :last].any(axis=1))
    flesh = strands[0].all(axis=1).astype(float)
    for k in bellies[flesh[bellies] < 1]:
        architecture = tubes.fibre_lengths[muscles[k]], tubes.pennations[muscles[k]]
        own = frames[k, : last + 1], radii[k, : last + 1], near[k, :last]
        flesh[k] = _belly_share(track, *own, *architecture)
    shares[muscles] = 1 - (1 - flesh) * (1 - strands[1].mean(axis=1))
    return shares


def _near(track: Track, rings: Records) -> tuple[Ints, Bools]:
    """The muscles within the profile's reach, and which of their lengths between rings are."""
    centres = np.moveaxis(track.local(rings["centre"]), 2, 0)
    a, b = centres[:, :, :-1], centres[:, :, 1:]
    thick = np.maximum(rings["radius"][:, :-1], rings["radius"][:, 1:])
    _, y, z = a + _nearest(a, b - a) * (b - a)
    near = y * y + z * z < (thick + track.radii.max()) ** 2
    near &= (np.maximum(a[0], b[0]) > -thick) & (np.minimum(a[0], b[0]) < track.depth + thick)
    muscles = np.flatnonzero(near.any(axis=1))
    return muscles, near[muscles]


def _belly_share(
    track: Track, frames: Floats, radii: Floats, near: Bools, length: float, pennation: float
) -> float:
    """A fibre is straight in the belly's own coordinates, so it follows each bend and taper."""
    own = next(each for most, each in _SAMPLES.items() if radii.max() <= most)
    steps = np.linalg.norm(np.diff(frames[:, :, 0], axis=0), axis=1) + 1e-9
    stations = np.append(0, np.cumsum(steps))
    middle, span = own.along * stations[-1], min(length * np.cos(pennation), stations[-1])
    radius = np.interp(middle, stations, radii) + 1e-9
    slope = np.tan(pennation) / radius + 1e-9
    start = np.clip(middle - own.phase * span, 0, stations[-1] - span)
    start, end = np.clip(middle + own.room / slope, start, start + span)

    i = np.flatnonzero(near)
    which, fibre = np.nonzero((start < stations[i + 1, None]) & (end > stations[i, None]))
    i = i[which]
    lean = (own.leaning * slope)[:, fibre]
    before, change = frames[i].T, np.diff(frames, axis=0)[i].T
    ends = []
    for at in np.maximum(start[fibre], stations[i]), np.minimum(end[fibre], stations[i + 1]):
        u, v = own.across[:, fibre] + lean * (at - middle[fibre])
        centre, x, y = before + (at - stations[i]) / steps[i] * change
        ends.append(centre + u * x + v * y)
    cut = np.zeros(len(middle), bool)
    cut[fibre[_touched(track, *ends)]] = True
    return float(min((radius**2) @ cut / (radius**2).sum(), 1))


def _nearest(a: Floats, step: Floats) -> Floats:
    """How far along each segment it comes nearest to the track's line, from 0 to 1."""
    along = -(a[1] * step[1] + a[2] * step[2]) / (step[1] ** 2 + step[2] ** 2 + 1e-18)
    return np.asarray(np.clip(along, 0, 1))


def _touched(track: Track, a: Floats, b: Floats) -> Bools:
    """Whether segments meet the track. Their ends are (3, ...), in its frame."""
    step = b - a
    rise = np.where(np.abs(step[0]) < 1e-12, 1e-12, step[0])
    enters, leaves = -a[0] / rise, (track.depth - a[0]) / rise
    low, high = np.maximum(np.minimum(enters, leaves), 0), np.minimum(np.maximum(enters, leaves), 1)
    x, y, z = a + np.minimum(np.maximum(_nearest(a, step), low), high) * step
    return np.asarray((low < high) & (y * y + z * z < track.radius(x) ** 2))
