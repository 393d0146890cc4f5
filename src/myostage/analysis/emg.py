"""Measured EMG as envelopes, beside the activations that were estimated for the same muscles."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from myostage.analysis.emg_names import Site, Sites
from myostage.analysis.gait_motion import SIDES
from myostage.signals import gaps
from myostage.signals.series import Series
from myostage.signals.timing import interpolate
from myostage.support.arrays import Bools, Floats

BAND = (20.0, 450.0)  # Hz
SMOOTHING = 6.0  # Hz
DELAY = 0.04  # s from a muscle's excitation to its force
_HIGHEST = 0.45  # of the rate
_FEWEST_SAMPLES = 20
_FAST_SHARE = 0.1  # of an envelope's variance, at most, that is not slow
_SKEW = 2.0


@dataclass
class Channel:
    name: str
    signal: str  # what the file held: "raw", "rectified", "envelope" or "empty"
    envelope: Floats  # at the result's frames, in the file's unit
    site: Site | None
    estimate: Floats | None = None  # the mean activation of the site's lines
    correlation: float | None = None
    frames: int = 0  # that the correlation is over

    def summary(self) -> dict[str, Any]:
        site = self.site
        return {
            "muscle": site.muscle if site else None,
            "side": SIDES[site.side] if site else None,
            "side_guessed": bool(site and site.side_guessed),
            "lines": site.lines if site else [],
            "signal": self.signal,
            "correlation": self.correlation,
            "frames": self.frames,
        }


def compare(emg: Series, activations: Series, sound: Bools, delay: float) -> list[Channel]:
    """Every channel, matched or not. `delay` is that of the activations' own filter."""
    sites, channels = Sites(activations.names), []
    span = emg.time[-1] - emg.time[0] if len(emg.time) else 0.0
    rate = float((len(emg.time) - 1) / span) if span > 0 else 0.0
    for k, name in enumerate(emg.names):
        signal, values = envelope(emg.values[:, k], rate)
        sampled = np.full(len(sound), np.nan)
        if signal != "empty":
            sampled = interpolate(emg.time, values, activations.time - DELAY - delay)
        channel = Channel(name, signal, sampled, sites.match(name))
        if channel.site:
            estimate = channel.estimate = mean_of(activations, channel.site.lines)
            both = sound & ~np.isnan(sampled + estimate)
            channel.frames = int(both.sum())
            channel.correlation = _correlation(sampled[both], estimate[both])
        channels.append(channel)
    return channels


def mean_of(table: Series, names: list[str]) -> Floats:
    return sum((table[name] for name in names), np.zeros(len(table.time))) / len(names)


def _correlation(measured: Floats, estimate: Floats) -> float | None:
    # A muscle that never leaves its floor has only rounding to correlate.
    if len(measured) < _FEWEST_SAMPLES or np.ptp(estimate) < 1e-4 or not np.ptp(measured):
        return None
    return float(np.corrcoef(measured, estimate)[0, 1])


def envelope(samples: Floats, rate: float) -> tuple[str, Floats]:
    """What kind of signal a channel is, and its envelope, not yet delayed. Gaps stay gaps."""
    missing = ~np.isfinite(samples)
    known = samples[~missing]
    if len(known) < _FEWEST_SAMPLES or not rate or known.min() == known.max():
        return "empty", np.full(len(samples), np.nan)
    values = np.where(missing, np.nan, samples).astype(float)
    gaps.bridge(values[:, None], smooth=False)
    signal = _kind(values, rate)
    if signal == "raw":
        top = min(BAND[1], _HIGHEST * rate)
        values = values - values.mean()
        values = np.abs(_both_ways(values, rate, BAND[0], top) if top > BAND[0] else values)
    if signal != "envelope":
        values = _both_ways(values, rate, SMOOTHING)
    return signal, np.where(missing, np.nan, np.maximum(values, 0))


def _kind(values: Floats, rate: float) -> str:
    """Raw EMG is fast, and swings equally to both sides of its baseline, wherever that lies."""
    low, middle, high = np.percentile(values, [0.5, 50, 99.5])
    if not -0.1 * high <= low <= 0.5 * high:
        return "raw"
    if np.var(values - _both_ways(values, rate, BAND[0])) <= _FAST_SHARE * np.var(values):
        return "envelope"
    return "rectified" if high - middle > _SKEW * (middle - low) else "raw"


def _both_ways(values: Floats, rate: float, *edges: float) -> Floats:
    """A second-order Butterworth, forwards and backwards: a low-pass, or with two edges a band."""
    # Importing this takes longer than a short analysis, and most trials have no EMG.
    from scipy.signal import butter, sosfiltfilt

    if edges[0] >= _HIGHEST * rate:
        return values
    if len(edges) == 1:
        sections = butter(2, edges[0], "lowpass", fs=rate, output="sos")
    else:
        sections = butter(2, edges, "bandpass", fs=rate, output="sos")
    # Mirrored evenly, since one noisy sample at an end must not set the envelope's level there.
    pad = min(round(3 * rate / edges[0]), len(values) - 1)
    filtered: Floats = sosfiltfilt(sections, values, padtype="even", padlen=pad)
    return filtered
