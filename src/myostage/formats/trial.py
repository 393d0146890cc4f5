"""Puts a trial together from its files."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from myostage.formats import storage
from myostage.formats.c3d import read_c3d
from myostage.formats.c3d_file import is_c3d
from myostage.formats.ik_setup import read_ik_setup
from myostage.formats.loads import Loads, read_external_loads, read_force_plates
from myostage.formats.trc import is_trc, read_trc
from myostage.signals.series import Series
from myostage.signals.timing import regularise
from myostage.signals.trial import Trial
from myostage.support.errors import MyostageError, unknown_name
from myostage.support.files import PathLike, open_text

_EXPECTED = "a TRC file of markers, or a MOT or STO file of joint angles"


def load_trial(
    path: PathLike,
    *,
    loads: PathLike | None = None,
    forces: PathLike | None = None,
    ik_setup: PathLike | None = None,
    length_unit: str | None = None,
    angle_unit: str | None = None,
) -> Trial:
    """Read markers (TRC) or joint angles (MOT, STO), with what goes with them.

    `loads` is OpenSim's external-loads XML. `forces` is a force file: with `loads` it replaces the
    one named there, and alone its plates are given to the nearest feet. `ik_setup` gives marker
    weights, coordinate tasks and a time range. `length_unit` (m, cm, mm) and `angle_unit` (degrees,
    radians) overrule the header. Hidden markers and dropped frames become NaN.
    """
    trial = replace(_read_motion(Path(path), length_unit, angle_unit), files=[Path(path).resolve()])
    force_file = None if forces is None else Path(forces)
    if loads is not None:
        trial = _with_loads(trial, read_external_loads(Path(loads), force_file))
    elif force_file is not None:
        trial = _with_loads(trial, read_force_plates(force_file))
    if ik_setup is not None:
        tracking, span = read_ik_setup(Path(ik_setup))
        trial = replace(trial, tracking=tracking, span=span)
    return trial


def _with_loads(trial: Trial, loads: Loads) -> Trial:
    notes, files = [*trial.notes, *loads.notes], [*trial.files, loads.file.resolve()]
    return replace(trial, loads=loads.records, notes=notes, files=files)


def _read_motion(path: Path, length_unit: str | None, angle_unit: str | None) -> Trial:
    if is_c3d(path):
        return read_c3d(path, length_unit)
    with open_text(path, _EXPECTED) as file:
        head = list(enumerate(islice(file, storage.LONGEST_HEADER), 1))
    start = next((line.strip() for _, line in head if line.strip()), "")
    if start.startswith("<"):
        raise MyostageError(f"{path}: this is XML, as a model or set-up file is. Give {_EXPECTED}.")
    if is_trc(head):
        return read_trc(path, length_unit)
    if storage.label_line(head) is None:
        raise MyostageError(
            f"{path}: this has no header that is known (it starts {start[:40]!r}), so it is "
            f"truncated or of another kind. Give {_EXPECTED}."
        )
    table = storage.read_storage(path, _EXPECTED)
    unit = table.angle_unit
    if angle_unit == "degrees" or angle_unit == "radians":
        unit = "degrees" if angle_unit == "degrees" else "radians"
    elif angle_unit is not None:
        raise unknown_name("unit of angle", angle_unit, ("degrees", "radians"))
    time, values, rate, note = regularise(table.series.time, table.series.values, None)
    # A states file names a coordinate /jointset/knee_r/knee_angle_r/value.
    names = [n.split("/")[-2] if n.endswith("/value") else n for n in table.series.names]
    notes = [*table.notes, *([note] if note else [])]
    angles = Series(time, names, values)
    return Trial(name=path.name, rate=rate, angles=angles, angle_unit=unit, notes=notes)
