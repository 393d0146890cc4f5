"""One stride of the built-in body: textbook curves, bent as little as its feet and balance need.

Average curves on a particular skeleton make the feet slip and sink. So each leg angle and the
pelvis's path is a Fourier series, fitted to the curves, to the foot's three rockers, and to a
centre of pressure that runs from heel to toe. The left leg is the right, half a stride later.
"""

import numpy as np

from myostage.analysis import gait_curves
from myostage.analysis.gait_curves import LEG
from myostage.analysis.synthesis import coordinates_of
from myostage.model import transforms
from myostage.model.model import Model, parts_of
from myostage.model.spec import Station
from myostage.support.arrays import Floats

# On the floor under the right foot: heel, ball, toe tip and outer edge.
SOLE = [
    Station("calcn_r", np.array([0.008, -0.02, -0.005])),
    Station("toes_r", np.array([0.0, -0.018, -0.005])),
    Station("toes_r", np.array([0.07, -0.018, -0.005])),
    Station("calcn_r", np.array([0.14, -0.02, 0.04])),
]
# The phases between which each of those is planted.
PLANTED = np.array([(0.02, 0.34), (0.1, 0.52), (0.12, 0.6), (0.12, 0.32)])
_HALF_WIDTH, _TOE_OUT = 0.06, np.radians(4)  # m from the midline to the heel; rad
_CLEARANCE = 0.016  # m, in mid swing

_SAMPLES, _STEPS = 50, 7
_HARMONICS = np.arange(1.0, 11)
# The pelvis surges and rises with each step, and sways with each stride.
_PELVIS = {"pelvis_tx": _HARMONICS[1:6:2], "pelvis_ty": _HARMONICS[1:6:2]}
_PELVIS |= {"pelvis_tz": _HARMONICS[:5:2]}
# The errors that count equally.
_ANGLE_ERROR = np.radians([3, 2.5, 4, 2.5, 2, 3, 3])  # in the order of LEG
_FOOT_ERROR, _PRESSURE_ERROR = 0.00025, 0.01  # m
_FORCE_ERROR = 0.04  # body weights
# Ripples too small to see would make the muscles flicker, most of all at the hip.
_RIPPLE_ERROR = 1000 * np.array([3.0, 3, 6, 15, 40, 30, 60])  # rad a stride to the fourth


def _waves(phase: Floats, harmonics: Floats) -> Floats:
    turns = 2 * np.pi * np.outer(phase, harmonics)
    return np.column_stack([np.ones(len(phase)), np.cos(turns), np.sin(turns)])


def _second_derivative(values: Floats) -> Floats:
    """By phase, of what repeats along its second axis."""
    return (np.roll(values, 1, 1) - 2 * values + np.roll(values, -1, 1)) * _SAMPLES**2


