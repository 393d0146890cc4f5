"""Whole commands in fresh processes: how long they take to start, and how they scale."""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from myostage.bench.versus_opensim import load_folder, supported_stretch
from myostage.formats.storage import read_storage, write_storage
from myostage.formats.trc import write_trc
from myostage.signals.series import Series
from myostage.support.arrays import Ints
from myostage.support.errors import MyostageError

_MINUTES = (1, 10, 60)


def _run(arguments: list[str], cache: str | None = None) -> dict[str, float]:
    import psutil

    environment = os.environ | ({} if cache is None else {"MYOSTAGE_CACHE": cache})
    command = [sys.executable, "-m", "myostage", *arguments]
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as said:
        process = psutil.Popen(command, env=environment, stdout=said, stderr=said)
        while process.poll() is None:
            try:
                peak = max(peak, process.memory_info().rss)
            except psutil.Error:
                break
            time.sleep(0.01)
        if process.wait():
            said.seek(0)
            raise MyostageError(f"myostage {arguments[0]} failed in the benchmark: {said.read()}")
    return {"seconds": time.perf_counter() - start, "peak_mb": peak / 1e6}


def start_up() -> dict[str, float]:
    """`myostage demo --text` with nothing compiled, and then again."""
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (_run(["demo", "--text"], cache)["seconds"] for _ in range(4))
    return {"first_run_s": first, "later_run_s": float(np.median(later))}


def _back_and_forth(count: int, first: int, last: int) -> Ints:
    phase = np.arange(count) % (2 * (last - first))
    return first + np.minimum(phase, 2 * (last - first) - phase)


def long_trials(folder: Path) -> list[dict[str, Any]]:
    """`myostage analyze`, files to files, on the trial's supported frames played back and forth."""
    model, trial = load_folder(folder)
    assert trial.markers is not None
    start, end = supported_stretch(model, trial)[[0, -1]]
    figures = []
    for minutes in _MINUTES:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            markers = _looped(trial.markers, start, end, minutes, trial.rate)
            write_trc(scratch / "long.trc", markers, trial.rate)
            arguments = ["analyze", str(scratch / "long.trc"), "-o", str(scratch / "out")]
            arguments += ["--model", str(folder / "model.osim"), "--to", str(60 * minutes)]
            arguments += ["--ik-setup", str(folder / "ik_setup.xml"), "--from", "0"]
            if trial.loads:
                _write_looped_forces(folder / "grf.mot", scratch / "grf.mot", start, end, minutes)
                arguments += ["--loads", shutil.copy(folder / "loads.xml", name)]
            figures.append({"minutes": minutes, "frames": len(markers.time), **_run(arguments)})
    return figures


def _looped(series: Series, start: float, end: float, minutes: int, rate: float) -> Series:
    first, last = (int(np.argmin(np.abs(series.time - each))) for each in (start, end))
    rows = _back_and_forth(round(60 * minutes * rate), first, last)
    return Series(np.arange(len(rows)) / rate, series.names, series.values[rows])


def _write_looped_forces(
    source: Path, target: Path, start: float, end: float, minutes: int
) -> None:
    forces = read_storage(source, "a force file", single=True).series
    rate = round((len(forces.time) - 1) / (forces.time[-1] - forces.time[0]))
    looped = _looped(forces, start, end, minutes, rate)
    write_storage(target, "Forces", looped.time, looped.names, looped.values)
