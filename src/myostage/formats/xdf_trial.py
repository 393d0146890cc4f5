"""A trial from an XDF file: one of our recordings, or LabRecorder's."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from myostage.formats import points
from myostage.formats import xdf_channels as described
from myostage.formats import xdf_tables as tables
from myostage.formats.events import named_event
from myostage.formats.loads import idle_torque, steady_point
from myostage.formats.xdf import Stream, XdfFile
from myostage.formats.xdf_tables import Piece
from myostage.model.spec import SubjectSpec
from myostage.signals.series import Series
from myostage.signals.timing import interpolate, regularise
from myostage.signals.trial import Event, LoadRecord, Trial
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed

_RATES = (30, 240)  # frames a second for poses, which may have come at any pace


class About(msgspec.Struct):
    """The model that a recording's results are of."""

    model: str
    model_file: str | None
    subject: SubjectSpec | None


def _role(stream: Stream) -> str | None:
    return None if stream.is_text else described.role_of(stream["type"])


def holds_only_angles(path: Path) -> bool:
    try:
        file = XdfFile(path)
    except MyostageError:
        return False  # reading it says what is wrong
    return file.ours and not any(_role(stream) == "markers" for stream in file.streams)


def about(file: XdfFile) -> About | None:
    """The last model that was used."""
    streams = file.load(lambda stream: file.ours and stream.is_text and stream["type"] == "Model")
    try:
        return msgspec.json.decode(streams[-1].values[-1][0], type=About) if streams else None
    except (msgspec.MsgspecError, IndexError):
        file.notes.append(f"{file.path.name} no longer says which model was used.")
        return None


def read_xdf(path: Path, unit: str | None = None, person: str | None = None) -> Trial:
    """Time counts from the first frame."""
    file = XdfFile(path)
    notes, used = file.notes, about(file)
    mass = used.subject.mass_kg if used and used.subject else None
    chosen = _chosen(file, "markers")
    if not chosen:
        angles, start, rate = _angles(file)
        events = _events(file, start)
        return Trial(
            name=path.name,
            rate=rate,
            angles=angles,
            angle_unit="radians",
            events=events,
            mass=mass,
            notes=notes,
        )
    found, metres = _markers(file, chosen, unit, person)
    start, gaps = found.time[0], np.diff(found.time)
    if len(gaps):
        tables.check_span(found.time, 1 / float(np.median(gaps)), file)
    time, positions, rate, note = regularise(found.time - start, found.values, None)
    markers = Series(time, found.names, positions)
    loads = [
        load
        for streams in _senders(file, "forces").values()
        for load in _loads(file, streams, markers, start, metres)
        # A stream from another time would leave every frame without its forces.
        if load.time[0] <= time[-1] and load.time[-1] >= time[0]
    ]
    if used and (used.model_file or used.subject):
        of = Path(used.model_file).name if used.model_file else "a calibrated subject"
        notes.append(f"The recording was made with {of}, which `play` uses unless told otherwise.")
    return Trial(
        name=path.name,
        rate=round(rate, 6) or rate,
        markers=markers,
        loads=loads,
        emg=_emg(file, start),
        events=_events(file, start),
        mass=mass,
        notes=list(dict.fromkeys([*notes, *filter(None, [note])])),
    )


def _senders(file: XdfFile, role: str) -> dict[str, list[Stream]]:
    """A sender has several streams if its channels changed, or it started again."""
    senders: dict[str, list[Stream]] = {}
    for stream in file.load(lambda stream: _role(stream) == role):
        senders.setdefault(f"{stream['name']} {stream['source_id']}".strip(), []).append(stream)
    return senders


def _chosen(file: XdfFile, role: str) -> list[Stream]:
    """The streams of the sender that gave most."""
    if not (senders := _senders(file, role)):
        return []
    best = max(senders, key=lambda name: sum(each.values.size for each in senders[name]))
    if others := [name for name in senders if name != best]:
        file.notes.append(f"The stream {best} is used, and {listed(others)} left out.")
    return senders[best]


