"""The shape of a healthy adult's walk, in round figures after Winter (1991) and Perry (1992).

A phase is a share of the stride, from the right heel's strike. Tables go by per cent of it.
"""

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from myostage.support.arrays import Floats

# The walk that the tables describe.
SPEED, STRIDE = 1.2, 1.3  # m/s and m

# Degrees, in the built-in body's terms. Its toes turn upwards with a negative angle.
_LEG: dict[str, dict[int, float]] = {
    "hip_flexion": {0: 26, 10: 23, 20: 14, 30: 4, 42: -7, 53: -13, 60: -8, 70: 10, 80: 24, 88: 28},
    "hip_adduction": {0: -1, 15: 5, 30: 3, 45: 2, 65: -6, 82: -3},
    "hip_rotation": {0: -7, 15: -6, 45: 2, 70: -2},
    "knee_angle": {0: 4, 6: 11, 14: 18, 28: 11, 40: 5, 50: 13, 60: 38, 72: 62, 85: 38, 96: 5},
    "ankle_angle": {0: 1, 6: -4, 18: 3, 30: 7, 45: 12, 55: 0, 63: -15, 72: -8, 85: 2},
    "subtalar_angle": {0: 2, 20: -2, 55: 3, 80: 0},
    "mtp_angle": {0: -8, 12: 0, 24: 0, 36: -2, 46: -12, 56: -29, 64: -18, 74: -5, 88: -5},
}
LEG = list(_LEG)
# These shrink and grow with the stride, about these angles. The rest hardly change.
_SWINGS_ABOUT = {"hip_flexion": 8.0}
# One foot's upward force in body weights, and its centre of pressure from heel (0) to toe tip (1).
_FORCE = {
    0: 0.0,
    4: 0.5,
    9: 0.95,
    14: 1.1,
    30: 0.78,
    46: 1.1,
    52: 0.88,
    57: 0.35,
    62: 0.0,
    100: 0.0,
}
_PRESSURE = {0: 0.03, 10: 0.15, 20: 0.3, 30: 0.47, 40: 0.64, 50: 0.73, 62: 0.92, 100: 0.92}
# The trunk turns this many times as far as its coordinates, which are those of its lowest joint.
_SPINE_BENDS, _SPINE_TWISTS = 1.9, 1.1
_ARM_OUT = 9.0  # degrees, which keeps the hand clear of the thigh


def _periodic(table: dict[int, float], phase: Floats) -> Floats:
    spline = CubicSpline([*table, 100], [*table.values(), table[0]], bc_type="periodic")
    return np.asarray(spline(100 * phase))


def leg_angles(phase: Floats, stride: float) -> Floats:
    """(phases, LEG) in radians, for the right leg."""
    degrees = {name: _periodic(table, phase) for name, table in _LEG.items()}
    for name, middle in _SWINGS_ABOUT.items():
        degrees[name] = middle + (degrees[name] - middle) * stride / STRIDE
    radians: Floats = np.radians(np.column_stack(list(degrees.values())))
    return radians


def foot_load(phase: Floats) -> tuple[Floats, Floats]:
    """The right foot's upward force, and how far along the foot it acts."""
    force, along = (
        PchipInterpolator(list(table), list(table.values()))(100 * (phase % 1))
        for table in (_FORCE, _PRESSURE)
    )
    return force, along


def upper_body(phase: Floats, stride: float) -> dict[str, Floats]:
    """Radians. The trunk and head undo the pelvis's turns, and each arm swings against its leg."""
    size, turn = stride / STRIDE, 2 * np.pi * phase
    listing = -size * (3 * np.sin(turn + 0.45) + 0.3 * np.sin(3 * turn - 1.0))
    rotation = 4.5 * size * np.cos(turn - 0.2)
    chest = -2.5 * size * np.cos(turn - 0.2)
    degrees = {
        "pelvis_tilt": -3 + 0.6 * np.cos(2 * turn - 1.5),
        "pelvis_list": listing,
        "pelvis_rotation": rotation,
        "flex_extension": 1 - 0.3 * np.cos(2 * turn - 1.5),
        "lat_bending": -1.15 * listing / _SPINE_BENDS,
        "axial_rotation": (chest - rotation) / _SPINE_TWISTS,
        "neck_flexion": np.full(len(phase), 3.0),
        "neck_rotation": -chest,
    }
    for side, swing in (("r", turn), ("l", turn + np.pi)):
        forward = -7 - 15 * size * np.cos(swing - 0.1)
        degrees |= {
            f"elv_angle_{side}": np.degrees(np.arctan2(forward, _ARM_OUT)),
            f"shoulder_elv_{side}": np.hypot(forward, _ARM_OUT),
            f"elbow_flexion_{side}": 27 - 11 * size * np.cos(swing - 0.4),
            f"pro_sup_{side}": np.full(len(phase), 10.0),
        }
        for finger in range(2, 6):
            for joint in ("mcp", "pm", "md"):
                degrees[f"{joint}{finger}_flexion_{side}"] = np.full(len(phase), 20.0)
    return {name: np.radians(values) for name, values in degrees.items()}
