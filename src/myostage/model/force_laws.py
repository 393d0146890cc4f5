"""How each kind of muscle's active force depends on its length and speed.

The kernels read two tables a muscle. `by_length` is the force, as a share of the
maximum, against the *stretch*: (path length - tendon slack length) / optimal fibre length.
`by_speed` is the factor against lengthening speed over top speed. Each law gives the force that
OpenSim's static optimisation, or MuJoCo, gives that kind of muscle at full activation.

OpenSim 4.6 does not multiply a Millard or De Groote fibre's force by the cosine of its pennation
there, so neither do these laws. With the cosine, activations in walking are 0.006 RMS from
OpenSim's instead of 0.001, and the gap grows with effort.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from myostage.model.functions import Function
from myostage.support.arrays import Floats

STEEPEST_PENNATION = math.acos(0.1)


class Shape(NamedTuple):
    pennation: float  # rad, at the optimal fibre length
    tendon: float  # slack length over optimal fibre length


class ForceLaw(ABC):
    # Whether the fibre's speed is the path's times the cosine of pennation, or just the path's.
    pennation_slows: ClassVar[bool] = True

    @abstractmethod
    def by_length(self, stretch: Floats, shape: Shape) -> Floats: ...

    @abstractmethod
    def by_speed(self, speed: Floats) -> Floats: ...


def _fibre(stretch: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """The length and the cosine of pennation of a fibre in a muscle of constant thickness."""
    length = np.hypot(np.maximum(stretch, 1e-9), math.sin(shape.pennation))
    return length, stretch / length


@dataclass(frozen=True)
class Thelen(ForceLaw):
    """Thelen (2003): a Gaussian, and Hill's hyperbolas, the eccentric one ending in a line."""

    width: float = 0.45
    curvature: float = 0.25
    eccentric_force: float = 1.4
    linear_from: float = 0.95
    steepest: float = STEEPEST_PENNATION

    def by_length(self, stretch: Floats, shape: Shape) -> Floats:
        length, cosine = _fibre(stretch, shape)
        force = np.exp(-((length - 1) ** 2) / self.width) * cosine
        return np.where(cosine > math.cos(self.steepest), force, 0.0)

    def by_speed(self, speed: Floats) -> Floats:
        rise, k = self.eccentric_force - 1, 2 + 2 / self.curvature
        shortening = np.clip(speed, -1, 0)
        concentric = (1 + shortening) / (1 - shortening / self.curvature)
        knee_gain = self.linear_from * self.eccentric_force - 1
        knee = knee_gain * rise / (k * (rise - knee_gain))
        v = np.clip(speed, 0, max(knee, 0))
        slope = k * rise**2 / (rise + k * v) ** 2
        eccentric = 1 + k * v * rise / (rise + k * v) + slope * (speed - v)
        return np.where(speed <= 0, concentric, eccentric)


def rounded(x: Floats, knots: list[tuple[float, float, float]], curviness: list[float]) -> Floats:
    """A curve through knots (x, y, slope), each corner between two being a quintic Bezier."""
    u = np.linspace(0, 1, 400)[:, None]
    basis = np.hstack([math.comb(5, k) * u**k * (1 - u) ** (5 - k) for k in range(6)])
    arcs = []
    for (x0, y0, s0), (x1, y1, s1), bend in zip(knots, knots[1:], curviness, strict=False):
        parallel = abs(s0 - s1) < 1e-8
        xc = (x0 + x1) / 2 if parallel else (y1 - y0 - x1 * s1 + x0 * s0) / (s0 - s1)
        start, corner, end = np.array([(x0, y0), (xc, y1 + (xc - x1) * s1), (x1, y1)])
        pull = 0.1 + 0.8 * bend
        near, far = start + pull * (corner - start), end + pull * (corner - end)
        arcs.append(basis @ np.array([start, near, near, far, far, end]))
    curve = np.vstack(arcs)
    before = knots[0][2] * np.minimum(x - knots[0][0], 0)
    after = knots[-1][2] * np.maximum(x - knots[-1][0], 0)
    result: Floats = np.interp(x, curve[:, 0], curve[:, 1]) + before + after
    return result


