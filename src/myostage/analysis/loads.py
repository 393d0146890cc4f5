"""External loads as wrenches: a force, and its moment about the world's origin.

A wrench is linear in what a plate measures, so it can be filtered and interpolated. A centre of
pressure cannot: it has no meaning while the plate is unloaded.
"""

import math
from collections.abc import Sequence

import numpy as np

from myostage.model.model import Parts
from myostage.model.solver import Solver
from myostage.model.spec import GROUND, Station
from myostage.signals import filters, gaps
from myostage.signals.timing import interpolate
from myostage.signals.trial import LoadRecord
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, unknown_name

_BLOCK = 4096  # frames


def link_of(parts: Parts, body: str, where: str) -> int:
    if body not in parts.skeleton.seats:
        raise unknown_name("body", body, parts.skeleton.seats, f"{where}, on {parts.spec.name}")
    return parts.skeleton.seats[body][0]


def wrench(force: Floats, point: Floats, torque: Floats) -> Floats:
    """(samples, 6). With no force, the point does not matter and may be missing."""
    out = np.empty((len(force), 6))
    out[:, :3], out[:, 3:] = force, torque
    (fx, fy, fz), (x, y, z) = out.T[:3], np.where(force.any(axis=1), point.T, 0.0)
    out[:, 3] += y * fz - z * fy
    out[:, 4] += z * fx - x * fz
    out[:, 5] += x * fy - y * fx
    return out


def wrench_in_world(
    parts: Parts, solver: Solver, load: Floats, frames: tuple[str, str], q: Floats
) -> Floats:
    """From force, point and torque (frames, 3, 3) in the force's and the point's body frames."""
    corners = np.vstack([np.zeros(3), np.eye(3)])
    for body in frames:
        link_of(parts, body, "The frame of a load")
    stations = parts.skeleton.stations([Station(body, at) for body in frames for at in corners])
    located = solver.locate(q.copy(), stations).reshape(len(q), 2, 4, 3)
    axes = located[:, :, 1:] - located[:, :, :1]
    force, point, torque = np.einsum("tki,tkij->ktj", load, axes[:, [0, 1, 0]])
    return wrench(force, point + located[:, 1, 0], torque)


def sample_loads(
    parts: Parts,
    records: Sequence[LoadRecord],
    time: Floats,
    rate: float,
    q: Floats,
    cutoff: float,
) -> Floats:
    """Filtered wrenches (frames, records, 6) at the frames' times. NaN where there are no data."""
    out = np.empty((len(time), len(records), 6))
    for k, record in enumerate(records):
        if record.time[0] > time[-1] + 1 / rate or record.time[-1] < time[0] - 1 / rate:
            raise MyostageError(
                f"The load {record.name} covers {record.time[0]:g} to {record.time[-1]:g} s, and "
                f"the motion {time[0]:.3f} to {time[-1]:.3f} s. Give forces on the same clock."
            )
        frames = record.force_frame, record.point_frame
        if frames != (GROUND, GROUND):
            at_frames = record.at(time, 1 / rate)
            world = wrench_in_world(parts, parts.skeleton_solver(), at_frames, frames, q)
            out[:, k] = _filtered(world, cutoff, rate)
            continue
        for first in range(0, len(time), _BLOCK):
            block = slice(first, first + _BLOCK)
            out[block, k] = _sample(record, time[block], rate, cutoff)
    return out


def _sample(record: LoadRecord, time: Floats, rate: float, cutoff: float) -> Floats:
    """Filter at the record's own rate, so that impacts are not aliased, and then interpolate."""
    margin = 6 / cutoff if cutoff else 0.0
    first, stop = np.searchsorted(record.time, [time[0] - margin, time[-1] + margin])
    rows = slice(max(first - 1, 0), stop + 1)
    stamps = record.time[rows]
    values = wrench(record.force[rows], record.point[rows], record.torque[rows])
    if cutoff and len(stamps) > 1:
        own_rate = (len(stamps) - 1) / (stamps[-1] - stamps[0])
        if own_rate < 0.99 * rate or np.ptp(np.diff(stamps)) * own_rate > 0.7:
            own_rate = max(own_rate, rate)
            start, end = max(stamps[0], time[0] - margin), min(stamps[-1], time[-1] + margin)
            grid = start + np.arange(max(math.ceil((end - start) * own_rate), 0) + 1) / own_rate
            stamps, values = grid, interpolate(stamps, values, grid, 1 / own_rate)
        values = _filtered(values, cutoff, round(own_rate, 6))
    return interpolate(stamps, values, time, 1 / rate)


def _filtered(values: Floats, cutoff: float, rate: float) -> Floats:
    filters.check_cutoff(cutoff, rate, "force cut-off")
    missing = np.isnan(values).any(axis=1)
    gaps.bridge(values, smooth=False)
    values = filters.low_pass(values, cutoff, rate)
    values[missing] = np.nan
    return values
