"""A whole trial replayed through the live analysis."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from myostage.analysis.feet import Feet
from myostage.analysis.floor import Setting
from myostage.analysis.ground_survey import given_speeds
from myostage.analysis.record import Record, new_record
from myostage.analysis.stream import Stream
from myostage.model.model import Parts
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError


def replay(
    parts: Parts,
    trial: Trial,
    stream: Stream,
    setting: Setting,
    rows: tuple[int, int, int],
    progress: Callable[[float], None],
) -> Record:
    """Feed the frames from the first of `rows`, and keep those from the second up to the third."""
    first, start, stop = rows
    record = new_record(parts, trial.time[start:stop].copy())
    by_body: dict[str, Floats] = {}
    played = replace(trial, span=(trial.time[first], trial.time[stop - 1]))
    speeds = given_speeds(trial, setting, list(stream.loads.sides.values()), trial.time[first:stop])
    for t, frame in enumerate(played.frames(), first - start):
        if stream.ground:
            stream.ground.speeds = speeds[t + start - first]
        angles, out, flags = stream.step(frame)
        if t < 0:
            continue
        assert stream.tracker is not None
        record.angles[t] = angles[0]
        for kept, values in zip(record.outputs, out, strict=True):
            kept[t] = values[0]
        for flag in flags:
            record.flags[flag][t] = True
        if not flags & {"estimated_r", "estimated_l"} and not setting.seated:
            # The measured forces are judged again afterwards, with hindsight.
            record.flags["unsupported"][t] = stream.loads.doubtful and "unsolved" not in flags
        record.limit_frames += stream.limited
        record.add_marker_errors(slice(t, t + 1), stream.tracker.names, stream.errors)
        for body, link in stream.loads.bodies.items():
            if body not in by_body:
                by_body[body] = np.zeros((stop - start, 6))
            by_body[body][t] = stream.wrenches[0, link]
        if t % 256 == 0:
            progress(t / (stop - start))
    if stream.tracker is None or np.isnan(record.angles).all():
        raise MyostageError(
            f"No frame of {trial.name} could be solved: too few markers are visible."
        )
    record.unmeasured, record.notes = stream.tracker.unmeasured, stream.tracker.notes
    record.loaded_bodies = list(by_body)
    record.wrenches = np.array(list(by_body.values())).reshape(-1, stop - start, 6).swapaxes(0, 1)
    record.footing.measured = stream.loads.on_feet
    record.footing.seated = setting.seated and stream.ground is not None
    if stream.loads.on_feet:
        record.load_problems = Feet(parts).misplaced(record.angles, list(by_body), record.wrenches)
    if setting.plates and any(load.body is None for load in trial.loads):
        record.notes.append("Guessed each plate's foot as its steps came; set them with --loads.")
    return record
