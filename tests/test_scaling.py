"""Stretching a model, against OpenSim's own scaling."""

from dataclasses import replace

import numpy as np
import opensim
import pytest

import myostage
from myostage.analysis.subject.fitting import unchanged
from myostage.model.model import parts_of
from myostage.model.subject import Subject


def scaled_by_opensim(path, scales, mass, folder):
    model, chosen = opensim.Model(str(path)), opensim.ScaleSet()
    for name, factors in scales.items():
        scale = opensim.Scale()
        scale.setSegmentName(name)
        scale.setScaleFactors(opensim.Vec3(*factors))
        chosen.cloneAndAppend(scale)
    model.scale(model.initSystem(), chosen, True, mass)
    model.printToXML(str(folder / "scaled.osim"))
    return myostage.load_model(folder / "scaled.osim")


def assert_scaled_alike(path, shaped, folder):
    generic, random = myostage.load_model(path), np.random.default_rng(0)
    bodies = [body.name for body in parts_of(generic).spec.bodies]
    scales = {name: (random.uniform(0.9, 1.1),) * 3 for name in bodies}
    scales |= {name: tuple(random.uniform(0.85, 1.15, 3)) for name in shaped}
    ours = Subject(generic, replace(unchanged(generic, 60, "a test"), scales=scales))
    theirs = scaled_by_opensim(path, scales, 60, folder)
    for _ in range(5):
        pose = {name: random.uniform(-0.3, 0.3) for name in generic.coordinate_names}
        pose |= {n: 0.5 if "angle" in n else -0.5 for n in pose if "knee" in n}
        assert ours.marker_positions(pose) == pytest.approx(theirs.marker_positions(pose), abs=1e-5)
        assert ours.muscle_lengths(pose) == pytest.approx(theirs.muscle_lengths(pose), abs=1e-5)
    for a, b in zip(parts_of(ours).spec.bodies, parts_of(theirs).spec.bodies, strict=True):
        assert (a.mass, *a.centre) == pytest.approx((b.mass, *b.centre), abs=1e-6)
    for name in ("fibre_length", "slack_length", "top_speed", "height", "max_force"):
        a, b = (parts_of(each).muscles.muscles[name] for each in (ours, theirs))
        assert a == pytest.approx(b, rel=1e-4)


def test_a_small_model_scales_as_in_opensim(leg_file, tmp_path):
    assert_scaled_alike(leg_file, ["pelvis", "thigh", "calcn_r"], tmp_path)


def test_wraps_and_a_sliding_knee_scale_as_in_opensim(data, tmp_path):
    assert_scaled_alike(data / "models" / "rajagopal2016_generic.osim", [], tmp_path)


def test_inertia_is_that_of_the_stretched_mass(leg):
    """Six point masses have the thigh's inertia, and are stretched with it."""
    factors = np.array([1.2, 0.7, 0.9])
    fit = replace(unchanged(leg, 2 * leg.mass, "a test"), scales={"thigh": tuple(factors)})
    before, after = (parts_of(each).spec.bodies[1] for each in (leg, Subject(leg, fit)))
    moments, axes = np.linalg.eigh(before.inertia)
    points = (axes * np.sqrt((moments.sum() / 2 - moments) / (before.mass / 3))).T * factors
    inertia = sum(after.mass / 3 * (p @ p * np.eye(3) - np.outer(p, p)) for p in points)
    assert after.inertia == pytest.approx(inertia)


def test_a_body_scaled_alike_throughout_has_every_length_in_proportion(body):
    scales = {each.name: (0.8,) * 3 for each in parts_of(body).spec.bodies}
    small = Subject(body, replace(unchanged(body, 40, "a test"), scales=scales))
    pose = {"knee_angle_r": 1.0, "shoulder_elv_l": 1.2, "flex_extension": -0.3}
    assert small.muscle_lengths(pose) == pytest.approx(0.8 * body.muscle_lengths(pose))
    assert small.mass == pytest.approx(40)
