"""C3D recordings."""

import re
from pathlib import Path

import numpy as np

from myostage.formats.c3d_file import C3dFile, open_c3d
from myostage.formats.plates import plate_record, pressure_centres
from myostage.formats.trc import _distinct, _metres
from myostage.signals.series import Series
from myostage.signals.trial import Event, LoadRecord, Trial


def read_c3d(path: Path, unit: str | None = None) -> Trial:
    file, notes = open_c3d(path), list[str]()
    positions = file.points
    positions[~positions.any(axis=2)] = np.nan
    metres = _metres(unit or file.texts("POINT:UNITS", 1)[0] or None, positions, path, notes)
    names = _distinct(file.texts("POINT:LABELS", positions.shape[1]), notes)
    time = file.start + np.arange(len(positions)) / file.rate
    plates = [_plate(file, k, metres) for k in range(int(file.numbers("FORCE_PLATFORM:USED")[0]))]
    labels = file.texts("ANALOG:LABELS")
    emg = [k for k, x in enumerate(labels) if re.match("EMG|R_|Left |Right ", x)]
    events = [
        Event(
            t, "strike" if re.search("Strike|HS", x) else "off", "r" if (c or x)[0] == "R" else "l"
        )
        for t, x, c in zip(
            file.numbers("EVENT:TIMES")[1::2],
            file.texts("EVENT:LABELS"),
            file.texts("EVENT:CONTEXTS", 255),
        )
    ]
    subject = dict(zip(file.texts("SUBJECT:LABELS"), file.numbers("SUBJECT:VALUES")))
    return Trial(
        name=path.name,
        rate=file.rate,
        markers=Series(time, names, positions * metres),
        loads=plates,
        emg=Series(file.analog_time, [labels[k] for k in emg], file.analogs[:, emg])
        if emg
        else None,
        events=sorted(events, key=lambda e: e.time),
        mass=subject.get("weight"),
        notes=notes,
    )


def _plate(file: C3dFile, k: int, metres: float) -> LoadRecord:
    corners = file.numbers("FORCE_PLATFORM:CORNERS").reshape(-1, 4, 3)[k] * metres
    origin = file.numbers("FORCE_PLATFORM:ORIGIN").reshape(-1, 3)[k] * metres
    channels = file.numbers("FORCE_PLATFORM:CHANNEL").reshape(-1, 6)[k].astype(int) - 1
    force, moment = file.analogs[:, channels[:3]], file.analogs[:, channels[3:]] * metres
    x, y = corners[0] - corners[1], corners[0] - corners[3]
    z = np.cross(x, y)
    axes = np.array([a / np.linalg.norm(a) for a in (x, np.cross(z, x), z)])
    origin = -origin if origin[2] > 0 else origin
    moment = min(
        (moment + np.cross(force, origin * [s, s, 1]) for s in (1, -1)),
        key=lambda m: np.nansum(np.abs(pressure_centres(force, m, np.eye(3)[2]))),
    )
    return plate_record(
        f"plate {k + 1}",
        file.analog_time,
        force @ axes,
        moment @ axes,
        corners.mean(0),
        axes[2],
        corners,
    )
