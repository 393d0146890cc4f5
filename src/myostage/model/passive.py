"""The force with which a relaxed muscle resists stretch, with a rigid tendon.

The muscle solve leaves it out, as OpenSim's static optimisation does. It decides where a limb
comes to hang once its muscles fail. Each law gives a share of the maximum force against the
fibre's length over its optimal length.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from myostage.model.force_laws import rounded
from myostage.model.functions import Function
from myostage.support.arrays import Floats


class PassiveLaw(ABC):
    @abstractmethod
    def __call__(self, length: Floats) -> Floats: ...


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

    def __call__(self, length: Floats) -> Floats:
        x = np.maximum(length - 1, 0) / max((self.longest - 1) / 2, 1e-12)
        return self.gain * np.where(x < 1, x**2 / 2, x - 0.5)


@dataclass(frozen=True)
class Given(PassiveLaw):
    curve: Function

    def __call__(self, length: Floats) -> Floats:
        return np.maximum(self.curve(length), 0)


class PassiveForces:
    """Tabulates the laws of some muscles. `sizes` holds, for each, its maximum force, fibre length,
    tendon slack length and pennation."""

    _LENGTHS = np.linspace(0, 4, 2001)

    def __init__(self, laws: list[PassiveLaw | None], sizes: Floats) -> None:
        distinct = list(dict.fromkeys(laws))
        self._rows = np.array([distinct.index(law) for law in laws], int)
        self._table = np.array(
            [law(self._LENGTHS) if law else 0 * self._LENGTHS for law in distinct]
        )
        self._force, self._fibre, self._slack, pennation = sizes.T
        self._height = np.sin(pennation)

    def __call__(self, path_lengths: Floats) -> Floats:
        """Newtons along each tendon."""
        stretch = np.maximum((path_lengths - self._slack) / self._fibre, 1e-9)
        length = np.hypot(stretch, self._height)
        position = length / self._LENGTHS[1]
        k = np.minimum(position.astype(int), len(self._LENGTHS) - 2)
        low, high = self._table[self._rows, k], self._table[self._rows, k + 1]
        force: Floats = self._force * (low + (position - k) * (high - low)) * stretch / length
        return force
