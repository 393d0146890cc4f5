"""C3D recordings: one person's markers, with the plates, EMG, events and mass."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from myostage.formats import points
from myostage.formats.c3d_layout import Layout, Parameters, damaged, read_layout
from myostage.formats.c3d_plates import c3d_plates
from myostage.formats.c3d_samples import read_samples
from myostage.formats.emg import c3d_emg
from myostage.formats.events import c3d_events
from myostage.formats.mass import c3d_mass
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed

_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS", "MODELED_MARKERS")
# Plug-in Gait stores a segment as its origin and the tips of three axes.
_SEGMENT = re.compile(r"(.*:)?(PEL|HED|TRX|[LR](FE|TI|FO|TO|CL|HU|RA|HN))[OALP]")


def read_c3d(path: Path, unit: str | None = None, person: str | None = None) -> Trial:
    layout = read_layout(path)
    given, notes = layout.parameters, layout.notes
    labels = _markers_among(layout, notes)
    kept, person = points.one_person(list(labels.values()), person, path, notes)
    positions, analogs = read_samples(layout)
    positions = positions[:, np.array(list(labels))[list(kept)]]
    points.hide_zeros(positions, notes)
    names, positions = _joined(list(kept.values()), positions, notes)
    metres = points.metres(unit or given.texts("POINT:UNITS", 1)[0], positions, path, notes)
    positions *= metres
    time = layout.start + np.arange(layout.frames) / layout.rate
    markers = Series(time, points.distinct(names, notes), positions)
    stated, actual = given.numbers("ANALOG:RATE", 1)[0], layout.rate * layout.ratio
    if layout.channels and stated and abs(stated / actual - 1) > 0.002:
        notes.append(
            f"{path.name} holds analog samples at {actual:g} Hz, but says {stated:g} Hz. Check "
            "that its forces keep time with its markers."
        )
    alone = len(points.people_in(list(labels.values()))) < 2
    return Trial(
        name=path.name,
        rate=layout.rate,
        markers=markers,
        loads=c3d_plates(layout, analogs, markers, metres, notes),
        emg=c3d_emg(layout, analogs, notes),
        events=c3d_events(layout, person, notes),
        mass=c3d_mass(given, notes) if alone else None,  # the file does not say whose it is
        notes=notes,
    )


def _labels(given: Parameters, count: int) -> list[str]:
    """Whole labels, with any subject's prefix set off by a colon."""
    labels, descriptions = (
        given.texts(f"POINT:{key}", count) for key in ("LABELS", "DESCRIPTIONS")
    )
    repeats = Counter(labels)
    for k, (label, description) in enumerate(zip(labels, descriptions, strict=True)):
        if repeats[label] > 1 and description.startswith(label):  # the label was cut short
            labels[k] = description
    for prefix in given.texts("SUBJECTS:LABEL_PREFIXES"):
        if name := prefix.rstrip(":_ "):
            start = re.compile(f"^{re.escape(name)}[:_ ]")
            labels = [f"{name}:{x[len(name) + 1 :]}" if start.match(x) else x for x in labels]
    return labels


def _markers_among(layout: Layout, notes: list[str]) -> dict[int, str]:
    """The points that were measured and labelled, by column."""
    given, path = layout.parameters, layout.path
    labels = _labels(given, layout.points)
    if layout.points and given.damaged and not any(labels):
        raise damaged(path, "damaged: the markers' labels cannot be read")
    groups = [*_OUTPUTS, *(name.upper() for name in given.texts("POINT:TYPE_GROUPS"))]
    declared = {name for group in groups for name in given.texts(f"POINT:{group}")}
    stored, present = given.texts("POINT:LABELS", layout.points), set(labels)
    markers, outputs, unlabelled = {}, [], 0
    for k, label in enumerate(labels):
        virtual = _SEGMENT.fullmatch(label) and {label[:-1] + end for end in "OALP"} <= present
        if re.fullmatch(r"(?i)(.*:)?(\*\d*|unlabell?ed.*)?", label):
            unlabelled += 1
        elif virtual or points.is_quantity(label) or {stored[k], label.split(":")[-1]} & declared:
            outputs.append(label)
        else:
            markers[k] = label
    if outputs:
        notes.append(f"Left out, as a model's outputs and not markers: {listed(outputs)}.")
    if unlabelled:
        notes.append(f"{unlabelled} points with no label were left out.")
    if not markers:
        raise MyostageError(
            f"{path}: there are no labelled markers among its {layout.points} points. Label them "
            "in the capture software, and export the trial with its markers."
        )
    return markers


def _joined(names: list[str], positions: Floats, notes: list[str]) -> tuple[list[str], Floats]:
    """Points of one name that are never seen together are pieces of one marker's path."""
    first: dict[str, int] = {}
    pieces = []
    for k, name in enumerate(names):
        whole, seen = first.setdefault(name, k), ~np.isnan(positions[:, k, 0])
        if whole != k and np.isnan(positions[seen, whole]).all():
            positions[seen, whole] = positions[seen, k]
            pieces.append(k)
    if not pieces:
        return names, positions
    joined = listed(dict.fromkeys(names[k] for k in pieces))
    notes.append(f"Stored in pieces, which were joined: {joined}.")
    return [x for k, x in enumerate(names) if k not in pieces], np.delete(positions, pieces, axis=1)