class GaitCycle:
    """A stride of some metres and seconds along X. The right heel lands at X = 0 at phase 0."""

    def __init__(self, model: Model, stride: float, period: float) -> None:
        self._model, self._stride, self._period = model, stride, period
        self._parts = parts = parts_of(model)
        self._phase = phase = np.arange(_SAMPLES) / _SAMPLES
        self._curves = gait_curves.leg_angles(phase, stride)
        self._posture = coordinates_of(model, phase, gait_curves.upper_body(phase, stride))
        self._solver = parts.skeleton_solver()
        heavy = [body for body in parts.spec.bodies if body.mass > 0.05]
        self._shares = np.array([body.mass for body in heavy]) / sum(body.mass for body in heavy)
        self._stations = parts.skeleton.stations(
            [*SOLE, *(Station(b.name, b.centre) for b in heavy)]
        )
        standing = self._solver.locate(parts.values(None)[None], self._stations)[0, : len(SOLE)]
        self._print = (standing - standing[0]) @ transforms.about(transforms.Y, -_TOE_OUT).T
        self._print = self._print * [1, 0, 1] + [0, 0, _HALF_WIDTH]
        self._support, self._pressure = self._textbook_load()
        self._series = self._fit()

    def at(self, phase: Floats) -> dict[str, Floats]:
        """Coordinates at any number of strides from the start."""
        moving = {name: each[0] for name, each in self._unfold(self._series[None], phase).items()}
        return gait_curves.upper_body(phase, self._stride) | moving

    def _unfold(self, series: Floats, phase: Floats) -> dict[str, Floats]:
        """Each coordinate (candidates, phases), from coefficients (candidates, n)."""
        sizes = [1 + 2 * len(each) for each in [*_PELVIS.values(), *[_HARMONICS] * len(LEG)]]
        own = dict(zip([*_PELVIS, *LEG], np.split(series, np.cumsum(sizes)[:-1], 1), strict=True))
        found: dict[str, Floats] = {
            name: own[name] @ _waves(phase, each).T for name, each in _PELVIS.items()
        }
        found["pelvis_tx"] += self._stride * phase
        for side, delay in (("r", 0.0), ("l", 0.5)):
            waves = _waves(phase - delay, _HARMONICS).T
            found |= {f"{name}_{side}": own[name] @ waves for name in LEG}
        return found

    def _textbook_load(self) -> tuple[Floats, Floats]:
        """Both feet's upward force together, and their common centre of pressure."""
        total, moment = np.zeros(_SAMPLES), np.zeros((_SAMPLES, 3))
        for delay, mirror in ((0.0, 1), (0.5, -1)):
            force, along = gait_curves.foot_load(self._phase - delay)
            point = self._print[0] + np.outer(along, self._print[2] - self._print[0])
            point[:, 0] += self._stride * (np.floor(self._phase - delay) + delay)
            total += force
            moment += force[:, None] * point * [1, 1, mirror]
        # The body bounces less in a slower walk.
        bounce = (self._stride / self._period / gait_curves.SPEED) ** 2
        return 1 + bounce * (total / total.mean() - 1), moment / total[:, None]

    def _fit(self) -> Floats:
        """Gauss-Newton, from the textbook's curves."""
        pelvis = [np.zeros(1 + 2 * len(each)) for each in _PELVIS.values()]
        pelvis[0][0], pelvis[1][0] = -0.15 * self._stride, 0.93
        legs = np.linalg.lstsq(_waves(self._phase, _HARMONICS), self._curves)[0]
        series: Floats = np.concatenate([*pelvis, *legs.T])
        nudges = 1e-6 * np.eye(len(series) + 1, len(series), -1)
        for _ in range(_STEPS):
            errors = self._errors(series + nudges)
            series = series - np.linalg.lstsq((errors[1:] - errors[0]).T / 1e-6, errors[0])[0]
        return series

    def _errors(self, series: Floats) -> Floats:
        moving = self._unfold(series, self._phase)
        q = np.tile(self._posture, (len(series), 1, 1))
        for name, values in moving.items():
            q[:, :, self._parts.skeleton.index[name]] = values
        points = self._solver.locate(q.reshape(-1, q.shape[2]), self._stations)
        points = points.reshape(*q.shape[:2], -1, 3)
        leg = np.stack([moving[f"{name}_r"] for name in LEG], axis=2)
        errors = [
            (leg - self._curves) / _ANGLE_ERROR,
            _second_derivative(_second_derivative(leg)) / _RIPPLE_ERROR,
            *self._foot_errors(points[:, :, : len(SOLE)]),
            *self._balance_errors(points[:, :, len(SOLE) :]),
        ]
        return np.hstack([each.reshape(len(series), -1) for each in errors])

    def _foot_errors(self, sole: Floats) -> list[Floats]:
        phase = self._phase[:, None]
        since, until = (phase - PLANTED[:, 1]) % 1, (PLANTED[:, 0] - phase) % 1
        planted = (phase > PLANTED[:, 0] - 1e-9) & (phase < PLANTED[:, 1] + 1e-9)
        # A lifted point keeps above the floor, by a margin that fades as it leaves and lands.
        margin = _CLEARANCE * np.clip(np.minimum(since, until) / 0.12, 0, 1) ** 2
        low = np.minimum(sole[..., 1] - margin, 0)[:, ~planted]
        return [(sole - self._print)[:, planted] / _FOOT_ERROR, low / (7 * _FOOT_ERROR)]

    def _balance_errors(self, centres: Floats) -> list[Floats]:
        """The bodies are taken as point masses, and forces are in body weights."""
        in_place = centres - self._stride * self._phase[:, None, None] * transforms.X
        gravity = self._parts.weight / self._parts.mass
        forces = _second_derivative(in_place) / self._period**2 / gravity + transforms.Y
        forces *= self._shares[:, None]
        tipping = np.cross(centres - self._pressure[:, None], forces).sum(axis=2)[..., ::2]
        lift = forces[..., 1].sum(axis=2) - self._support
        return [tipping / _PRESSURE_ERROR, lift / _FORCE_ERROR]
