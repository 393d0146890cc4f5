"""Fitting a subject to a static trial, beside OpenSim's scale tool."""

import time
from itertools import combinations
from math import dist
from pathlib import Path
from typing import Any

from myostage.analysis.subject.fitting import fit_subject
from myostage.bench.versus_opensim import in_own_process
from myostage.formats.trial import load_trial
from myostage.model.loading import load_model
from myostage.model.model import Model, parts_of
from myostage.signals.trial import Trial

_REPEATS = 3


def subject_figures(folder: Path) -> dict[str, Any]:
    """The folder's model.osim stands for a generic one, since it has the trial's markers."""
    path, static_path = folder.resolve() / "model.osim", folder.resolve() / "static.trc"
    if not static_path.exists():
        return {"skipped": f"There is no static.trc in {folder}."}
    model, static = load_model(path), load_trial(static_path)
    span = float(static.time[0]), float(static.time[-1])
    own = {n: m for n, m in parts_of(model).spec.markers.items() if n in (static.markers or ())}
    pairs = {}
    for body in {marker.body for marker in own.values()}:
        on_it = list(combinations([name for name in own if own[name].body == body], 2))
        if on_it:
            pairs[body] = max(on_it, key=lambda pair: dist(*(own[n].position for n in pair)))
    figures = {"fit_s": _seconds(model, static), "fit_built_in_s": _seconds(load_model(), static)}
    theirs = in_own_process(_opensim_seconds, path, static_path, span, model.mass, pairs, [*own])
    return figures | {"opensim_s": theirs, "fit_over_opensim": figures["fit_s"] / theirs}


def _seconds(model: Model, static: Trial) -> float:
    times = []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        fit_subject(model, static, mass=model.mass)
        times.append(time.perf_counter() - start)
    return min(times)


def _opensim_seconds(*arguments: Any) -> float:
    from myostage.bench.opensim_peer import scale_tool

    return min(scale_tool(*arguments) for _ in range(_REPEATS))
