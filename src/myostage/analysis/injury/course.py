"""A motion and its loads, in angles that are smooth wherever the body's movement is."""

from dataclasses import dataclass

import numpy as np

from myostage.analysis.loads import link_of
from myostage.analysis.record import Record
from myostage.model.model import Parts
from myostage.model.solver import Solver
from myostage.signals import filters, gaps
from myostage.support.arrays import Bools, Floats

# The flags of frames in which nothing can be judged, and in which a leg cannot.
BLIND = ("unsolved", "incomplete", "filter_edge")
UNSUPPORTED = ("unsolved", "no_force_data", "unsupported", "finding_ground")
_LEAST_ELEVATION = 1e-4  # rad


@dataclass
class Loading:
    """What an analysis knew about a motion, besides its angles."""

    cutoff: float  # Hz, for the angles; 0 if they are filtered already
    bodies: list[str]
    wrenches: Floats  # (frames, bodies, 6)
    known: Bools  # the frames whose motion can be relied on
    supported: Bools  # those whose ground forces can be
    unmeasured: Bools  # by coordinate

    @classmethod
    def of(cls, record: Record, cutoff: float) -> "Loading":
        def without(*flags: str) -> Bools:
            return np.asarray(~np.any([record.flags[flag] for flag in flags], axis=0))

        known = without(*BLIND)
        supported = without(*UNSUPPORTED)
        supported &= bool(record.loaded_bodies)
        return cls(
            cutoff, record.loaded_bodies, record.wrenches, known, supported, record.unmeasured
        )

    def judges(self, frame: int, walks: bool) -> bool:
        """A limb that `walks` needs the ground forces, and an arm does not."""
        return bool(self.known[frame] and (self.supported[frame] or not walks))


class Chart:
    """A shoulder's plane of elevation and its elevation are polar coordinates, which race while the
    arm hangs. On the chart they are Cartesian: abduction in the plane's place, and then flexion."""

    def __init__(self, parts: Parts) -> None:
        balls = [ball for ball in parts.skeleton.balls if ball.polar]
        self.planes, self.elevations = (
            np.array([ball.coordinates[k] for ball in balls], int) for k in (0, 1)
        )

    def place(self, q: Floats) -> Floats:
        x, plane, elevation = q.copy(), q[..., self.planes], q[..., self.elevations]
        x[..., self.planes] = elevation * np.cos(plane)
        x[..., self.elevations] = elevation * np.sin(plane)
        return x

    def angles(self, x: Floats) -> Floats:
        q, out, ahead = x.copy(), x[..., self.planes], x[..., self.elevations]
        q[..., self.planes] = np.arctan2(ahead, out)
        q[..., self.elevations] = np.maximum(np.hypot(ahead, out), _LEAST_ELEVATION)
        return q

    def slopes(self, q: Floats) -> Floats:
        """The derivatives of the angles with respect to the chart's coordinates."""
        slopes = np.eye(len(q))
        for p, e in zip(self.planes, self.elevations, strict=True):
            cos, sin = np.cos(q[p]), np.sin(q[p])
            radius = np.copysign(max(abs(q[e]), _LEAST_ELEVATION), q[e])
            slopes[p, p], slopes[p, e] = -sin / radius, cos / radius
            slopes[e, p], slopes[e, e] = cos, sin
        return slopes

    def channels(self, solver: Solver, state: Floats, step: float) -> Floats:
        """What `Solver.solve` takes, from values, rates and accelerations (3, frames, n)."""
        value, rate, acceleration = state
        bent = value + acceleration * step**2 / 2
        x = np.stack([bent - rate * step, value, bent + rate * step], axis=1)
        q = self.angles(x)
        q[..., self.planes] = np.unwrap(q[..., self.planes], axis=1)
        rows = solver.channels(q.reshape(-1, q.shape[2])).reshape(len(q), 3, -1)
        before, now, after = rows.transpose(1, 0, 2)
        return np.stack([now, (after - before) / (2 * step), (after - 2 * now + before) / step**2])


class Course:
    def __init__(self, parts: Parts, time: Floats, angles: Floats, loading: Loading) -> None:
        self.time, self.loading, self.chart = time, loading, Chart(parts)
        self.step = float(time[-1] - time[0]) / (len(time) - 1) if len(time) > 1 else 0.01
        x = self.chart.place(np.array(angles, float))
        gaps.bridge(x, smooth=False)
        np.copyto(x, self.chart.place(parts.values(None)), where=np.isnan(x))
        turning = parts.tree.coordinates["turns"].copy()
        turning[self.chart.planes] = turning[self.chart.elevations] = False
        x[:, turning] = np.unwrap(x[:, turning], axis=0)
        self.original = x
        # (3, frames, coordinates): values, rates and accelerations on the chart.
        self.state: Floats = filters.differentiate(x, loading.cutoff, 1 / self.step)
        self.links = np.array([link_of(parts, b, "A load") for b in loading.bodies], np.int64)
        self.wrenches: Floats = np.nan_to_num(np.array(loading.wrenches, float))
