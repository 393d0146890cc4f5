"""What estimating the ground forces adds to a frame, beside having them measured."""

from dataclasses import replace
from functools import partial

from myostage.analysis.live import Analyzer
from myostage.analysis.pipeline import analyze
from myostage.bench.timing import median_seconds, stepping
from myostage.model.model import Model
from myostage.signals.trial import Trial

_ROUNDS, _BATCH = 15, 100


def ground_cost(model: Model, trial: Trial) -> dict[str, float]:
    """Microseconds a frame, for a whole trial and live, and the ratios."""
    trials = {"measured": trial, "estimated": replace(trial, loads=[])}
    whole = {name: partial(analyze, model, each) for name, each in trials.items()}
    live = {
        name: stepping(Analyzer(model, trial.rate), each, _ROUNDS, _BATCH)
        for name, each in trials.items()
    }
    figures: dict[str, float] = {}
    frames = len(trial.time[trial.rows(*trial.span)])
    for how, jobs, count in (("whole", whole, frames), ("live", live, _BATCH)):
        seconds = median_seconds(dict(jobs), _ROUNDS)
        figures |= {f"{how}_{name}_us": 1e6 * each / count for name, each in seconds.items()}
        figures[f"{how}_ratio"] = seconds["estimated"] / seconds["measured"]
    return figures
