from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import myostage
from myostage.analysis.synthesis import reaching_trial
from myostage.signals.series import Series
from myostage.signals.trial import Event

from helpers.walking import HALF_WIDTH, Walk, biped

BIPED = biped()


def gait_of(trial, model=BIPED, **options):
    return myostage.analyze(model, trial, **options).summary["gait"]


def errors(gait, events):
    """How late each footfall is, against the nearest true one of its kind."""
    return np.array(
        [
            min(
                (e["time_s"] - t for t, *kind in events if kind == [e["side"][0], e["label"]]),
                key=abs,
            )
            for e in gait["events"]
        ]
    )


def with_angles(trial, change):
    angles = Series(trial.time, trial.angles.names, trial.angles.values.copy())
    change(angles)
    return replace(trial, angles=angles)


@settings(max_examples=25)
@given(
    stride=st.floats(0.5, 1.4),
    period=st.floats(0.9, 1.8),
    left_step=st.floats(0.45, 0.55),
    left_after=st.floats(0.46, 0.54),
    heading=st.floats(-3.1, 3.1),
    on_belt=st.sampled_from([0, 0.8, 1]),
    rate=st.sampled_from([60, 100, 200]),
)
def test_a_limping_walk_is_measured_in_any_direction_and_on_a_belt(on_belt, **walk):
    walk = Walk(**walk, stance=(0.60, 0.66), seconds=7.0)
    speed = walk.stride / walk.period
    walk.belt = on_belt * speed
    gait = gait_of(walk.trial(plates=True))
    assert gait["kind"] == "walking"
    assert gait["speed_m_s"] == pytest.approx(speed, rel=0.01)
    assert gait["cadence_steps_min"] == pytest.approx(120 / walk.period, rel=0.005)
    assert gait["belt_speed_m_s"] == (pytest.approx(walk.belt, rel=0.01) if on_belt else None)
    for side, length, time, stance in (
        (gait["left"], walk.left_step, walk.left_after, 0.60),
        (gait["right"], 1 - walk.left_step, 1 - walk.left_after, 0.66),
    ):
        assert side["step_length_m"] == pytest.approx(length * walk.stride, abs=0.01)
        assert side["step_time_s"] == pytest.approx(time * walk.period, abs=0.003)
        assert side["step_width_m"] == pytest.approx(2 * HALF_WIDTH, abs=0.001)
        assert side["stance_time_s"] == pytest.approx(stance * walk.period, abs=0.003)
        assert side["double_support_share"] == pytest.approx(0.26, abs=0.005)


@pytest.mark.parametrize(
    "walk",
    [
        Walk(),
        Walk(rate=30),
        Walk(stride=-0.8),
        Walk(stride=0.3, period=2.0, belt=0.15, seconds=9),
        Walk(stride=2.2, period=0.7, stance=(0.35, 0.35), rate=200),
        Walk(stride=2.2, period=0.7, stance=(0.35, 0.35), belt=2.2 / 0.7, heading=2),
    ],
    ids=["usual", "30 Hz", "backwards", "slow belt", "run", "run on a belt"],
)
def test_the_motion_alone_gives_every_footfall(walk):
    noise = np.random.default_rng(0).normal(0, 0.002, walk.trial().angles.values.shape)
    gait = gait_of(with_angles(walk.trial(), lambda q: np.add(q.values, noise, out=q.values)))
    inner = [each for each in walk.events() if 0.3 < each[0] < walk.seconds - 0.3]
    assert len(inner) <= gait["events_from"]["motion"] <= len(walk.events())
    # These feet stop dead, which smoothing spreads over some 30 ms.
    assert np.abs(errors(gait, walk.events())).max() < 0.04
    assert gait["speed_m_s"] == pytest.approx(abs(walk.stride) / walk.period, rel=0.03)
    assert gait["kind"] == ("running" if walk.stance[0] < 0.5 else "walking")
    assert (gait["left"]["flight_share"] > 0.1) == (walk.stance[0] < 0.5)
    assert gait["right"]["step_width_m"] == pytest.approx(2 * HALF_WIDTH, abs=0.005)
    assert ("The subject moves backwards." in gait["notes"]) == (walk.stride < 0)


def test_plates_time_footfalls_from_their_unfiltered_forces():
    gait = gait_of(Walk().trial(plates=True), force_cutoff=4)
    assert gait["events_from"]["motion"] == 0
    assert np.abs(errors(gait, Walk().events())).max() < 0.0015


def test_a_step_half_off_its_plate_is_timed_by_the_motion():
    trial = Walk().trial(plates=True)
    right = trial.loads[1]
    right.force[(right.time > 1.85) & (right.time < 2.2)] = 0  # the true off is at 2.08 s
    right.force[(right.time > 2.4) & (right.time < 2.59)] = 0  # and the strike at 2.5 s
    gait = gait_of(trial)
    assert gait["events_from"]["motion"] >= 2
    assert np.abs(errors(gait, Walk().events())).max() < 0.005


