"""Where a skin is dressed in a top, shorts and shoes, and where it has hair and a face."""

import numpy as np

from myostage.analysis.layers import template
from myostage.analysis.layers.fillers import Seat
from myostage.support.arrays import Floats, Ints

# Heights on the template, in mm.
_HEM, _SLEEVE, _SHORTS, _SHOE = 945, 1275, 585, 82
# The hairline's height, by degrees round the head from the front.
_HAIRLINE = (0, 30, 50, 66, 78, 86, 104, 122, 150, 180), (
    1668, 1667, 1657, 1628, 1600, 1620, 1617, 1572, 1550, 1546)  # fmt: skip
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
            # The neckline is where a tilted plane cuts the neck, rising over the shoulders.
            collar = 1462 - 0.36 * (x + 120) + np.minimum(z * z / 450, 35) - y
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
        line = np.interp(np.degrees(np.arctan2(np.abs(z), x + 106)), *_HAIRLINE)
        hair[~arm] = (y - line)[~arm]
    return np.clip(colours.T, _NONE, -_NONE), face
