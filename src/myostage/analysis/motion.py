"""A motion that can be played or converted, whatever it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from myostage.analysis.injury.consequences import injury_labels
from myostage.analysis.injury.course import Loading
from myostage.analysis.result import Result, loading_of
from myostage.model.model import Model, parts_of
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.arrays import Floats

_LABELS = {
    "unsupported": "Support unknown: leg muscles are wrong here",
    "estimated_r": "Estimated ground forces",
    "estimated_l": "Estimated ground forces",
}


@dataclass
class Motion:
    """Every table has a row for each of `time`, which is evenly spaced. NaN means no data."""

    name: str
    model: Model
    time: Floats
    angles: Floats  # (frames, coordinates): all of the model's, coupled ones too, in SI units
    moments: Series | None = None  # by coordinate
    # By action line. Lines need not be the model's muscles.
    activations: Series | None = None
    forces: Series | None = None
    # For each of the model's muscles, the lines whose mean colours it. None: its namesake alone.
    lines: dict[str, list[str]] | None = None
    markers: Series | None = None  # (frames, markers, 3) as measured, under the model's names
    ground: Floats | None = None  # (frames, loads, 2, 3): each load's point, then its force
    labels: list[tuple[float, float, str]] = field(default_factory=list)  # start, end, text
    notes: list[str] = field(default_factory=list)  # what was guessed, estimated or left out
    synthesised: bool = False
    loading: Loading | None = None  # if it was analysed here


def force_labels(summary: Mapping[str, Any]) -> list[tuple[float, float, str]]:
    """For the stretches of a summary in which ground forces are wrong, or else estimated."""
    labels: list[tuple[float, float, str]] = []
    try:
        flagged = summary["flagged_s"]
        edges = sorted(
            {float(t) for flag in _LABELS for span in flagged.get(flag, []) for t in span}
        )
        for start, end in pairwise(edges):
            within = [
                f for f in _LABELS if any(a <= start and end <= b for a, b in flagged.get(f, []))
            ]
            if within and labels and labels[-1][1:] == (start, _LABELS[within[0]]):
                start = labels.pop()[0]
            labels += [(start, end, _LABELS[flag]) for flag in within[:1]]
    except (AttributeError, KeyError, TypeError, ValueError):
        return []
    return labels


def motion_of(trial: Trial, result: Result) -> Motion:
    """An analysed trial as a motion. Its notes include the checks that failed."""
    model, time, summary = result.model, result.angles.time, result.summary
    markers = None
    if trial.markers is not None:
        known = {name.casefold(): name for name in parts_of(model).spec.markers}
        columns = [k for k, name in enumerate(trial.markers) if name.casefold() in known]
        names = [known[trial.markers.names[k].casefold()] for k in columns]
        markers = Series(
            time, names, trial.markers.values[trial.rows(time[0], time[-1])][:, columns]
        )
    ground = result.ground_forces
    loads = ground.values.reshape(len(time), -1, 3, 3) if ground.names else None
    failed = [check["finding"] for check in summary["checks"] if not check["passed"]]
    return Motion(
        trial.name,
        model,
        time,
        result.angles.values,
        result.moments,
        result.activations,
        result.forces,
        markers=markers,
        ground=None if loads is None else np.ascontiguousarray(loads[:, :, [1, 0]]),
        labels=injury_labels(summary, [] if loads is None else force_labels(summary)),
        loading=loading_of(result),
        notes=[*failed, *summary["notes"]],
    )
