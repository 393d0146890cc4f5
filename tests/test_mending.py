"""A lab's axes, hidden markers and swapped labels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import myostage
from myostage import MyostageError
from myostage.formats.orientation import oriented, turned
from myostage.signals.filling import fill_gaps

from helpers import people
from helpers.people import MASS, degrees_apart, swapped

UPS = {"y": (0, "x"), "z": (90, "x"), "-y": (180, "x"), "-z": (-90, "x"), "x": (-90, "z")}


def in_lab(trial, up, heading):
    tip = Rotation.from_euler(UPS[up][1], UPS[up][0], degrees=True)
    return turned(trial, (tip * Rotation.from_euler("y", heading, degrees=True)).as_matrix())


@pytest.fixture(scope="module")
def walk(body):
    return people.walking(body)[0]


@pytest.fixture(scope="module")
def plain(body, walk):
    return myostage.analyze(body, walk, static=people.standing(body), mass=MASS)


@settings(max_examples=25)
@given(st.sampled_from(list(UPS)), st.integers(-180, 180))
def test_any_lab_is_turned_upright_and_forward(walk, up, heading):
    found = oriented(in_lab(walk, up, heading), None, None, False).markers.values
    assert found[:, :, 1] == pytest.approx(walk.markers.values[:, :, 1])
    travel = (found[-1] - found[0]).mean(axis=0)
    assert abs(np.degrees(np.arctan2(travel[2], travel[0]))) < 12


def test_walking_backwards_keeps_the_face_forward_and_flags_overrule(walk):
    backwards = replace(
        walk, markers=myostage.Series(walk.time, walk.markers.names, walk.markers.values[::-1])
    )
    assert oriented(backwards, None, None, False).markers is backwards.markers
    told = oriented(in_lab(walk, "z", 0), "Z", "-x", False)
    assert told.markers.values == pytest.approx(walk.markers.values * [-1, 1, -1])
    with pytest.raises(MyostageError, match="cannot be forward"):
        oriented(walk, "z", "z", False)
    with pytest.raises(MyostageError, match="no axis named 'w'"):
        oriented(walk, "w", None, False)


def test_a_tenth_hidden_leaves_angles_within_a_degree(plain, walk):
    gappy = people.with_bursts(walk, 0)
    result = myostage.analyze(plain.model, gappy)
    assert (result.quality["bridged"] == np.isnan(gappy.markers.values).any(axis=(1, 2))).all()
    names = [name for name in plain.angles if not name.startswith("elv_angle")]
    assert degrees_apart(result.angles, plain.angles, names).max() < 1
    assert any(note.startswith("Filled gaps") for note in result.summary["notes"])
    assert not any("swapped" in note for note in result.summary["notes"])


def test_a_gap_on_a_rigid_body_is_filled_and_one_of_no_pattern_is_left():
    random, time = np.random.default_rng(0), np.arange(400) / 100
    turns = Rotation.from_rotvec(np.sin(np.outer(time, [2.0, 3.1, 4.7]))).as_matrix()
    truth = np.einsum("tij,mj->tmi", turns, random.uniform(-0.1, 0.1, (7, 3)))
    truth += np.sin(np.outer(time, [1.0, 2.3, 0.7]))[:, None]
    truth[:, 6] = np.cumsum(random.normal(0, 0.03, (400, 3)), axis=0)
    positions = truth.copy()
    positions[100:150, 0] = positions[:20, 1] = positions[200:230, 6] = np.nan
    positions[300:305] = positions[220:340, 2] = np.nan
    filled = fill_gaps(positions, 100, 1.0)
    assert filled.sum(axis=0).tolist() == [50, 20, 0, 0, 0, 0, 0]
    assert np.abs(positions - truth)[filled].max() < 0.005


@pytest.mark.parametrize(
    ("a", "b", "rows"),
    [
        ("LASI", "RASI", slice(None)),
        ("RHEE", "RTOE", slice(None)),
        ("RKNE", "LKNE", slice(100, 140)),
        ("LANK", "LHEE", slice(150, None)),
        ("RTHI", "RTIB", slice(30, 38)),
    ],
)
def test_two_swapped_labels_are_named_and_put_right(plain, walk, a, b, rows):
    result = myostage.analyze(plain.model, swapped(walk, a, b, rows))
    (note,) = [note for note in result.summary["notes"] if "swapped" in note]
    assert {a, b} <= set(note.split())
    assert ("throughout" in note) == (rows == slice(None))
    assert degrees_apart(result.angles, plain.angles).max() < 0.1


def test_a_swap_is_found_from_a_long_trials_worst_frames(plain, walk, monkeypatch):
    monkeypatch.setattr("myostage.analysis.mending._LONG", 100)
    result = myostage.analyze(plain.model, swapped(walk, "RANK", "RHEE", slice(200, 210)))
    assert any("swapped in 2.00-2.09 s" in note for note in result.summary["notes"])


@pytest.mark.parametrize(("a", "b"), [("LASI", "RASI"), ("RHEE", "LHEE"), ("RTHI", "LTHI")])
def test_a_swap_is_found_with_no_static_trial_too(body, walk, a, b):
    result = myostage.analyze(body, swapped(walk, a, b), mass=MASS)
    assert any("swapped" in n and {a, b} <= set(n.split()) for n in result.summary["notes"])
    assert degrees_apart(result.angles, people.walking(body)[1]).max() < 3
