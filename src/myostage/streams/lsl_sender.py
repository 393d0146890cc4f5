"""Replays a trial as LSL streams of markers, forces and EMG."""

import time

import numpy as np

from myostage.formats import xdf_channels as channels
from myostage.signals.trial import Trial
from myostage.streams.lsl_library import LSL, new_outlet, place_of
from myostage.streams.playback import Playback

_LINGER = 0.5  # s; an inlet drops what it has not read when its outlet closes


def send_trial(trial: Trial, url: str, playback: Playback) -> int:
    host, name, _ = place_of(url)
    LSL.allow(host, outlet=True)
    name, first, emg, sent = name or "replay", next(trial.frames()), trial.emg, 0
    forces = muscles = None
    if first.loads:
        described = channels.load_channels(channels.seat_of(load) for load in first.loads)
        forces = new_outlet(f"{name} forces", "Force", described, trial.rate)
    if emg is not None and len(emg.time) > 1:
        described = channels.plain_channels(emg.names, "V")
        rate = round(float((len(emg.time) - 1) / (emg.time[-1] - emg.time[0])), 3)
        muscles = new_outlet(f"{name} EMG", "EMG", described, rate)
    markers = new_outlet(name, "MoCap", channels.marker_channels(first.markers), trial.rate)
    playback.ready()
    playback.wait_for(markers.have_consumers)
    others = [outlet for outlet in (forces, muscles) if outlet is not None]
    playback.wait_for(lambda: all(outlet.have_consumers() for outlet in others), 1.0)
    start, period = LSL.start().local_clock(), 1 / trial.rate
    frames = playback.paced(lambda: enumerate(trial.frames()), trial.rate)
    for number, seconds, (k, frame) in frames:
        sent, stamp, own = number, start + seconds, first.time + k * period
        if forces is not None:
            forces.push_sample(channels.load_values(frame.loads).ravel().tolist(), stamp)
        markers.push_sample(np.ravel(list(frame.markers.values())).tolist(), stamp)
        if muscles is not None and emg is not None:
            bounds = first.time + np.array([k - 1, k]) * period + 1e-7
            rows = slice(*np.searchsorted(emg.time, bounds))
            muscles.push_chunk(emg.values[rows], (emg.time[rows] - own + stamp).tolist())
    if sent and not playback.stop.is_set():
        time.sleep(_LINGER)
    return sent