def _markers(
    file: XdfFile, streams: Sequence[Stream], unit: str | None, person: str | None
) -> tuple[Series, float]:
    pieces, metres = [], 1.0
    for stream in streams:
        where = f"{file.path}: the stream {stream['name']}"
        columns = described.marker_columns(tables.channels(stream), where)
        positions = tables.rows(stream)[:, columns.columns]
        points.hide_zeros(positions, file.notes)
        metres = points.metres(unit or columns.unit, positions, file.path, file.notes)
        pieces.append(Piece(stream.stamps, columns.names, positions * metres))
    found = tables.steadied(tables.joined(pieces, file), file.notes)
    kept, _ = points.one_person(found.names, person, file.path, file.notes)
    names = points.distinct(list(kept.values()), file.notes)
    return Series(found.time, names, found.values[:, list(kept)]), metres


def _loads(
    file: XdfFile, streams: Sequence[Stream], markers: Series, start: float, metres: float
) -> list[LoadRecord]:
    pieces, seats = [], dict[str, tuple[str | None, str, str]]()
    for stream in streams:
        try:
            columns = described.LoadColumns(tables.channels(stream), f"The stream {stream['name']}")
        except MyostageError as error:
            file.notes.append(f"The forces are left out. {error}")
            return []
        names = [
            f"{n} {seat[0] or ''}".strip()
            for n, seat in zip(columns.names, columns.seats, strict=True)
        ]
        seats |= dict(zip(names, columns.seats, strict=True))
        pieces.append(Piece(stream.stamps, names, columns.values(tables.rows(stream), metres)))
    found = tables.steadied(tables.joined(pieces, file), file.notes)
    time, values = _with_gaps(found.time - start, found.values)
    records = []
    for k, name in enumerate(found.names):
        (body, *frames), (force, point, torque) = seats[name], values[:, k].swapaxes(0, 1).copy()
        if not file.ours or np.isnan(point[~np.isnan(force)]).any():
            point, torque = steady_point(force, point), idle_torque(force, torque)
        some = slice(None, None, max(len(time) // 500, 1))
        nearby = interpolate(markers.time, markers.values, time[some])
        if body is None and described.pushing(force[some], point[some], nearby) < 0:
            force, torque = -force, -torque
            file.notes.append(f"The force of {name} points into the floor, so it was reversed.")
        records.append(LoadRecord(name, time, body, force, point, torque, frames[0], frames[1]))
    return records


def _with_gaps(time: Floats, values: Floats) -> tuple[Floats, Floats]:
    """A row of NaN goes into each gap, so that no force is made up across it."""
    wide = tables.gaps_in(time, 0.05)
    middles = (time[wide] + time[wide + 1]) / 2
    return np.insert(time, wide + 1, middles), np.insert(values, wide + 1, np.nan, axis=0)


def _emg(file: XdfFile, start: float) -> Series | None:
    pieces = []
    for stream in _chosen(file, "emg"):
        names, volts = described.emg_columns(tables.channels(stream))
        pieces.append(Piece(stream.stamps, names, tables.rows(stream) * volts))
    if not pieces:
        return None
    found = tables.steadied(tables.joined(pieces, file), file.notes)
    if len(found.time) > 1:
        tables.check_span(found.time, 1 / float(np.median(np.diff(found.time))), file)
    time, values, _, _ = regularise(found.time - start, found.values, None)
    return Series(time, found.names, values)


def _events(file: XdfFile, start: float) -> list[Event]:
    kinds = ("markers", "marker", "events", "event")
    streams = file.load(lambda stream: stream.is_text and stream["type"].casefold() in kinds)
    events = [
        named_event(round(float(stamp - start), 5), " ".join(texts))
        for stream in streams
        for stamp, texts in zip(stream.stamps, stream.values, strict=True)
        if np.isfinite(stamp)
    ]
    return sorted(events, key=lambda event: event.time)


def _angles(file: XdfFile) -> tuple[Series, float, float]:
    found = tables.recorded(file, "angles")
    if found is None:
        streams = listed(f"{each['name']} ({each['type']})" for each in file.streams) or "none"
        raise MyostageError(
            f"{file.path}: no stream holds markers, which have the type MoCap, or recorded "
            f"angles. The streams are: {streams}."
        )
    start, span = found.time[0], found.time[-1] - found.time[0]
    rate = float(np.clip(np.rint((len(found.time) - 1) / max(span, 1e-3)), *_RATES))
    tables.check_span(found.time, rate, file)
    time = np.arange(int(span * rate + 1e-3) + 1) / rate
    return Series(time, found.names, tables.held(found, start + time)), start, rate
