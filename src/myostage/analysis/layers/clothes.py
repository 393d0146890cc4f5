"""Where a skin is dressed in a top, shorts and shoes, and where it has hair and a face."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from myostage.analysis.layers import template
from myostage.analysis.layers.fillers import Seat
from myostage.support.arrays import Floats, Ints

# Heights on the template, in mm.
_HEM, _SLEEVE, _SHORTS, _SHOE = 945, 1275, 600, 82
# The hairline's height, by degrees round the head from the front.
_HAIRLINE = (0, 30, 50, 66, 78, 86, 104, 122, 150, 180), (
    1664, 1662, 1650, 1626, 1606, 1616, 1612, 1572, 1550, 1546)  # fmt: skip
_LEG = ("thigh", "shank", "ankle", "foot", "toes")
_NONE = -50.0


def paint(
    points: Floats, seats: dict[str, Seat], names: np.ndarray, sides: Ints
) -> tuple[Floats, Floats]:
    """`Skin.paint` and `Skin.face`. Viewers find the edges between vertices, so they are sharp."""
    top, shorts, shoes, hair = colours = np.full((4, len(points)), _NONE)
    face = np.zeros_like(points)
    leg = np.isin(names, _LEG)
    arm = ~leg & ~np.isin(names, [*template.MIDLINE, "scapula", ""])
    if "pelvis" in seats:
        above = seats["pelvis"].in_template(points)[:, 1] - _HEM
        shorts[~arm] = 20 - above[~arm]
        if "trunk" in seats:
            x, y, z = seats["trunk"].in_template(points).T
            # The neckline is where an egg round the neck meets the shoulders.
            egg = np.linalg.norm([(x + 104) / 88, np.minimum(y - 1505, 0) / 85, z / 76], axis=0)
            collar = np.where(names == "head", _NONE, np.minimum(75 * (egg - 1), 1514 - y))
            top[:] = np.where(arm, 50, np.minimum(above, collar))
    for sign, side in ((1, "_r"), (-1, "_l")):
        if (seat := seats.get("arm" + side)) and "trunk" in seats:
            own = arm & (sides == sign)
            top[own] = seat.in_template(points[own])[:, 1] - _SLEEVE
        if seat := seats.get("thigh" + side):
            own = leg & (sides == sign)
            shorts[own] = np.minimum(shorts[own], seat.in_template(points[own])[:, 1] - _SHORTS)
            shoes[own] = _SHOE - seats["ankle" + side].in_template(points[own])[:, 1]
    if "head" in seats:
        face = seats["head"].in_template(points)
        x, y, z = face.T
        line = PchipInterpolator(*_HAIRLINE)(np.degrees(np.arctan2(np.abs(z), x + 106)))
        hair[~arm] = (y - line)[~arm]
    return np.clip(colours.T, _NONE, -_NONE), face
