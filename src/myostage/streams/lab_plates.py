"""A force plate's live readings, in its own axes, to the load on the subject and back.

The axes are C3D's: the corners run (+x, +y), (-x, +y), (-x, -y), (+x, -y), and z is into the floor.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from myostage.model.spec import GROUND
from myostage.signals.trial import Load, Trial
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

UNKNOWN = Load(None, (math.nan,) * 3, (math.nan,) * 3, (math.nan,) * 3)
LOADED = 20.0  # N; under less, a centre of pressure is mostly noise
_FIRM = 100.0  # N
_OVER = 0.15  # m beyond the edge
_MARGIN = 0.3  # m round the footprints on a plate that we make up


class OffPlateError(Exception):
    """A firm load that falls beside its plate, which shows that the plate is set up wrongly."""


class LivePlate:
    def __init__(self, name: str, corners: Floats) -> None:
        """The first three corners, in metres, are enough."""
        self.name, self.corners = name, corners
        if not (np.abs(corners) < 1000).all():
            raise ValueError(f"{name} has no position")
        x, y = corners[0] - corners[1], corners[1] - corners[2]
        z = np.cross(x, y)
        if not np.linalg.norm(z) > 0.003:
            raise ValueError(f"{name} has no position, or its corners are not a plate's")
        self.axes = np.array([axis / np.linalg.norm(axis) for axis in (x, np.cross(z, x), z)])
        self.centre = (corners[0] + corners[2]) / 2
        self.half = np.array([np.linalg.norm(x), np.linalg.norm(y)]) / 2
        self._side = 0.0  # the sign of z where the subject is
        self._sign = -1.0  # plates mostly give the force on themselves

    def load(self, force: Floats, moment: Floats, markers: Mapping[str, Floats]) -> Load:
        """From the force, and its moment about the middle of the surface, in the plate's axes."""
        (fx, fy, fz), (mx, my, mz) = force.tolist(), moment.tolist()
        if not math.isfinite(fx + fy + fz + mx + my + mz):
            return UNKNOWN
        x, y = (-my / fz, mx / fz) if abs(fz) > LOADED else (0.0, 0.0)
        beyond = max(abs(x) - self.half[0], abs(y) - self.half[1])
        if abs(fz) > _FIRM:
            if beyond > _OVER:
                raise OffPlateError(
                    f"The centre of pressure is {beyond:.2f} m off {self.name}, so its forces are "
                    "not used. Check its position and units."
                )
            self._sign = math.copysign(1, fz * self._side_of(markers))
        elif beyond > _OVER:
            x = y = 0.0
        local = [[fx, fy, fz], [x, y, 0], [mx - y * fz, my + x * fz, mz - x * fy + y * fx]]
        pushed, arm, torque = np.array(local) @ self.axes
        return Load(None, self._sign * pushed, self.centre + arm, self._sign * torque)

    def _side_of(self, markers: Mapping[str, Floats]) -> float:
        """A plate can only push towards the markers."""
        if not self._side and markers:
            heights = (np.array(list(markers.values())) - self.centre) @ self.axes[2]
            self._side = float(np.sign(np.nansum(np.sign(heights))))
        return self._side or -1.0

    def reading(self, load: Load) -> tuple[Floats, Floats]:
        """The force on the plate, and its moment about the middle of the surface."""
        force, point, torque = np.array([load.force, load.point, load.torque], float)
        arm = point - self.centre
        if np.isnan(arm).any() and np.linalg.norm(force) <= LOADED:
            return np.zeros(3), np.zeros(3)
        return -self.axes @ force, -self.axes @ (torque + np.cross(arm, force))


def plates_for(trial: Trial) -> list[LivePlate]:
    """Plates that would have measured a trial's loads: the file's own, or ones to fit the steps."""
    plates = []
    for k, record in enumerate(trial.loads, 1):
        underfoot = record.body is None or any(
            part in record.body.casefold() for part in ("calc", "foot", "toe", "talus")
        )
        if not underfoot or {record.force_frame, record.point_frame} != {GROUND}:
            raise MyostageError(
                f"The load {record.name} is not a force plate's, so only lsl:// can carry it."
            )
        size = np.linalg.norm(record.force, axis=1)
        trodden = record.point[(size > _FIRM / 2) & np.isfinite(record.point).all(axis=1)]
        corners = record.corners
        if corners is None:
            corners = _around(trodden if len(trodden) else np.zeros((1, 3)))
        plates.append(LivePlate(f"plate {k}", corners))
    return plates


def _around(points: Floats) -> Floats:
    """A level rectangle, with Y up."""
    (x0, _, z0), (x1, _, z1) = points.min(axis=0) - _MARGIN, points.max(axis=0) + _MARGIN
    y = float(np.median(points[:, 1]))
    return np.array([[x1, y, z1], [x0, y, z1], [x0, y, z0], [x1, y, z0]])


class Held:
    """Plates that are not clocked by the cameras send nothing with some frames."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[float, Sequence[float]]] = {}

    def sample(self, plate: int, time: float, given: Sequence[float] | None) -> Floats | None:
        if given is not None:
            self._last[plate] = time, given
        then, values = self._last.get(plate, (math.nan, ()))
        return np.array(values, float) if abs(time - then) < 0.05 else None
