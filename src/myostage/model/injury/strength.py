"""The greatest moment that muscles can exert about each joint, before and after injury.

It is isometric and active: every muscle that turns the joint the right way is fully on, whatever
it does to other joints. Passive force is not strength, and is left out.
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from myostage.model.model import Model, Parts, parts_of
from myostage.model.solver import Solver
from myostage.support.arrays import Floats

DIRECTIONS = ("positive", "negative")
_ROUNDING = 1e-9  # m; a moment arm below this is none

Strength: TypeAlias = dict[str, dict[str, dict[str, float]]]


def strength(model: Model, pose: Mapping[str, float] | None = None) -> Strength:
    """For each coordinate, `positive` and `negative`, each with `healthy_nm` and `injured_nm`."""
    parts = parts_of(model)
    moments = greatest_moments(parts, parts.held(pose)).tolist()
    return {
        parts.names[c]: {
            direction: {"healthy_nm": moments[0][d][c], "injured_nm": moments[1][d][c]}
            for d, direction in enumerate(DIRECTIONS)
        }
        for c in parts.independent
    }


def greatest_moments(parts: Parts, held: Solver) -> Floats:
    """Magnitudes (healthy or injured, direction, coordinates), at a skeleton solver's last pose."""
    arms = held.paths.arms[:, : len(parts.names)]
    force = held.paths.muscles["capacity"] * parts.muscles.muscles["ceiling"]
    ways = [np.where(signed > _ROUNDING, signed, 0.0) for signed in (arms, -arms)]
    return np.array([[each @ way for way in ways] for each in (force, force * parts.damage.active)])
