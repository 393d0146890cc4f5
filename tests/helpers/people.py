"""People of known size, with markers put on by a slightly careless hand."""

from dataclasses import replace
from functools import cache

import numpy as np

from myostage.analysis.subject.fitting import unchanged
from myostage.analysis.subject.segments import Segments
from myostage.analysis.synthesis import marker_trial
from myostage.analysis.synthetic_walk import synthetic_walk
from myostage.model.model import parts_of
from myostage.model.spec import PlacedMarker, Station
from myostage.model.subject import Subject
from myostage.signals.series import Series

from .trials import rms

SIZES = {"pelvis": 0.95, "trunk": 0.9, "head": 0.92, "thigh": 0.84, "shank": 0.9, "foot": 0.88}
SIZES |= {"arm": 0.86, "forearm": 0.9, "hand": 0.9}
MASS = 55.0
LEG_ANGLES = [f"{n}_{s}" for n in ("hip_flexion", "knee_angle", "ankle_angle") for s in "rl"]
CLUSTERS = {
    "A1": ("femur_r", (0.07, -0.2, 0.02)),
    "A2": ("tibia_r", (0.04, -0.2, 0.02)),
    "A3": ("femur_l", (-0.02, -0.28, -0.07)),
    "A4": ("calcn_l", (0.09, 0.05, 0.0)),
    "A5": ("humerus_r", (0.04, -0.15, 0.02)),
}


@cache
def person(body):
    segments = Segments(parts_of(body))
    factors = np.array([[SIZES[name.partition("_")[0]]] * 3 for name in segments.names])
    fit = replace(unchanged(body, MASS, "a test"), scales=segments.by_body(factors))
    stations = dict(parts_of(Subject(body, fit)).spec.markers)
    stations |= {name: Station(on, np.array(at)) for name, (on, at) in CLUSTERS.items()}
    slips = np.random.default_rng(1).normal(0, 0.003, (len(stations), 3))
    markers = {
        name: PlacedMarker.at(Station(at.body, at.position + slip), 1.0, "")
        for (name, at), slip in zip(stations.items(), slips, strict=True)
    }
    return Subject(body, replace(fit, markers=markers))


@cache
def walking(body):
    """The person's trial, and their true coordinates. Their feet slide a little."""
    walk = synthetic_walk(body, seconds=3.0)
    motion = dict(walk.coordinates)
    motion |= {name: 0.87 * motion[name] for name in ("pelvis_tx", "pelvis_ty")}
    return replace(marker_trial(person(body), "walk", walk.time, motion), notes=[]), motion


@cache
def standing(body):
    time = np.arange(50) / 100
    pose = {"pelvis_ty": 0.83, "pelvis_rotation": 0.3, "elbow_flexion_r": 0.3}
    pose |= {"shoulder_elv_r": 0.3, "shoulder_elv_l": 0.3}
    motion = {name: np.full(len(time), value) for name, value in pose.items()}
    return replace(marker_trial(person(body), "static", time, motion), notes=[])


def only(trial, keep):
    names = [name for name in trial.markers if keep(name)]
    values = np.stack([trial.markers[name] for name in names], axis=1)
    return replace(trial, markers=Series(trial.time, names, values))


def relabelled(trial, labels):
    names = [labels.get(name, name) for name in trial.markers]
    return replace(trial, markers=Series(trial.time, names, trial.markers.values))


def with_bursts(trial, seed):
    """A tenth of the samples hidden, in bursts of 0.1 to 0.3 s."""
    random, values = np.random.default_rng(seed), trial.markers.values.copy()
    while np.isnan(values).mean() < 0.1:
        length = round(random.uniform(0.1, 0.3) * trial.rate)
        start = random.integers(len(values) - length + 1)
        values[start : start + length, random.integers(values.shape[1])] = np.nan
    return replace(trial, markers=Series(trial.time, trial.markers.names, values))


def swapped(trial, a, b, rows=slice(None)):
    values, columns = trial.markers.values.copy(), [trial.markers.names.index(n) for n in (a, b)]
    values[rows, columns] = trial.markers.values[rows, columns[::-1]]
    return replace(trial, markers=Series(trial.time, trial.markers.names, values))


def degrees_apart(angles, others, names=LEG_ANGLES):
    return np.array([np.degrees(rms(angles[name] - others[name])) for name in names])
