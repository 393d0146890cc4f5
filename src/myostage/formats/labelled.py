"""A recording that a sequence has labelled, as a table that a decoder can be trained on."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from myostage.formats import xdf_tables as tables
from myostage.formats.points import distinct
from myostage.formats.table import as_label
from myostage.formats.xdf import Stream, XdfFile
from myostage.signals.series import Series
from myostage.signals.timing import interpolate
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed
from myostage.support.files import replacing

REST = "rest"  # the label of a pause
NO_SLIDE = "no slide"  # the event at which a sequence stops, waits or ends
CUED = "cued"  # the stream of the angles that a sequence asks for
_SLIDE = re.compile(r"slide (\d{1,9}): (.+)")
_WINDOW = 5.0  # s in which some packet is taken to have come without delay
_BLOCK = 4096  # rows


def slide_event(slide: int, label: str) -> str:
    return f"slide {slide}: {label}"


class Written(NamedTuple):
    rows: int
    labels: list[str]
    notes: list[str]


def _changes(file: XdfFile) -> list[tuple[float, str, str]]:
    """When each slide's number and label began to hold. Both are empty where none does."""
    changes = []
    for stream in file.load(lambda s: file.ours and s.is_text and s["name"] == "events"):
        for stamp, (text, *_) in zip(stream.stamps, stream.values, strict=True):
            if found := _SLIDE.fullmatch(text):
                changes.append((float(stamp), found[1], found[2]))
            elif text == NO_SLIDE:
                changes.append((float(stamp), "", ""))
    return sorted(changes, key=lambda change: change[0])


def is_labelled(path: Path) -> bool:
    return path.suffix.lower() == ".xdf" and path.is_file() and bool(_changes(XdfFile(path)))


def _named(file: XdfFile, name: str, source: str | None = None) -> list[Stream]:
    return file.load(lambda s: s["name"] == name and source in (None, s["source_id"]))


def _on_our_clock(file: XdfFile, source: str, series: Series) -> Series:
    """A sender's stamps were moved by its first packet's delay, and its clock may drift from ours.

    The quickest packet of every few seconds shows by how much.
    """
    stamps, delays = np.zeros(0), np.zeros(0)
    for stream in _named(file, "packets", source):
        stamps = np.append(stamps, stream.stamps)
        delays = np.append(delays, tables.rows(stream)[:, 0] - stream.stamps)
    if not len(sound := np.flatnonzero(np.isfinite(delays))):
        return series
    count = int(np.clip(np.ptp(stamps[sound]) // _WINDOW, 1, len(sound)))
    windows = np.array_split(sound[np.argsort(stamps[sound])], count)
    quickest = [window[np.argmin(delays[window])] for window in windows]
    time = series.time + np.interp(series.time, stamps[quickest], delays[quickest])
    return Series(time, series.names, series.values)


def _emg(file: XdfFile, notes: list[str]) -> Series | None:
    """Of several sets of channels, the one with most samples."""
    streams = sorted(_named(file, "channels"), key=lambda stream: -stream.values.size)
    if not streams:
        return None
    if others := [stream["source_id"] for stream in streams[1:]]:
        notes.append(f"Other channels, from {listed(others)}, are left out.")
    names = [channel.get("label", "") for channel in tables.channels(streams[0])]
    piece = tables.Piece(streams[0].stamps, names, tables.rows(streams[0]))
    steady = tables.steadied(tables.joined([piece], file), notes)
    return _on_our_clock(file, streams[0]["source_id"], steady)


def _measured(file: XdfFile) -> Series | None:
    angles = tables.recorded(file, "angles")
    movers = (s for name in ("markers", "commands", "bones") for s in _named(file, name))
    if angles is None or (mover := next(movers, None)) is None:
        return angles
    return _on_our_clock(file, mover["source_id"], angles)


def _at(series: Series, time: Floats) -> Floats:
    """Nothing is made up across a silence."""
    values = interpolate(series.time, series.values, time)
    before = np.searchsorted(series.time, time, "right") - 1
    silent = np.append(np.diff(series.time) > tables.PAUSE, False)[before]
    values[silent & (time > series.time[before])] = np.nan
    return values


def write_labelled(path: Path, output: Path, full: bool = False) -> Written:
    """A row for each sample of EMG: its time, its channels and its label.

    Rows with no label are left out. With `full` they are kept, and joint angles and the slide's
    number are added. If there is no EMG the table is full, and its rows are the angles' own.
    """
    file = XdfFile(path)
    changes, notes = _changes(file), list(file.notes)
    if not any(label for _, _, label in changes):
        raise MyostageError(f"{path.name} has no labels. Record while a sequence is playing.")
    emg = _emg(file, notes)
    full |= emg is None
    angles = {"measured": _measured(file), CUED: tables.recorded(file, CUED)} if full else {}
    if (leader := emg or angles.get("measured")) is None:
        raise MyostageError(f"{path.name} holds no EMG or motion. Check that the source was live.")
    starts, slides, labels = zip((-np.inf, "", ""), *changes, strict=True)
    which = np.searchsorted(starts, leader.time, "right") - 1
    has_label = np.array([bool(label) for label in labels])[which]
    if not has_label.any():
        raise MyostageError(f"{path.name}: nothing arrived while the sequence was playing.")
    rows = np.arange(len(which)) if full else np.flatnonzero(has_label)
    kinds = {kind: series for kind, series in angles.items() if series is not None}
    names = [*(emg or ()), *(f"{n} {kind} (SI)" for kind, series in kinds.items() for n in series)]
    heading = distinct(["time", "slide", "label", *names], notes)[3:]

    def numbers(rows: np.ndarray) -> Floats:
        time = leader.time[rows]
        moving = (_at(series, time) for series in kinds.values())
        return np.hstack([*([emg.values[rows]] if emg else []), *moving])

    with (
        replacing(output.parent, [output.name], []) as drafts,
        drafts[output.name].open("w", encoding="utf-8", newline="") as text,
    ):
        writer, zero = csv.writer(text, lineterminator="\n"), leader.time[has_label][0]
        writer.writerow(["time", *map(as_label, heading), *["slide"] * full, "label"])
        for block in np.split(rows, range(_BLOCK, len(rows), _BLOCK)):
            for row, values in zip(block, numbers(block).tolist(), strict=True):
                cells = (f"{x:.8g}" if x == x else "" for x in values)
                said = [*[slides[which[row]]] * full, as_label(labels[which[row]])]
                writer.writerow([f"{leader.time[row] - zero:.6f}", *cells, *said])
    return Written(len(rows), list(dict.fromkeys(labels[k] for k in which[has_label])), notes)