def test_the_files_events_are_used_where_the_motion_bears_them_out():
    marked = [Event(1.41, "strike", "r"), Event(1.1, "strike", "l"), Event(2.0, "Sync")]
    gait = gait_of(replace(Walk().trial(plates=True), events=marked))
    assert [e["time_s"] for e in gait["events"] if e["from"] == "file"] == [1.41]
    assert "left strike at 1.10 s" in gait["notes"][0]
    assert gait["left"]["stride_time_s"] == pytest.approx(1.1, abs=0.002)


def test_events_with_the_sides_swapped_are_all_refused():
    marked = [Event(time, label, "lr"[side == "l"]) for time, side, label in Walk().events()]
    gait = gait_of(replace(Walk().trial(), events=marked))
    assert gait["events_from"]["file"] == 0


def test_a_marked_strike_just_after_the_start_gives_a_stride():
    trial = Walk().trial()
    assert gait_of(trial, start=0.27, end=2.3)["right"]["strides"] == 0
    marked = replace(trial, events=[Event(0.3, "strike", "r")])
    assert gait_of(marked, start=0.27, end=2.3)["right"]["strides"] == 1


def test_a_recorded_belt_speed_overrules_the_feet_unless_it_is_dead():
    trial = Walk(belt=1.2).trial()
    belt = Series(np.array([0.0, 5.0]), ["r", "l"], np.array([[1.25, 0.0]] * 2))
    gait = gait_of(replace(trial, belt=belt))
    assert gait["right"]["belt_speed_m_s"] == pytest.approx(1.25)
    assert gait["left"]["belt_speed_m_s"] == pytest.approx(1.2, rel=0.01)


def test_strides_across_a_gap_are_left_out():
    trial = Walk(seconds=8).trial()
    gait = gait_of(with_angles(trial, lambda q: q.values[330:470].fill(np.nan)))
    assert 0 < gait["right"]["strides"] < gait_of(trial)["right"]["strides"]
    assert gait["cadence_steps_min"] == pytest.approx(120 / 1.1, rel=0.005)


def test_walking_there_and_back_has_the_speed_of_each_way():
    def turn_round(q):
        q["pelvis_tx"][400:] = 2 * q["pelvis_tx"][400] - q["pelvis_tx"][400:]
        q["pelvis_rotation"][400:] = np.pi

    gait = gait_of(with_angles(Walk(seconds=9).trial(), turn_round))
    assert gait["belt_speed_m_s"] is None
    assert gait["speed_m_s"] == pytest.approx(1.3 / 1.1, rel=0.03)


@pytest.mark.parametrize("legs", ["lr", "r", ""], ids=["squat", "one leg swings", "standing"])
def test_what_is_not_gait_has_none(legs):
    def move(q):
        q.values[:] = np.random.default_rng(0).normal(0, 0.003, q.values.shape)
        for side in legs:
            q[f"hip_flexion_{side}"][:] += 0.5 - 0.5 * np.cos(4 * q.time)
            q[f"knee_angle_{side}"][:] += 0.3 - 0.3 * np.cos(4 * q.time)

    assert gait_of(with_angles(Walk().trial(), move)) is None


def test_jumping_forwards_on_both_feet_is_not_gait():
    assert gait_of(Walk(stride=0.8, left_step=0.01, left_after=0.02).trial()) is None


def test_a_walk_with_the_wrong_up_axis_is_not_gait():
    assert gait_of(with_angles(Walk().trial(), lambda q: q["pelvis_list"].fill(1.5))) is None


def test_reaching_and_one_legged_models_have_no_gait(body, clean):
    assert gait_of(reaching_trial(body, seconds=2), body) is None
    assert clean.summary["gait"] is None


@pytest.mark.parametrize("name", ["walk", "treadmill"])
def test_a_recordings_motion_agrees_with_its_plates(data, name):
    folder = data / "trials" / name
    model = myostage.load_model(folder / "model.osim")
    trial = myostage.load_trial(
        folder / "markers.trc", loads=folder / "loads.xml", ik_setup=folder / "ik_setup.xml"
    )
    plates, motion = gait_of(trial, model), gait_of(trial, model, plates=False)
    assert plates["events_from"]["forces"] >= 4
    assert motion["events_from"]["forces"] == 0
    true = [(e["time_s"], e["side"][0], e["label"]) for e in plates["events"]]
    assert np.abs(errors(motion, true)).max() < 0.025
    assert (plates["belt_speed_m_s"] is None) == (name == "walk")
    live = gait_of(trial, model, causal=True)
    assert live["events_from"]["forces"] >= 3
    assert np.median(errors(live, true)) == pytest.approx(0.0375, abs=0.002)
