"""The subject's mass: as given, from the files, or from what force plates felt."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np

from myostage.analysis.loads import sample_loads
from myostage.analysis.subject.rig import Rig
from myostage.analysis.subject.sightings import Recording
from myostage.model.model import Parts
from myostage.model.spec import GROUND, Station
from myostage.signals import filters, gaps
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats
from myostage.support.errors import MissingMassError, MyostageError

_CUTOFF = 4.0  # Hz
_OFF_LINE = 0.07  # m; a force that carries the whole body passes this near to its centre of mass
_LIGHTEST, _HEAVIEST = 5.0, 400.0  # kg
_BRIEFEST = 0.15  # s of full support


def check_mass(mass: float | None) -> None:
    if mass is not None and not (isinstance(mass, Real) and _LIGHTEST <= mass <= _HEAVIEST):
        raise MyostageError(
            f"The mass is {mass!r}. Give kilograms, from {_LIGHTEST:g} to {_HEAVIEST:g}."
        )


def find_mass(
    given: float | None, rig: Rig, weights: Mapping[str, float], recordings: Sequence[Recording]
) -> tuple[float, str]:
    """Kilograms, and where they came from."""
    if given is not None:
        return given, "--mass"
    for each in recordings:
        if each.trial.mass is not None:
            return each.trial.mass, each.trial.name
    for each in recordings:
        if each.trial.loads and (
            felt := _from_plates(rig.parts, each.trial, each.rows, each.poses(rig, weights))
        ):
            return felt, f"the force plates of {each.trial.name}"
    trial = recordings[-1].trial
    plates = "its plates never carry the whole body" if trial.loads else "it has no force plates"
    raise MissingMassError(
        f"The subject's mass is not known: {trial.name} does not give it, and {plates}. Give it "
        "in kilograms with --mass."
    )


def _from_plates(parts: Parts, trial: Trial, rows: slice, q: Floats) -> float | None:
    """Force over acceleration, in the frames where the plates carry the whole body.

    `q` holds the poses of `rows`. Another foot on the floor shows as a force that misses the
    centre of mass, so half of a standing subject is not taken for all of them.
    """
    loads = [x for x in trial.loads if x.force_frame == x.point_frame == GROUND]
    if not loads:
        return None
    q = np.resize(q, (len(trial.time[rows]), q.shape[1]))  # standing comes as one pose
    cutoff, bodies = min(_CUTOFF, 0.3 * trial.rate), parts.spec.bodies
    total = sample_loads(parts, loads, trial.time[rows], trial.rate, q, cutoff).sum(axis=1)
    lost = np.isnan(q[:, parts.tree.coordinates["root"]].sum(axis=1))
    known = ~gaps.widened(lost, round(0.1 * trial.rate))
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
