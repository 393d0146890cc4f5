"""Ground forces estimated from the motion. Whole trials and live frames both come through here."""

import math
from functools import lru_cache

import numpy as np

from myostage.analysis.feet import Feet
from myostage.analysis.soles import Soles
from myostage.kernels import contact, touch
from myostage.kernels.layout import Records
from myostage.kernels.stance import Stance
from myostage.model.model import Parts
from myostage.model.solver import Solver
from myostage.support.arrays import Bools, Floats

CARRIED = 0.5  # share of body weight; a body that needs more is on something
AVERAGING = 0.5  # s; noise in what the feet leave over cancels in this time
# What the feet may leave over: of body weight, and of that times a foot's length.
_LEFT_FORCE, _LEFT_MOMENT = 0.25, 0.3
_PARTS = np.repeat(np.diag([_LEFT_FORCE**-2, _LEFT_MOMENT**-2]), 3, axis=0)
_MOST_NOISE = 0.1  # of body weight
# A seated foot's load fades between these heights, in foot lengths.
_RESTING, _LIFTED = 0.1, 0.25
_UPRIGHT = 0.92  # of its standing height; a centre of mass above that is not on a seat


class Ground:
    """Holds working space, and borrows the `solver`'s, so each thread or stream needs its own."""

    def __init__(self, parts: Parts, feet: Feet, soles: Soles, solver: Solver) -> None:
        self.parts, self.feet, self.soles, self._solver = parts, feet, soles, solver
        self._work = contact.new_sharing(len(feet.bodies))
        self.both = np.ones(len(feet.bodies), bool)
        speed = math.sqrt(soles.length * parts.weight / parts.mass)
        body = parts.weight, soles.length, speed, parts.up, soles.freedom
        self._body = np.array([body], touch.BODY)

    def stance(self, motion: Floats) -> Stance:
        return self._solver.stance(motion, self.soles.stations)

    def carried(self, needed: Floats) -> Bools:
        carried: Bools = needed[:, :3] @ self.parts.up > CARRIED * self.parts.weight
        return carried

    def share(self, stance: Stance, grounds: Records, usable: Bools) -> tuple[Floats, Floats]:
        """The `usable` feet's wrenches (frames, feet, 6), and what they leave over (frames, 6)."""
        out = np.empty((len(grounds), len(usable) + 1, 6))
        contact.share_ground(self._body, grounds, stance, usable, self._work, out)
        return out[:, :-1], out[:, -1]

    def adrift(self, stance: Stance, feet: Floats) -> Bools:
        """The frames in which something carries the body, and no foot is on the floor."""
        adrift: Bools = self.carried(stance.needed) & ~feet.any(axis=(1, 2))
        return adrift

    def rest(self, stance: Stance, grounds: Records) -> Floats:
        """The wrenches (frames, feet, 6) under a seated person's relaxed legs."""
        up, soles = self.parts.up, self.soles
        above = (
            stance.lowest[:, :, 0] - (grounds["level"] + grounds["slack"])[:, None]
        ) / soles.length
        touching = np.clip((_LIFTED - above) / (_LIFTED - _RESTING), 0, 1)
        force = (touching * soles.resting_weights)[:, :, None] * up
        # Under the ankle, which is a quarter of the way from the heel to the ball.
        point = np.einsum("tfpi,p->tfi", stance.points[:, :, :4, 0], [0.375, 0.375, 0.125, 0.125])
        return np.concatenate([force, np.cross(point, force)], axis=2)

    def upright(self, stance: Stance) -> Bools:
        """The frames in which the body is too tall to be sitting."""
        height = stance.centre[:, 0] @ self.parts.up - stance.lowest[:, :, 0].min(axis=1)
        upright: Bools = height > _UPRIGHT * self.soles.standing_height
        return upright


@lru_cache(maxsize=4)
def _feet_of(parts: Parts) -> tuple[Feet, Soles]:
    """Kept, because a short trial takes little longer than finding them."""
    feet = Feet(parts)
    return feet, Soles(parts, feet)


def ground_for(parts: Parts, solver: Solver) -> Ground | None:
    """None unless the model floats, has feet, and has weight."""
    feet, soles = _feet_of(parts)
    return Ground(parts, feet, soles, solver) if soles.usable else None


def as_noise(scatter: float) -> float:
    """The kernel's `noise`, from how far the force that the feet leave over usually scatters."""
    return min(scatter * min(max(scatter / contact.MOVING - 1, 0.0), 1.0), _MOST_NOISE)


def excess(left: Floats, noise: float) -> Floats:
    """What the feet leave over (..., 6), averaged, as a share of what they may."""
    force, moment = ((left * left) @ _PARTS).T
    allowance = max(2 * noise / _MOST_NOISE, 1.0)
    share: Floats = np.sqrt(np.maximum(force, moment / allowance**2))
    return share
