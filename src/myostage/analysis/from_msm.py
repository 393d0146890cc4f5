"""MSMS motion files on a model, and a model's motion as one."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from myostage.analysis.dof_names import DofNames
from myostage.analysis.motion import Motion
from myostage.analysis.polar_shoulder import wrapped
from myostage.formats.msm import read_asf, write_msm
from myostage.model.model import Model, parts_of
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed
from myostage.support.files import find_beside

_NOTICED = math.radians(1)


def in_si(dofs: DofNames, trial: Trial, notes: list[str]) -> dict[str, Floats]:
    """The columns that drive a joint of the model, in radians and metres."""
    assert trial.angles is not None
    names = trial.angles.names
    if strange := [name for name in names if not dofs.knows(name)]:
        if len(strange) == len(names):
            raise dofs.unknown(strange[0], trial.name)
        hints = " ".join(str(dofs.unknown(name)) for name in strange[:3])
        notes.append(f"Not used from {trial.name}: {listed(strange)}. {hints}")
    if idle := [name for name in names if name not in strange and not dofs.coordinates(name)]:
        if len(idle) + len(strange) == len(names):
            raise MyostageError(f"{trial.name}: the model has no joint for {listed(idle)}.")
        notes.append(f"Not used, as the model has no such free joint: {listed(idle)}.")
    used = [name for name in names if dofs.coordinates(name)]
    first: dict[object, str] = {}
    for name in used:
        if (other := first.setdefault(dofs.joint(name), name)) != name:
            raise MyostageError(f"{trial.name}: {other} and {name} are the same joint. Keep one.")
    shoulders = {
        c: name for name in used if len(three := dofs.coordinates(name)) == 3 for c in three
    }
    for name in used:
        if len(own := dofs.coordinates(name)) == 1 and (other := shoulders.get(own[0], "")):
            raise MyostageError(f"{trial.name}: {other} and {name} are the same joint. Keep one.")
    turn = 1.0 if trial.angle_unit == "radians" else math.pi / 180
    return {name: trial.angles[name] * (1.0 if dofs.slides(name) else turn) for name in used}


def posed(model: Model, dofs: DofNames, columns: Mapping[str, Floats], notes: list[str]) -> Floats:
    """Every coordinate (frames, coordinates), at its default unless the columns name it."""
    parts = parts_of(model)
    given = np.column_stack(list(columns.values()))
    q = dofs.apply(np.tile(parts.values(None), (len(given), 1)), columns)
    # Two sets of a shoulder's angles make each rotation, so its own are not compared.
    plain = [k for k, name in enumerate(columns) if len(dofs.coordinates(name)) == 1]
    names = [name for name in columns if len(dofs.coordinates(name)) == 1]
    lost = np.fmax.reduce(np.abs(wrapped(dofs.read(q, names) - given[:, plain])), initial=0)
    cut = [name for name, by in zip(names, lost, strict=True) if by > _NOTICED]
    if cut:
        notes.append(f"Beyond the model's range, and held at its limit: {listed(cut)}.")
    return q


def on_model(model: Model, trial: Trial) -> Trial:
    """An MSMS file's trial in the model's own coordinates. Any other trial is left as it is."""
    if trial.dof_side is None:
        return trial
    parts, dofs, notes = parts_of(model), DofNames(model, trial.dof_side), list(trial.notes)
    columns = in_si(dofs, trial, notes)
    other = DofNames(model, "left" if trial.dof_side[0] in "rR" else "right")
    if any(other.coordinates(name) != dofs.coordinates(name) for name in columns):
        notes.append(f"Names with no side mean the {trial.dof_side}. Set it with --side.")
    q = posed(model, dofs, columns, notes)
    angles = Series(trial.time, model.coordinate_names, q[:, parts.independent])
    return replace(trial, angles=angles, angle_unit="radians", dof_side=None, notes=notes)


def with_slides(motion: Motion, path: Path) -> Motion:
    """Labelled from the sequence file beside `path`, if there is one."""
    beside = find_beside(path, f"{path.stem}.asf")
    if beside is None:
        return motion
    try:
        spans = read_asf(beside)
    except MyostageError as error:
        return replace(motion, notes=[*motion.notes, f"Left out: {error}"])
    if not spans or abs(spans[-1][1] - motion.time[-1]) > 0.05:
        note = f"Left out, as it does not end when {path.name} does: {beside.name}."
        return replace(motion, notes=[*motion.notes, note])
    return replace(motion, labels=[(start, end, title_of(name)) for start, end, name in spans])


def title_of(name: str) -> str:
    """Elbow flexion, for elbow_flexion."""
    words = " ".join(name.replace("_", " ").split())
    return words.capitalize() if words.isupper() else words[:1].upper() + words[1:]


def check_msm_name(path: Path) -> None:
    if path.suffix.lower() != ".msm":
        raise MyostageError(f"{path}: the name must end in .msm, which tells what its units are.")


def write_columns(path: Path, dofs: DofNames, series: Series) -> None:
    factors = [1.0 if dofs.slides(name) else 180 / math.pi for name in series]
    write_msm(path, series.time, series.names, series.values * factors)


def write_motion(motion: Motion, path: Path) -> list[str]:
    """Every free coordinate, under the model's own name."""
    model = motion.model
    q = motion.angles[:, parts_of(model).independent]
    write_columns(path, DofNames(model), Series(motion.time, model.coordinate_names, q))
    gaps = int(np.isnan(q).any(axis=1).sum())
    return [f"{gaps} frames have gaps, written as NaN, which MSMS may not read."] if gaps else []
