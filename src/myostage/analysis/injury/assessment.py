"""Before and after an injury: what is damaged, and the strength left over each joint's range."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import numpy as np

from myostage.model.anatomy import muscle_name
from myostage.model.injury.movements import movement_names, of_the_hand
from myostage.model.injury.strength import DIRECTIONS, greatest_moments, strength
from myostage.model.model import Model, Parts, parts_of
from myostage.signals.gaps import runs
from myostage.support.arrays import Floats

VERSION = 1
LOST = 0.1  # a movement is lost with less than this share of its strength, over its range
_SAMPLES = 25
_NOTICED = 0.99  # the share that remains, below which a movement is listed
_LEAST_MOMENT = 0.01  # N m


def assessment(model: Model, pose: Mapping[str, float] | None = None) -> dict[str, Any]:
    """What `myostage injure --json` prints. Each joint goes through its range from `pose`."""
    parts = parts_of(model)
    damage = parts.damage
    muscles = [
        {"name": name, "label": muscle_name(name).label, "active": float(a), "passive": float(p)}
        for name, a, p in zip(model.muscle_names, damage.active, damage.passive, strict=True)
        if a < 1
    ]
    return {
        "format_version": VERSION,
        "model": model.name,
        "injuries": msgspec.to_builtins(list(model.injuries)),
        "pose": dict(pose or {}),
        "strength": strength(model, pose),
        "muscles": muscles,
        "bones": dict(damage.bones),
        "fat_m3": damage.fat_m3,
        "movements": sorted(_movements(parts, pose), key=_importance),
    }


def _importance(movement: dict[str, Any]) -> tuple[bool, float]:
    """The fingers are many, and would bury the rest."""
    return of_the_hand(movement["coordinate"]), movement["remaining"]


def _movements(parts: Parts, pose: Mapping[str, float] | None) -> Iterator[dict[str, Any]]:
    q, solver = parts.values(pose), parts.skeleton_solver()
    for c in parts.damage.reaches(parts.muscles, len(q)):
        if not parts.tree.coordinates["free"][c]:
            continue
        coordinate = parts.spec.coordinates[c]
        if coordinate.unit != "angle" or parts.tree.coordinates["root"][c]:
            continue
        ends = max(coordinate.lower, -math.pi), min(coordinate.upper, math.pi)
        if c in [ball.coordinates[0] for ball in parts.skeleton.balls if ball.polar]:
            ends = max(ends[0], -math.pi / 2), min(ends[1], 0.75 * math.pi)  # not through the chest
        angles, moments, weights = np.linspace(*ends, _SAMPLES), [], []
        for angle in angles:
            solver.hold(np.where(np.arange(len(q)) == c, angle, q))
            moments.append(greatest_moments(parts, solver)[:, :, c])
            weights.append(solver.demand[c])
        for d, name in enumerate(movement_names(parts, c)):
            healthy, injured = np.array(moments)[:, :, d].T
            if healthy.max() < _LEAST_MOMENT or injured.sum() > _NOTICED * healthy.sum():
                continue
            remaining = float(injured.sum() / healthy.sum())
            needed = np.maximum(np.array(weights) * (1, -1)[d], 0)
            yield {
                "movement": name,
                "coordinate": coordinate.name,
                "direction": DIRECTIONS[d],
                "remaining": remaining,
                "lost": remaining < LOST,
                "angles_deg": np.degrees(angles).tolist(),
                "healthy_nm": healthy.tolist(),
                "injured_nm": injured.tolist(),
                "gravity_nm": needed.tolist(),
                "cannot_hold_deg": _spans(angles, (injured + 1e-6 < needed) & (needed <= healthy)),
            }


def _spans(angles: Floats, mask: np.ndarray) -> list[list[float]]:
    return [np.degrees(angles[[start, stop - 1]]).tolist() for start, stop in runs(mask)]
