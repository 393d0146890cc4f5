"""Trials made from a known motion, for demonstrations and benchmarks. They are labelled as such."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from myostage.kernels.frames import MOMENTS
from myostage.model.model import Model, parts_of
from myostage.model.spec import Station
from myostage.signals import filters
from myostage.signals.series import Series
from myostage.signals.trial import LoadRecord, Trial
from myostage.support.arrays import Floats
from myostage.support.errors import unknown_name

NOISE = 0.0003  # m; about that of an optical system


def marker_trial(
    model: Model, name: str, time: Floats, motion: Mapping[str, Floats], noise: float = NOISE
) -> Trial:
    """The markers that the model would show, moving as `motion` says at evenly spaced times."""
    parts = parts_of(model)
    positions = parts.skeleton_solver().locate(coordinates_of(model, time, motion), parts.markers)
    positions += np.random.default_rng(0).normal(0, noise, positions.shape)
    markers = Series(time, model.marker_names, positions)
    rate = round(float((len(time) - 1) / (time[-1] - time[0])), 9)
    return Trial(name=name, rate=rate, markers=markers, notes=["The data are synthesised."])


def coordinates_of(model: Model, time: Floats, motion: Mapping[str, Floats]) -> Floats:
    parts = parts_of(model)
    q = np.tile(parts.values(None), (len(time), 1))
    for name, values in motion.items():
        if name not in parts.skeleton.index:
            raise unknown_name("coordinate", name, parts.names, model.name)
        q[:, parts.skeleton.index[name]] = values
    return q


def standing_on_both_feet(model: Model, trial: Trial, motion: Mapping[str, Floats]) -> Trial:
    """Add the ground forces that the built-in body needs, shared between its feet."""
    parts, time = parts_of(model), trial.time
    q, solver = coordinates_of(model, time, motion), parts.skeleton_solver()
    moving = filters.differentiate(solver.channels(q), 6.0, trial.rate)
    needed = np.empty((len(time), 2, 3))
    for t in range(len(time)):
        solver.solve(np.ascontiguousarray(moving[:, t : t + 1]), stages=MOMENTS)
        needed[t] = solver.pose.links["force"][1], solver.pose.links["moment"][1]
    force, moment = needed[:, 0], needed[:, 1]
    centre = np.cross(parts.up, moment) / (force @ parts.up)[:, None]
    torque = moment - np.cross(centre, force)
    feet = ("calcn_r", "calcn_l")
    middles = [Station(body.name, body.centre) for body in parts.spec.bodies if body.name in feet]
    right, left = solver.locate(q, parts.skeleton.stations(middles)).swapaxes(0, 1)
    across = right - left
    across -= np.outer(across @ parts.up, parts.up)
    # By the lever rule, each foot presses on its own midline, level with the common centre.
    share = (((centre - left) * across).sum(axis=1) / (across**2).sum(axis=1))[:, None]
    loads = [
        LoadRecord(body, time, body, part * force, centre + offset * across, part * torque)
        for body, part, offset in ((feet[0], share, 1 - share), (feet[1], 1 - share, -share))
    ]
    return replace(trial, loads=loads)


def through(time: Floats, keys: list[tuple[float, float]]) -> Floats:
    """Minimum-jerk moves between keys of seconds and degrees, in radians."""
    values = np.full(len(time), keys[0][1], float)
    for (start, before), (end, after) in pairwise(keys):
        s = np.clip((time - start) / (end - start), 0, 1)
        values += (after - before) * s**3 * (10 - 15 * s + 6 * s * s)
    radians: Floats = np.radians(values)
    return radians


def reaching_trial(model: Model, seconds: float = 6.0, rate: float = 100.0) -> Trial:
    """The built-in body reaches forward with its right arm, then sideways with its left."""
    time = np.arange(round(seconds * rate) + 1) / rate

    def reach(start: float, rest: float, out: float) -> Floats:
        keys = [(start, rest), (start + 1.1, out), (start + 1.4, out), (start + 2.5, rest)]
        return through(time % 6, keys)

    motion = {
        "elv_angle_r": reach(0.3, 50, 80),
        "shoulder_elv_r": reach(0.3, 10, 85),
        "shoulder_rot_r": reach(0.3, 0, 20),
        "elbow_flexion_r": reach(0.3, 60, 20),
        "pro_sup_r": reach(0.3, 0, 40),
        "flexion_r": reach(0.3, 0, -15),
        "elv_angle_l": reach(3.1, 50, 25),
        "shoulder_elv_l": reach(3.1, 10, 75),
        "elbow_flexion_l": reach(3.1, 20, 45),
        "flex_extension": reach(0.3, 6, 4),
        "axial_rotation": reach(0.3, 0, 6) + reach(3.1, 0, 4),
        "neck_rotation": reach(3.1, 0, 35),
    }
    # A relaxed stance leans on the balls of the feet a little, with the knees soft.
    stance = {"hip_flexion": 2.0, "knee_angle": 6.0, "ankle_angle": 7.0}
    motion |= {f"{n}_{side}": through(time, [(0, v)]) for n, v in stance.items() for side in "rl"}
    motion["pelvis_tilt"] = through(time, [(0, -3.0)])
    return standing_on_both_feet(model, marker_trial(model, "reaching", time, motion), motion)
