"""Filters, gaps and time stamps against closed forms and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from myostage.signals import filters, gaps
from myostage.signals.series import Series
from myostage.signals.timing import regularise

TIME = np.arange(600) / 100


@given(st.floats(0.3, 9))
def test_the_zero_lag_filter_has_a_butterworths_gain_and_true_derivatives(hertz):
    w = 2 * np.pi * hertz
    gain = 1 / (1 + (np.tan(np.pi * hertz / 100) / np.tan(np.pi * 6 / 100)) ** 6)
    found = filters.differentiate(np.sin(w * TIME)[:, None], 6, 100)[:, 150:-150, 0]
    t = TIME[150:-150]
    expected = gain * np.array([np.sin(w * t), np.cos(w * t), -np.sin(w * t)])
    np.testing.assert_allclose(found / [[1], [w], [w * w]], expected, atol=5e-4)


def test_the_zero_lag_filter_is_scipys():
    noise = np.random.default_rng(0).normal(size=(400, 3))
    theirs = signal.sosfiltfilt(
        signal.butter(3, 6, fs=100, output="sos"), noise, axis=0, padlen=200
    )
    np.testing.assert_allclose(filters.low_pass(noise, 6, 100), theirs, atol=1e-7)


@pytest.mark.parametrize("count", [1, 2, 3, 50])
def test_a_straight_line_passes_unchanged_to_its_very_ends(count):
    line = 3 + 2 * TIME[:count, None]
    value, rate, acceleration = filters.differentiate(line, 6, 100)
    np.testing.assert_allclose(value, line, atol=1e-7)
    np.testing.assert_allclose(rate, 2 * (count > 1), atol=1e-6)
    np.testing.assert_allclose(acceleration, 0, atol=1e-4)


def test_the_causal_filter_is_the_bilinear_butterworth_and_its_derivatives():
    u, w = np.append(0, np.random.default_rng(0).normal(size=200)), 2 * np.pi * 6
    causal = filters.CausalFilter(6, 100, 1)
    found = np.array([causal.update(np.array([value]))[:, 0] for value in u])
    for order in range(3):
        b, a = signal.bilinear([w * w, *[0] * order], [1, np.sqrt(2) * w, w * w], fs=100)
        np.testing.assert_allclose(found[:, order], signal.lfilter(b, a, u), atol=1e-8)


def test_the_causal_filter_delays_a_ramp_by_what_it_says_even_over_dropped_frames():
    causal = filters.CausalFilter(6, 100, 1)
    for k in range(0, 300, 3):
        value, rate, _ = causal.update(np.array([k / 100]), frames=3)[:, 0]
    assert filters.causal_delay(6) == pytest.approx(0.0375, abs=1e-4)
    assert (value, rate) == pytest.approx((2.97 - filters.causal_delay(6), 1))


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_bridging_fills_every_gap_and_leaves_the_data_alone(hidden):
    hidden = np.array([*hidden, False])
    original = np.sin(np.arange(len(hidden)) / 9)
    values = np.where(hidden, np.nan, original)[:, None]
    gaps.bridge(values)
    assert np.abs(values).max() < 6
    np.testing.assert_array_equal(values[~hidden, 0], original[~hidden])
    assert sum(stop - start for start, stop in gaps.runs(hidden)) == hidden.sum()


@given(st.sampled_from([30, 59.94, 60, 100, 120, 240]), st.sets(st.integers(1, 198), max_size=20))
def test_rounded_stamps_with_dropped_frames_find_their_grid(rate, dropped):
    kept = np.array(sorted(set(range(200)) - dropped))
    stamps = np.round(5 + kept / rate, 3)
    time, values, found, _ = regularise(stamps, kept[:, None].astype(float), rate)
    assert (found, len(time)) == (rate, 200)
    assert set(np.flatnonzero(np.isnan(values[:, 0]))) == dropped


def test_uneven_stamps_are_interpolated():
    stamps = np.cumsum(np.random.default_rng(0).uniform(0.006, 0.014, 300))
    time, values, rate, note = regularise(stamps, 2 * stamps[:, None], None)
    np.testing.assert_allclose(np.diff(time), 1 / rate)
    np.testing.assert_allclose(values[:, 0], 2 * time)
    assert "uneven" in note


def test_an_unknown_column_gets_suggestions():
    series = Series(TIME[:1], ["knee_angle_r", "hip"], np.zeros((1, 2)))
    with pytest.raises(KeyError, match="Did you mean knee_angle_r"):
        series["knee_r"]
