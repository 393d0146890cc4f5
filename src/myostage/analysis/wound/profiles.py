"""The classic teaching profiles: how wide a wound's cavities are at each depth.

The permanent cavity is the tissue destroyed. The temporary one is pushed aside and springs back.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from myostage.support.arrays import Floats
from myostage.support.errors import unknown_name

ILLUSTRATIVE = "illustrative"
_CALIBRE = "the projectile's diameter"
_NECK = "surgical teaching texts: a narrow channel of 12 cm (9 to 16)"
_GELATIN = "10% gelatin's calibration: 8.5 cm, give or take 1"

# The ball with which gelatin is calibrated, and that gelatin.
BALL_DIAMETER, BALL_SPEED = 0.0045, 180.0  # m and m/s
STEEL, TISSUE = 7850.0, 1030.0  # kg/m3
DRAG = 0.4  # illustrative: about a sphere's, well below the speed of sound
STRENGTH = 1.95e6  # Pa; chosen so that the ball stops at 8.5 cm


class Figure(NamedTuple):
    cm: float
    source: str = ILLUSTRATIVE


@dataclass(frozen=True)
class Profile:
    title: str
    # A depth, and the diameters there of the permanent and the temporary cavity.
    rows: tuple[tuple[Figure, Figure, Figure], ...]

    @property
    def metres(self) -> Floats:
        """(3, rows): the depths, and the two cavities' radii. They are linear between rows."""
        table: Floats = np.array([[each.cm for each in row] for row in self.rows], float).T
        table *= [[0.01], [0.005], [0.005]]
        return table


def ball_speed(depth: Floats) -> Floats:
    """From m v dv/dx = -A (TISSUE DRAG v^2 / 2 + STRENGTH). It is zero once the ball is at rest."""
    slow, length = _ball_scales()
    speed: Floats = np.sqrt(np.maximum((BALL_SPEED**2 + slow) * np.exp(-depth / length) - slow, 0))
    return speed


def ball_depth() -> float:
    slow, length = _ball_scales()
    return length * math.log1p(BALL_SPEED**2 / slow)


def _ball_scales() -> tuple[float, float]:
    """The squared speed at which drag equals strength, and the depth in which drag falls by e."""
    return 2 * STRENGTH / (TISSUE * DRAG), 2 / 3 * BALL_DIAMETER * STEEL / (TISSUE * DRAG)


def _ball() -> Profile:
    """The energy lost in each centimetre opens the temporary cavity against the same strength."""
    depths, width = np.linspace(0, ball_depth(), 6), 100 * BALL_DIAMETER
    wider = np.sqrt(1 + ball_speed(depths) ** 2 / _ball_scales()[0])
    sources = [ILLUSTRATIVE] * 5 + [_GELATIN]
    rows = zip(depths.tolist(), sources, wider.tolist(), strict=True)
    return Profile(
        "Steel ball, 4.5 mm at 180 m/s",
        tuple((Figure(100 * x, s), Figure(width, _CALIBRE), Figure(width * k)) for x, s, k in rows),
    )


def _drawn(title: str, *rows: tuple[float | Figure, ...]) -> Profile:
    """A bare number is illustrative: it gives the textbook drawing's shape, and no measurement."""
    marked = [[x if isinstance(x, Figure) else Figure(x) for x in row] for row in rows]
    return Profile(title, tuple((a, b, c) for a, b, c in marked))


_9, _556, _762 = (Figure(cm, _CALIBRE) for cm in (0.9, 0.556, 0.762))
USUAL = "handgun"
PROFILES = {
    "ball": _ball(),
    "handgun": _drawn(
        "Handgun, 9 mm jacketed", (0, _9, 2), (15, _9, 3), (28, 1.4, 6), (42, 1, 3), (60, _9, 1)
    ),
    "rifle-5.56": _drawn(
        "Rifle, 5.56 mm jacketed",
        (0, _556, 1.5),
        (Figure(12, _NECK), _556, 3),
        (16, 3.5, 11),
        (21, 5, 14),
        (28, 1.5, 7),
        (36, 0.6, 1),
    ),
    "rifle-7.62": _drawn(
        "Rifle, 7.62 mm jacketed",
        (0, _762, 2),
        (16, _762, 4),
        (23, 2, 14),
        (30, 2.8, 19),
        (42, 1.2, 8),
        (62, _762, 2),
    ),
    "soft-point": _drawn(
        "Rifle, 7.62 mm soft point",
        (0, _762, 3),
        (3, 2, 11),
        (7, 5, 19),
        (13, 6, 21),
        (24, 2, 10),
        (42, 1.6, 2),
    ),
}


def find_profile(name: str) -> Profile:
    if not isinstance(name, str) or name not in PROFILES:
        raise unknown_name("wound profile", name, PROFILES)
    return PROFILES[name]
