"""The force with which a relaxed muscle resists stretch.

The muscle solve leaves it out, as OpenSim's static optimisation does. It decides where a limb
comes to hang once its muscles fail. Each law gives a share of the maximum force against the
fibre's length over its optimal length or, for a tendon, against its strain.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from myostage.model.force_laws import rounded
from myostage.model.functions import Function
from myostage.support.arrays import Floats

if TYPE_CHECKING:
    from myostage.model.spec import MuscleSpec


class PassiveLaw(ABC):
    @abstractmethod
    def __call__(self, length: Floats, /) -> Floats: ...


@dataclass(frozen=True)
class Exponential(PassiveLaw):
    """Thelen (2003) and, starting from a length of 0.2, De Groote and others (2016)."""

    shape: float = 5.0
    strain: float = 0.6  # at the maximum force
    start: float = 1.0

    def __call__(self, length: Floats) -> Floats:
        offset = math.exp(self.shape * (self.start - 1) / self.strain)
        rise = np.exp(np.minimum(self.shape * (length - 1) / self.strain, 50))
        return np.maximum(rise - offset, 0) / (math.exp(self.shape) - offset)


@dataclass(frozen=True)
class Bezier(PassiveLaw):
    """Millard, Uchida, Seth and Delp (2013)."""

    slack_strain: float
    strain: float
    low_stiffness: float
    stiffness: float
    curviness: float

    def __call__(self, length: Floats) -> Floats:
        start, end = 1 + self.slack_strain, 1 + self.strain
        toe = 0.1 * min(1 / self.stiffness, end - start)
        knots = [
            (start, 0.0, 0.0),
            (start + toe, self.low_stiffness * toe / 2, self.low_stiffness),
            (end, 1.0, self.stiffness),
        ]
        return rounded(length, knots, [self.curviness] * 2)


@dataclass(frozen=True)
class Parabola(PassiveLaw):
    """MuJoCo's, which goes on as a line from halfway to the longest active length."""

    longest: float
    gain: float
    # It may measure the length otherwise than the active curve does: by this line.
    slope: float = 1.0
    offset: float = 0.0

    def __call__(self, length: Floats) -> Floats:
        x = np.maximum(self.slope * length + self.offset - 1, 0) / max(
            (self.longest - 1) / 2, 1e-12
        )
        return np.asarray(self.gain * np.where(x < 1, x**2 / 2, x - 0.5))


@dataclass(frozen=True)
class Given(PassiveLaw):
    curve: Function

    def __call__(self, length: Floats) -> Floats:
        return np.maximum(self.curve(length), 0)


@dataclass(frozen=True)
class MillardTendon(PassiveLaw):
    strain: float  # at the maximum force

    def __call__(self, strain: Floats) -> Floats:
        stiffness = 1.375 / self.strain
        toe, middle = (self.strain - below / stiffness for below in (1 / 3, 2 / 3))
        slope = (1 / 3) / (middle - toe / 10)
        knots = [(0.0, 0.0, 0.0), ((toe / 10 + middle) / 2, 1 / 6, slope), (toe, 2 / 3, stiffness)]
        return rounded(strain, knots, [0.5, 0.5])


@dataclass(frozen=True)
class DeGrooteTendon(PassiveLaw):
    strain: float

    def __call__(self, strain: Floats) -> Floats:
        return 0.2 * np.expm1(np.minimum(math.log(6) * strain / self.strain, 50))


_STRETCHES = np.linspace(0, 4, 2001)  # (path length - tendon slack length) / fibre length
_STRAINS = np.linspace(0, 0.5, 2001)


class PassiveForces:
    """Tabulates some muscles' passive force against the length of their paths."""

    def __init__(self, muscles: list["MuscleSpec"]) -> None:
        self._table = np.array([_tabulate(muscle) for muscle in muscles])
        self._fibre, self._slack = np.array([(m.fibre_length, m.slack_length) for m in muscles]).T

    def __call__(self, path_lengths: Floats) -> Floats:
        """Newtons along each tendon."""
        position = np.maximum((path_lengths - self._slack) / self._fibre, 0) / _STRETCHES[1]
        rows, k = np.arange(len(position)), np.minimum(position.astype(int), len(_STRETCHES) - 2)
        low, high = self._table[rows, k], self._table[rows, k + 1]
        force: Floats = low + (position - k) * (high - low)
        return force


def _tabulate(muscle: "MuscleSpec") -> Floats:
    """The tendon takes up part of the stretch. Were it rigid, a short fibre's force would soar."""
    if muscle.passive is None:
        return np.zeros_like(_STRETCHES)
    length = np.hypot(np.maximum(_STRETCHES, 1e-9), math.sin(muscle.pennation))
    force, whole = muscle.passive(length) * _STRETCHES / length, _STRETCHES
    if muscle.tendon is not None:
        strain = np.interp(force, np.maximum.accumulate(muscle.tendon(_STRAINS)), _STRAINS)
        whole = whole + strain * (force > 0) * muscle.slack_length / muscle.fibre_length
    return muscle.max_force * np.asarray(np.interp(_STRETCHES, np.maximum.accumulate(whole), force))