@dataclass(frozen=True)
class Millard(ForceLaw):
    """Millard, Uchida, Seth and Delp (2013): smooth curves set by a few landmarks."""

    shortest: float = 0.4441
    transition: float = 0.73
    longest: float = 1.8123
    shallow_slope: float = 0.8616
    concentric_end_slope: float = 0.0
    concentric_slope: float = 0.25
    isometric_slope: float = 5.0
    eccentric_end_slope: float = 0.0
    eccentric_slope: float = 0.15
    eccentric_force: float = 1.4
    concentric_curviness: float = 0.6
    eccentric_curviness: float = 0.9
    least_force: float = 0.0
    steepest: float = STEEPEST_PENNATION

    def by_length(self, stretch: Floats, shape: Shape) -> Floats:
        length, cosine = _fibre(stretch, shape)
        plateau_start, plateau_end = 0.95, 1.05
        knee = 1 - self.shallow_slope * (plateau_start - self.transition)
        steep = 1.25 * knee / (self.transition - self.shortest)
        knots = [
            (self.shortest, self.least_force, 0.0),
            ((self.shortest + self.transition) / 2, knee / 2, steep),
            ((self.transition + plateau_start) / 2, (1 + knee) / 2, self.shallow_slope),
            (1.0, 1.0, 0.0),
            ((plateau_end + self.longest) / 2, 0.5, -1 / (self.longest - 0.05 - plateau_end)),
            (self.longest, self.least_force, 0.0),
        ]
        works = (cosine > math.cos(self.steepest)) & (length > self.shortest)
        return np.where(works, rounded(length, knots, [1.0] * 5), 0.0)

    def by_speed(self, speed: Floats) -> Floats:
        concentric = 0.05 * (self.concentric_slope + self.concentric_end_slope)
        eccentric = self.eccentric_force - 0.05 * (self.eccentric_slope + self.eccentric_end_slope)
        knots = [
            (-1.0, 0.0, self.concentric_end_slope),
            (-0.9, concentric, self.concentric_slope),
            (0.0, 1.0, self.isometric_slope),
            (0.9, eccentric, self.eccentric_slope),
            (1.0, self.eccentric_force, self.eccentric_end_slope),
        ]
        curviness = [self.concentric_curviness] * 2 + [self.eccentric_curviness] * 2
        return rounded(speed, knots, curviness)


@dataclass(frozen=True)
class DeGroote(ForceLaw):
    """De Groote, Kinney, Rao and Fregly (2016), with OpenSim's coefficients."""

    width: float = 1.0

    def by_length(self, stretch: Floats, shape: Shape) -> Floats:
        x = 1 + (_fibre(stretch, shape)[0] - 1) / self.width
        bells = (
            (0.8150671134243542, 1.055033428970575, 0.162384573599574, 0.063303448465465),
            (0.433004984392647, 0.716775413397760, -0.029947116970696, 0.200356847296188),
            (0.1, 1.0, 0.353553390593274, 0.0),
        )
        force = np.zeros_like(x)
        for height, centre, width, skew in bells:
            force += height * np.exp(-0.5 * (x - centre) ** 2 / ((width + skew * x) ** 2 + 1e-30))
        return force * (stretch > 0)

    def by_speed(self, speed: Floats) -> Floats:
        return -0.3211346127989808 * np.arcsinh(-8.149 * speed - 0.374) + 0.8825327733249912


@dataclass(frozen=True)
class RigidTendon(ForceLaw):
    pennation_slows: ClassVar[bool] = False

    length_curve: Function
    velocity_curve: Function

    def by_length(self, stretch: Floats, shape: Shape) -> Floats:
        length, cosine = _fibre(stretch, shape)
        return self.length_curve(length) * cosine

    def by_speed(self, speed: Floats) -> Floats:
        return self.velocity_curve(speed)


@dataclass(frozen=True)
class Schutte(ForceLaw):
    """Schutte (1993). OpenSim rates it by its whole isometric force, with the tendon stretched."""

    pennation_slows: ClassVar[bool] = False

    active_curve: Function
    passive_curve: Function | None  # an exponential if there is none
    tendon_curve: Function

    def by_length(self, stretch: Floats, shape: Shape) -> Floats:
        length, cosine = _fibre(stretch, shape)
        passive = self.passive_curve(length) if self.passive_curve else np.exp(8 * length - 12)
        force = (np.maximum(self.active_curve(length), 0) + np.maximum(passive, 0)) * cosine
        strains = np.linspace(0, 0.5, 5001)
        strain = np.interp(force, np.maximum.accumulate(self.tendon_curve(strains)), strains)
        whole = np.maximum.accumulate(stretch + shape.tendon * strain)
        return np.asarray(np.interp(stretch, whole, force))

    def by_speed(self, speed: Floats) -> Floats:
        return np.asarray(1.8 - 1.8 / (1 + np.exp((0.04 + speed) / 0.18)))


@dataclass(frozen=True)
class MuJoCo(ForceLaw):
    """MuJoCo's curves, made of parabolas. It has no pennation."""

    pennation_slows: ClassVar[bool] = False

    shortest: float
    longest: float
    eccentric_force: float

    def by_length(self, stretch: Floats, shape: Shape) -> Floats:
        reach = np.where(stretch < 1, 1 - self.shortest, self.longest - 1)
        x = np.minimum(np.abs(stretch - 1) / np.maximum(reach, 1e-12), 1)
        return np.asarray(np.where(x < 0.5, 1 - 2 * x**2, 2 * (1 - x) ** 2))

    def by_speed(self, speed: Floats) -> Floats:
        rise = max(self.eccentric_force - 1, 1e-12)
        eccentric = self.eccentric_force - np.maximum(rise - speed, 0) ** 2 / rise
        return np.where(speed <= 0, np.maximum(speed + 1, 0) ** 2, eccentric)
