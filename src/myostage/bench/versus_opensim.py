"""A recorded trial, analysed by us and by OpenSim's three tools."""

import tempfile
from pathlib import Path
from typing import Any

from myostage.analysis.whole import analyze
from myostage.bench.timing import stage_microseconds
from myostage.formats.trial import load_trial
from myostage.model.loading import load_model
from myostage.model.model import Model
from myostage.signals.gaps import runs
from myostage.signals.trial import Trial
from myostage.support.errors import MyostageError


def load_folder(folder: Path) -> tuple[Model, Trial]:
    """A folder with model.osim, markers.trc, ik_setup.xml and, if there are loads, loads.xml."""
    loads = folder / "loads.xml" if (folder / "loads.xml").exists() else None
    trial = load_trial(folder / "markers.trc", loads=loads, ik_setup=folder / "ik_setup.xml")
    return load_model(folder / "model.osim"), trial


def versus_opensim(folder: Path) -> dict[str, Any]:
    model, trial = load_folder(folder)
    figures: dict[str, Any] = {"trial": folder.name, "muscles": len(model.muscle_names)}
    before = stage_microseconds(model, trial)
    try:
        theirs = _opensim_microseconds(folder.resolve(), model, trial)
    except ImportError:
        return figures | {"myostage_us": before, "skipped": "The opensim package is not installed."}
    after = stage_microseconds(model, trial)
    ours = {stage: (before[stage] + after[stage]) / 2 for stage in before}
    speedup = theirs["whole"] / ours["whole"]
    return figures | {"myostage_us": ours, "opensim_us": theirs, "times_faster": speedup}


def _opensim_microseconds(folder: Path, model: Model, trial: Trial) -> dict[str, float]:
    """Each tool runs on a few frames and then on many, and the difference leaves loading out."""
    from myostage.bench.opensim_peer import OpenSimTools

    # OpenSim's optimiser labours where steps miss the plates, so it is spared those frames.
    quality = analyze(model, trial).quality
    first, stop = max(runs(quality["unsupported"] == 0), key=lambda r: r[1] - r[0], default=(0, 0))
    few = 3
    if stop - first < 10 * few:
        raise MyostageError(f"{folder}: too few frames have usable forces. Choose another trial.")
    time = quality.time.tolist()
    loads = folder / "loads.xml" if trial.loads else None
    with tempfile.TemporaryDirectory() as scratch:
        files = folder / "model.osim", folder / "markers.trc", folder / "ik_setup.xml"
        tools = OpenSimTools(*files, loads, Path(scratch))
        microseconds = {}
        for name, tool, start, end in (
            ("inverse_kinematics", tools.inverse_kinematics, 0, len(time) - 1),
            ("inverse_dynamics", tools.inverse_dynamics, first, stop - 1),
            ("static_optimisation", tools.static_optimisation, first, stop - 1),
        ):
            brief = min(tool(time[start], time[start + few]) for _ in range(2))
            extra = max(tool(time[start], time[end]) - brief, 0)
            microseconds[name] = 1e6 * extra / (end - start - few)
    return microseconds | {"whole": sum(microseconds.values())}
