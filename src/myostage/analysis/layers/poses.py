"""The poses that the layers are made in. A model takes those of the coordinates that it has."""

import math
import re

import numpy as np

from myostage.analysis.anatomy import neutral_pose
from myostage.model.model import Parts
from myostage.model.solver import Solver
from myostage.support.arrays import Floats

# Degrees, for both sides. Limbs and fingers are apart, so that no skin joins them.
_SPREAD = {
    "shoulder_elv": 40, "arm_add": -40, "hip_adduction": -11,
    "mcp2_abduction": 15, "mcp3_abduction": 3, "mcp4_abduction": -9, "mcp5_abduction": -22,
}  # fmt: skip
_GRIP = {f"{joint}{k}_flexion": 45 for joint in ("mcp", "pm", "md") for k in range(2, 6)}
# Everyday poses, in which the skin is let out until it covers the muscles.
_FITTINGS = [
    {"shoulder_elv": 10, "elbow_flexion": 10, "elbow_flex": 10},
    {"hip_flexion": 90, "knee_angle": 90, "ankle_angle": 20, "elv_angle": 80, "shoulder_elv": 85},
    {"hip_flexion": 40, "knee_angle": 45, "elbow_flexion": 100, "elbow_flex": 100, **_GRIP},
    {"hip_flexion": -12, "ankle_angle": -20, "shoulder_elv": 90, "arm_add": -80},
]


def _pose(parts: Parts, degrees: dict[str, int]) -> Floats:
    q = neutral_pose(parts)
    for c, each in enumerate(parts.spec.coordinates):
        name = re.sub("^[rl]_|_[rl]$", "", each.name)
        if name in degrees and not each.locked:
            backwards = name == "knee_angle" and -each.lower > each.upper
            q[c] = math.radians(-degrees[name] if backwards else degrees[name])
    return q


def spread_pose(parts: Parts) -> Floats:
    return _pose(parts, _SPREAD)


def fitting_poses(parts: Parts) -> list[Floats]:
    """The first is standing at ease."""
    return [_pose(parts, each) for each in _FITTINGS]


def holding(parts: Parts, q: Floats) -> Solver:
    solver = parts.skeleton_solver()
    solver.hold(q)
    return solver


def on_links(frames: Floats, links: np.ndarray, points: np.ndarray) -> Floats:
    """Points given in their links' frames, in the world."""
    placed: Floats = frames[links, 0] + np.einsum("nk,nkj->nj", points, frames[links, 1:])
    return placed
