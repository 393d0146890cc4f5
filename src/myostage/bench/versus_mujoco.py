"""A live frame of the built-in body, beside one `mj_forward` of the same body."""

import math
from typing import Any

import mujoco
import numpy as np

from myostage.analysis.live import Analyzer
from myostage.analysis.synthesis import marker_trial, standing_on_both_feet
from myostage.bench.ground import ground_cost
from myostage.bench.timing import median_seconds, stage_microseconds, stepping
from myostage.model.builtin import stock_mujoco_model
from myostage.model.loading import load_model
from myostage.model.model import Model
from myostage.signals.trial import Trial

# The middle and the amplitude, in degrees, of each joint that the markers can see.
_TRUNK = {"flex_extension": (0, 8), "lat_bending": (0, 6), "axial_rotation": (0, 10)}
_LIMBS = {
    "elv_angle": (50, 40),
    "shoulder_elv": (45, 35),
    "shoulder_rot": (10, 20),
    "elbow_flexion": (60, 40),
    "pro_sup": (0, 40),
    "flexion": (0, 25),
    "deviation": (5, 8),
    "hip_flexion": (15, 12),
    "hip_adduction": (-4, 3),
    "hip_rotation": (0, 6),
    "knee_angle": (25, 15),
    "ankle_angle": (10, 6),
    "subtalar_angle": (0, 4),
}


def _exercise(model: Model) -> Trial:
    """Three seconds at 100 Hz in which all those joints move at once."""
    time, random = np.arange(300) / 100, np.random.default_rng(0)
    ranges = _TRUNK | {f"{name}_{side}": each for name, each in _LIMBS.items() for side in "rl"}
    motion = {
        name: np.radians(middle + size * np.sin(math.tau * (random.uniform(0.5, 1) * time + k / 7)))
        for k, (name, (middle, size)) in enumerate(ranges.items())
    }
    return standing_on_both_feet(model, marker_trial(model, "exercise", time, motion), motion)


def versus_mujoco() -> dict[str, Any]:
    model = load_model()
    trial = _exercise(model)
    rounds, batch = 24, 100
    peer = stock_mujoco_model()
    data = mujoco.MjData(peer)
    seconds = median_seconds(
        {
            "ours": stepping(Analyzer(model, trial.rate), trial, rounds, batch),
            "theirs": lambda: [mujoco.mj_forward(peer, data) for _ in range(batch)],
        },
        rounds,
    )
    return {
        "markers": len(model.marker_names),
        "muscles": len(model.muscle_names),
        "myostage_us": stage_microseconds(model, trial),
        "analyzer_step_us": 1e6 * seconds["ours"] / batch,
        "mj_forward_us": 1e6 * seconds["theirs"] / batch,
        "step_over_mj_forward": seconds["ours"] / seconds["theirs"],
        "ground_forces": ground_cost(model, trial),
    }
