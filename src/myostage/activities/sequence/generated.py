"""Makes the catalogue's movements."""

import math

import numpy as np

from myostage.activities.sequence.catalogue import Degrees, Recipe
from myostage.activities.sequence.movement import Body, Movement
from myostage.activities.sequence.reaching import Arm, straight
from myostage.activities.sequence.synthesis import clock, minimum_jerk
from myostage.analysis.anatomy import body_frames
from myostage.signals.series import Series
from myostage.support.arrays import Floats

_LEAN = math.radians(38)  # of the pelvis, as the body leaves the seat
_SEAT_OFF = 0.42  # of the time to rise


def radians(pose: Degrees) -> dict[str, float]:
    return {name: math.radians(value) for name, value in pose.items()}


def generate(recipe: Recipe, built_in: Body) -> Movement:
    names = list({**recipe.end, **recipe.start})
    start, end = (
        np.radians([pose.get(n, 0) for n in names]) for pose in (recipe.start, recipe.end)
    )
    time = clock(recipe.seconds)
    if recipe.path == "rise":
        rising = _rise(built_in, radians(recipe.start or recipe.end), recipe.seconds)
        return Movement(rising if recipe.start else Series(time, rising.names, rising.values[::-1]))
    if recipe.path == "straight":
        line = straight(Arm(built_in, "right", radians(recipe.start)), end, recipe.seconds)
        assert line is not None
        return Movement(Series(time, names, line.values))
    values = start + minimum_jerk(time / recipe.seconds)[:, None] * (end - start)
    return Movement(Series(time, names, values), recipe.path == "from anywhere")


def _rise(body: Body, seated: dict[str, float], seconds: float) -> Series:
    """Lean forward on the seat until the weight is over the feet, and then straighten up."""
    time = clock(seconds)
    share = time / seconds
    sitting = 1 - minimum_jerk((share - _SEAT_OFF + 0.12) / (1.12 - _SEAT_OFF))
    lean = _LEAN * (
        minimum_jerk(share / _SEAT_OFF) - minimum_jerk((share - _SEAT_OFF) / (1 - _SEAT_OFF))
    )
    shank = seated["ankle_flex"] * sitting + 0.25 * lean * (1 - sitting)
    thigh = seated["hip_flex"] * sitting
    legs = {"hip_flex": thigh + lean, "knee_flex": thigh + shank, "ankle_flex": shank}
    columns = {f"{name}_{side}": values for name, values in legs.items() for side in "rl"}
    columns |= {"rotation_z": -lean, "LegTorso-Rz": -0.35 * lean}
    standing = body.parts.values(None)[None]

    def foot(turns: Floats) -> Floats:
        """How far the heel and toes (frames, 2, 3) are from where they stand."""
        for name, turn in zip(("hip_add", "hip_rot"), turns.T, strict=True):
            columns.update({f"{name}_{side}": turn for side in "rl"})
        q = np.vstack([standing, body.dofs.apply(np.repeat(standing, len(time), axis=0), columns)])
        found = body_frames(body.parts, q, ["calcn_r", "toes_r"])[0]
        away: Floats = found[1:] - found[0]
        return away

    # A knee twists as it bends, and the hip makes up for it so that the foot does not slide.
    slid = foot(np.zeros((len(time), 2)))[:, :, 2]
    slopes = [foot(np.tile(1e-4 * e, (len(time), 1)))[:, :, 2] - slid for e in np.eye(2)]
    heel = foot(-1e-4 * np.linalg.solve(np.stack(slopes, axis=2), slid[..., None])[..., 0])[:, 0]
    for k, name in enumerate(("translation_x", "translation_y")):
        columns[name] = body.dofs.read(standing, [name])[0] - heel[:, k]
    return Series(time, list(columns), np.column_stack(list(columns.values())))
