"""The mapping file, in which a user says what labels mean: one `label = meaning` to a line."""

import re
from dataclasses import replace
from pathlib import Path

from myostage.model.labels import IGNORE
from myostage.model.landmarks import LANDMARKS, SEGMENTS
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.errors import MyostageError, listed
from myostage.support.files import open_text

_HEADINGS = ("label", "marker", "name")


def read_marker_map(path: Path) -> dict[str, str]:
    """A spreadsheet's two columns will do in place of the equals sign."""
    meanings: dict[str, str] = {}
    with open_text(path, "a mapping file") as file:
        for number, line in enumerate(file, 1):
            line = re.sub(r'(^"?|\s)#.*', "", line.replace("\xa0", " "))
            parts = line.split("=") if "=" in line else re.split(r"[\t;,]", line)
            cells = [cell for part in parts if (cell := part.strip(" \t\n;,\"'"))]
            if not cells or (not meanings and cells[0].casefold() in _HEADINGS):
                continue
            if not meanings and re.fullmatch(r"(?i)sep=.\s*", line):  # a spreadsheet's first line
                continue
            if len(cells) != 2:
                raise MyostageError(
                    f"{path}, line {number}: found {line.strip()[:60]!r}. Give a label, an equals "
                    "sign and a meaning, as in: LATMAL_R = RANK"
                )
            if meanings.setdefault(cells[0].casefold(), cells[1]) != cells[1]:
                raise MyostageError(f"{path}, line {number}: {cells[0]} already has a meaning.")
    return meanings


def mapped(trial: Trial, path: Path) -> Trial:
    """Markers keep their labels and gain meanings. EMG channels take theirs as new names."""
    given = read_marker_map(path)
    labels = [*(trial.markers or ()), *(trial.emg or ())]
    notes = list(trial.notes)
    if absent := sorted(set(given) - {label.casefold() for label in labels}):
        notes.append(f"In {path.name} but not in {trial.name}: {listed(absent)}.")
    markers, emg = (_without_ignored(each, given) for each in (trial.markers, trial.emg))
    if emg is not None:
        emg = Series(emg.time, [given.get(name.casefold(), name) for name in emg], emg.values)
    meanings = {n: _spelled(given[n.casefold()]) for n in markers or () if n.casefold() in given}
    return replace(trial, markers=markers, emg=emg, meanings=meanings, notes=notes)


def _without_ignored(series: Series | None, given: dict[str, str]) -> Series | None:
    if series is None:
        return None
    kept = [k for k, n in enumerate(series) if given.get(n.casefold(), "").casefold() != IGNORE]
    return Series(series.time, [series.names[k] for k in kept], series.values[:, kept])


def _spelled(meaning: str) -> str:
    """A landmark or segment as the table has it. Anything else may be one of a model's markers."""
    if meaning.upper() in LANDMARKS:
        return meaning.upper()
    return meaning.lower() if meaning.lower() in SEGMENTS else meaning
