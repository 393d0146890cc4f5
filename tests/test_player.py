"""Playing to a patient, with no socket and no browser."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import myostage
from myostage.activities.sequence.compiler import Span, compile_sequence
from myostage.activities.sequence.drives import Effort, Key
from myostage.activities.sequence.library import Movements
from myostage.activities.sequence.page.clips import SequenceClip
from myostage.activities.sequence.page.messages import Manner
from myostage.activities.sequence.page.run import Inputs, Run
from myostage.activities.sequence.player import LEAD_IN, Player
from myostage.activities.sequence.steps import Sequence, Step
from myostage.analysis.anatomy import body_frames
from myostage.analysis.effort import with_effort
from myostage.stage.clips import Moment

EDGES = [0.0, 1.0, 1.013, 2.5]
SPANS = [Span(k + 1, f"m{k}", "", None, *EDGES[k : k + 2], 0.0) for k in range(3)]
BEND = Sequence((Step("elbow_flexion", seconds=2, pause=1), Step("elbow_extension", seconds=2)))
NOTHING = Inputs(0.0, math.nan, None)


def playing(closed_loop=False):
    labels = []
    player = Player(SPANS, 0.0, lambda at, s: labels.append((at, s and s.slide)), closed_loop)
    return player, labels


@given(st.lists(st.floats(0.001, 2), max_size=30))
def test_labels_fall_on_the_slides_edges_however_the_ticks_come(ticks):
    player, labels = playing()
    for now in np.cumsum([*ticks, 10]):
        player.advance(now)
    assert [slide for _, slide in labels] == [1, 2, 3, None]
    np.testing.assert_allclose([at for at, _ in labels], np.add(EDGES, LEAD_IN), atol=1e-9)
    assert (player.phase, player.time) == ("done", 2.5)


@given(st.lists(st.sampled_from([0.0, math.nan, 0.25, 1.0]), max_size=24))
def test_progress_is_the_sum_of_the_pace_and_has_a_label_only_while_it_moves(paces):
    player, labels = playing(True)
    player.advance(LEAD_IN, 0)
    for k, pace in enumerate(paces, 1):
        player.advance(LEAD_IN + k / 10, pace)
        assert (player.phase == "playing") == (pace > 0) == bool(labels and labels[-1][1])
    assert player.time == pytest.approx(np.nansum(paces) / 10)


def test_a_pause_holds_its_place_and_counts_the_patient_in_again():
    player, labels = playing()
    player.advance(0.5)
    assert (player.phase, player.countdown) == ("counting", 3)
    player.advance(3.5)
    player.pause()
    player.advance(60)
    player.resume()
    player.advance(63.25)
    assert player.time == pytest.approx(0.75)
    assert labels == [(3, 1), (3.5, None), (63, 1)]


def test_a_key_lets_go_when_its_page_falls_silent():
    key = Key()
    key.hold("patient", True, 10)
    key.hold("operator", False, 10.1)
    assert (key.pace(10.2), key.pace(10.6)) == (1, 0)


def measured(rest, effort):
    found = Effort("biceps")
    for level, value in (("rest", rest), ("effort", effort)):
        found.measure(level, 0)
        for now in np.arange(0, 3.2, 0.1):
            found.take(value if now > 0.9 else 99, now)  # the patient takes a moment to react
    return found


def test_effort_sets_the_pace_between_the_measured_levels():
    effort = measured(2, 12)
    for envelope, pace in ((1, 0), (3.4, 0), (7.75, 0.5), (12, 1), (50, 1), (math.nan, math.nan)):
        effort.take(envelope, 9)
        assert effort.pace() == pytest.approx(pace, nan_ok=True)


@pytest.mark.parametrize(("level", "problem"), [(2.5, "under 1.5 times"), (math.nan, "no signal")])
def test_levels_that_cannot_be_told_apart_are_refused(level, problem):
    effort = measured(2, level)
    assert problem in effort.problem
    assert not effort.ready


@pytest.fixture(scope="module")
def movements(library):
    return Movements(library.model)


@pytest.fixture
def start(library, movements):
    def start(sequence, **manner):
        run = Run(sequence, Manner(**manner), movements, library.built_in)
        run.start(-LEAD_IN, lambda *label: None)
        run.advance(0.0, NOTHING)
        return run

    return start


def play(run, since, until, inputs):
    for now in np.arange(since + 0.1, until + 0.05, 0.1):
        run.advance(now, inputs(run) if callable(inputs) else inputs)
    return run.player and run.player.time


def streamed(library, **pose):
    active = np.array([0.5 * (name == "BIClong_r") for name in library.model.muscle_names])
    return NOTHING._replace(body=Moment(library.built_in.parts.values(pose), active, active))


def test_a_rest_needs_no_effort_but_does_need_a_signal(start):
    run = start(BEND, drive="emg")
    assert play(run, 0, 1, Inputs(0, 0.0, None)) == 0
    assert play(run, 1, 5.2, Inputs(0, 0.5, None)) == pytest.approx(2.15, abs=0.06)
    resting = run.player.time
    assert play(run, 5.2, 6, NOTHING) == resting
    assert run.silent
    assert play(run, 6, 9, Inputs(0, 0.0, None)) == pytest.approx(3.05, abs=0.06)


def test_it_waits_for_an_arm_that_lags_by_the_tolerance(start, library):
    run, elbow = start(BEND, drive="follow"), library.built_in.parts.names.index("elbow_flexion_r")
    stopped = play(run, 0, 4, streamed(library))
    assert math.degrees(run.clip.moment.q[elbow]) == pytest.approx(20, abs=1)
    assert play(run, 4, 5, NOTHING) == stopped
    close = play(run, 5, 6, lambda run: streamed(library, elbow_flexion_r=run.clip.moment.q[elbow]))
    assert close == pytest.approx(stopped + 1)


def hands(library, run):
    return body_frames(library.built_in.parts, run.clip.moment.q[None], ["lunate_r", "lunate_l"])[
        0
    ][0]


def test_a_mirror_shows_the_intact_sides_image_and_its_muscles(start, library):
    run = start(Sequence(()), mirror="left", from_intact=True)
    play(run, 0, 0.1, streamed(library, elbow_flexion_r=1.2, shoulder_elv_r=0.6, elv_angle_r=1.0))
    right, left = hands(library, run)
    np.testing.assert_allclose(left, right * (1, 1, -1), atol=0.01)
    assert right[0] > 0.2
    assert run.clip.moment.activations[run.clip.lines.index("BIClong_l")] == 0.5
    play(run, 0.1, 0.2, NOTHING)
    assert run.silent
    assert np.isnan(run.clip.moment.activations).all()
    np.testing.assert_array_equal(hands(library, run)[1], left)


def test_a_mirrored_sequence_moves_the_affected_hand_in_sight(start, library):
    run = start(Sequence((Step("hand_close", "right"),)), mirror="left")
    play(run, 0, 2, NOTHING)
    q = dict(zip(library.built_in.parts.names, run.clip.moment.q, strict=True))
    assert (q["mcp3_flexion_l"] > 1, q["mcp3_flexion_r"]) == (True, 0)
    at, forward, up = run.clip.eye.reshape(3, 3)
    to_hand = hands(library, run)[1] - at
    assert (forward - 0.6 * up) @ to_hand > math.cos(math.radians(20)) * np.linalg.norm(to_hand)


def test_the_muscles_agree_with_an_analysis_of_the_whole_motion(library, movements):
    compiled = compile_sequence(Sequence((Step("reach_forward", seconds=1),)), movements)
    clip, whole = SequenceClip(library.built_in, compiled), with_effort(compiled.motion)
    for row in (25, 50, 75):
        shown, wanted = clip.at(row / 100).activations, whole.activations.values[row]
        assert np.nanmax(wanted) > 0.1
        assert np.nanmax(np.abs(shown - wanted)) < 0.02


def test_leg_muscles_are_unknown_while_rising(library, movements):
    compiled = compile_sequence(Sequence((Step("sit_to_stand"),)), movements)
    clip = SequenceClip(library.built_in, compiled)
    shown = dict(zip(clip.lines, clip.at(1.5).activations, strict=True))
    assert math.isnan(shown["vaslat_r"])
    assert shown["BIClong_r"] >= 0


def test_an_empty_sequence_is_refused(start):
    with pytest.raises(myostage.MyostageError, match="empty"):
        start(Sequence(()))
