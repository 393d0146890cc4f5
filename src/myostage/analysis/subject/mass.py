"""The subject's mass, from what force plates felt."""

import numpy as np

from myostage.analysis.loads import sample_loads
from myostage.model.model import Parts
from myostage.model.spec import GROUND, Station
from myostage.signals import filters, gaps
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats

_CUTOFF = 4.0  # Hz
_OFF_LINE = 0.07  # m; a force that carries the whole body passes this near to its centre of mass
_LIGHTEST = 5.0  # kg
_BRIEFEST = 0.15  # s of full support


def mass_from_plates(parts: Parts, trial: Trial, rows: slice, q: Floats) -> float | None:
    """Force over acceleration, in the frames where the plates carry the whole body.

    `q` holds the poses of `rows`. Another foot on the floor shows as a force that misses the
    centre of mass, so half of a standing subject is not taken for all of them.
    """
    loads = [x for x in trial.loads if x.force_frame == x.point_frame == GROUND]
    if not loads:
        return None
    cutoff, bodies = min(_CUTOFF, 0.3 * trial.rate), parts.spec.bodies
    total = sample_loads(parts, loads, trial.time[rows], trial.rate, q, cutoff).sum(axis=1)
    known = ~gaps.widened(np.isnan(q).any(axis=1), round(0.1 * trial.rate))
    q = q.copy()
    gaps.bridge(q)
    centres = parts.skeleton.stations([Station(body.name, body.centre) for body in bodies])
    shares = np.array([body.mass for body in bodies]) / parts.mass
    path = shares @ parts.skeleton_solver().locate(np.nan_to_num(q), centres)
    centre, _, acceleration = filters.differentiate(path, cutoff, trial.rate)
    force, needed = total[:, :3], (acceleration - parts.spec.gravity) @ parts.up
    felt = force @ parts.up
    miss = np.linalg.norm(total[:, 3:] - np.cross(centre, force), axis=1)
    whole = known & (miss < _OFF_LINE * felt) & (felt > _LIGHTEST * needed) & (needed > 3)
    if not whole.any():
        return None
    whole &= np.abs(felt / (needed * np.median(felt[whole] / needed[whole])) - 1) < 0.2
    if whole.sum() < min(_BRIEFEST * trial.rate, len(whole) / 2):
        return None
    return float(felt[whole].sum() / needed[whole].sum())
