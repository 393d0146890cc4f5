"""`Analyzer.step`."""

from dataclasses import replace

import numpy as np
import pytest

import myostage
from myostage import Analyzer, Frame, Load, MyostageError

from helpers.trials import hide


def test_stepping_gives_the_rows_of_a_causal_analysis(leg, trial):
    whole, analyzer = myostage.analyze(leg, trial, causal=True), Analyzer(leg, rate=100)
    instants = [analyzer.step(frame) for frame in trial.frames()]
    assert analyzer.delay == whole.summary["delay_s"] == pytest.approx(0.0375, abs=1e-4)
    assert [now.time for now in instants] == whole.angles.time.tolist()
    for field in ("angles", "moments", "activations", "forces", "powers", "reserves"):
        rows = [list(getattr(now, field).values()) for now in instants]
        np.testing.assert_array_equal(rows, getattr(whole, field).values)


@pytest.mark.parametrize("force_cutoff", [None, 0, 15])
def test_live_results_are_the_offline_ones_delayed(leg, trial, clean, force_cutoff):
    live = myostage.analyze(leg, trial, causal=True, force_cutoff=force_cutoff)
    time = trial.time[50:-50]
    for field, tolerance in (("angles", 1e-3), ("moments", 0.15), ("activations", 3e-3)):
        found, expected = getattr(live, field), getattr(clean, field)
        for name in found:
            shifted = np.interp(time + live.summary["delay_s"], found.time, found[name])
            np.testing.assert_allclose(shifted, expected[name][50:-50], atol=tolerance)


def test_a_frame_made_by_hand_gives_the_statics_of_a_held_pose(leg):
    markers = dict(
        zip(leg.marker_names, leg.marker_positions({"knee": -0.1}).tolist(), strict=True)
    )
    push = Load("shank", force=(10, 0, 0), point=(0, -0.8, 0.08))
    raised = Load("calcn_r", force=(0, 0, 0), point=(0, 0, 0))
    free, pushed = (
        Analyzer(leg, 60).step(Frame(0, markers, loads=[raised, *more])) for more in ([], [push])
    )
    assert free.angles["knee"] == pytest.approx(-0.1)
    assert pushed.moments["knee"] - free.moments["knee"] == pytest.approx(-10 * 0.3)
    assert free.flags == {"filter_edge", "unsupported"}


def test_markers_may_come_and_go_by_name(leg, trial):
    expected, analyzer = myostage.analyze(leg, trial, causal=True), Analyzer(leg, 100)
    assert analyzer.step(Frame(-1.0)).flags == {"unsolved"}
    assert analyzer.unmeasured == leg.coordinate_names
    for k, frame in enumerate(trial.frames()):
        markers = dict(frame.markers) | {f"*{k // 50}": (0, 0, 0)}
        del markers[("thigh0", "shank1")[k // 20 % 2]]
        now = analyzer.step(replace(frame, markers=markers))
        np.testing.assert_allclose(now.moments.array, expected.moments.values[k], atol=0.01)
    assert analyzer.unmeasured == []


def test_a_joint_whose_markers_vanish_is_held_briefly_and_then_nan(leg, trial):
    analyzer, seen = Analyzer(leg, 100), []
    for k, frame in enumerate(trial.frames()):
        hidden = dict.fromkeys(("calcn_r0", "calcn_r1")) if 100 <= k < 130 else {}
        seen.append(analyzer.step(replace(frame, markers=dict(frame.markers) | hidden)))
    assert [k for k, now in enumerate(seen) if "bridged" in now.flags] == list(range(100, 110))
    assert [k for k, now in enumerate(seen) if np.isnan(now.angles["ankle"])] == list(
        range(110, 130)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time": 0.0}, "Times must rise"),
        ({"time": None}, "time is a NoneType"),
        ({"markers": np.zeros((11, 3))}, "positions by name"),
        ({"markers": {7: (1, 2, 3)}}, "named 7"),
        ({"loads": Load("shank", (0, 1, 0), (0, 0, 0))}, "a list of Load"),
        ({"markers": {"thigh0": (1, 2)}}, "marker thigh0 is"),
        ({"loads": [Load("foot", (0, 1, 0), (0, 0, 0))]}, "no body named 'foot'"),
        ({"loads": [Load("shank", (0, 1), (0, 0, 0))]}, "three numbers"),
    ],
)
def test_a_bad_frame_is_refused_and_the_stream_goes_on(leg, trial, change, message):
    frames, analyzer = trial.frames(), Analyzer(leg, 100)
    analyzer.step(next(frames))
    second = next(frames)
    with pytest.raises(MyostageError, match=message):
        analyzer.step(replace(second, **change))
    assert np.isfinite(analyzer.step(second).activations.array).all()


@pytest.mark.parametrize("rate", [60, 120, 150])
def test_a_stream_at_another_rate_is_refused(leg, trial, rate):
    analyzer = Analyzer(leg, rate)
    with pytest.raises(MyostageError, match="show 100 a second"):
        list(map(analyzer.step, trial.frames()))


@pytest.mark.parametrize(("every", "jitter"), [(2, 0), (1, 0.0035), (2, 0.003)])
def test_a_thinned_or_jittery_stream_is_followed(leg, trial, every, jitter):
    expected = myostage.analyze(leg, trial, causal=True).moments["knee"][::every]
    analyzer, rng = Analyzer(leg, 100), np.random.default_rng(0)
    frames = [replace(f, time=f.time + rng.uniform(-jitter, jitter)) for f in trial.frames()]
    found = [analyzer.step(frame).moments["knee"] for frame in frames[::every]]
    np.testing.assert_allclose(found[20:], expected[20:], atol=0.1)


def test_a_zeroed_marker_and_an_idle_plate_change_nothing(leg, trial):
    expected, analyzer = myostage.analyze(leg, trial, causal=True), Analyzer(leg, 100)
    idle = Load(None, (0.1, -0.8, 0), [np.nan] * 3, [np.nan] * 3)
    for k, frame in enumerate(trial.frames()):
        markers = dict(frame.markers) | {"shank1": (0, 0, 0)}
        now = analyzer.step(replace(frame, markers=markers, loads=[*frame.loads, idle]))
        np.testing.assert_allclose(now.moments.array, expected.moments.values[k], atol=0.01)


@pytest.mark.parametrize("names", [None, ("calcn_r0", "calcn_r1")])
def test_frames_in_which_the_filter_catches_up_after_a_gap_are_flagged(leg, trial, names):
    result = myostage.analyze(leg, hide(trial, slice(100, 120), names), causal=True)
    edge = np.flatnonzero(result.quality["filter_edge"])
    assert edge[edge > 50].tolist() == list(range(120, 137))


def test_dropping_seven_and_eight_frames_by_turns_is_not_another_rate(leg, trial):
    analyzer, frames = myostage.Analyzer(leg, trial.rate), list(trial.frames())
    kept = [frame for k, frame in enumerate(frames) if k % 15 in (0, 7)]
    assert [analyzer.step(frame).time for frame in kept] == [frame.time for frame in kept]
