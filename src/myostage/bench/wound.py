"""Wounds: what placing and assessing one costs, and the size of those through the thigh."""

from functools import partial
from typing import Any

import mujoco

from myostage.analysis.wound.placing import place_wound
from myostage.analysis.wound.profiles import PROFILES, ball_depth
from myostage.analysis.wound.track import cut_short
from myostage.bench.timing import median_seconds
from myostage.model.builtin import stock_mujoco_model
from myostage.model.injury.strength import strength
from myostage.model.loading import load_model

_PLACES = {
    "thigh": ("femur_r", "front"),
    "calf": ("soleus_l", "back"),
    "arm": ("humerus_r", "front"),
    "trunk": ("lumbar1", "front"),
    "arm and chest": ("humerus_r", "right"),
}
_STEPS = 20


def wound_figures() -> dict[str, Any]:
    """A wound is timed from the pose to the strength that remains in it, with the skin made."""
    model, peer = load_model(), stock_mujoco_model()
    data = mujoco.MjData(peer)

    def assess(*wound: str) -> object:
        return strength(model.with_injuries([place_wound(model, *wound)]))  # type: ignore[arg-type]

    jobs: dict[str, Any] = {
        f"{place}, {profile}": partial(assess, *line, profile)
        for place, line in _PLACES.items()
        for profile in PROFILES
    }
    jobs["peer"] = lambda: [mujoco.mj_forward(peer, data) for _ in range(_STEPS)]
    times = median_seconds(jobs, rounds=9)
    step = times.pop("peer") / _STEPS
    ratios = {name: seconds / step for name, seconds in times.items()}
    thigh = {}
    for name, profile in PROFILES.items():
        wound = place_wound(model, "femur_r", "front", name)
        _, permanent, temporary = 200 * cut_short(profile.metres, wound.depth)[:, -1]
        thigh[name] = {
            "length_cm": 100 * wound.depth,
            "permanent_at_end_cm": float(permanent),
            "temporary_at_end_cm": float(temporary),
        }
    return {
        "over_mj_forward": ratios,
        "worst_over_mj_forward": max(ratios.values()),
        "ball_depth_cm": 100 * ball_depth(),
        "thigh": thigh,
    }
