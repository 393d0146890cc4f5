"""Reaching to a point, with a straight hand path and a bell-shaped speed."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from myostage.activities.sequence.movement import Body
from myostage.activities.sequence.synthesis import Pose, clock, minimum_jerk
from myostage.analysis.anatomy import Figure
from myostage.model.spec import Station
from myostage.signals.series import Series
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

_ARM = ("Sh_FE", "Sh_ABAD", "Sh_IER", "Elbow_FE")
_WAYPOINTS = 24
_BENT = 0.3  # rad; a search starts from this, as a straight elbow cannot tell which way to bend
_CLOSE, _CLOSE_ENOUGH, _ON_LINE = 1e-5, 1e-4, 2e-3  # m
_ELBOW = np.radians([0.0, 130.0])
# How readily each of the arm's angles takes part. People reach with little abduction or twist.
_EASE = np.array([1.0, 0.5, 0.5, 1.5])


class Arm:
    """One arm of a body that is otherwise held in a pose. Its hand is the middle knuckle."""

    def __init__(self, body: Body, side: str, pose: Pose) -> None:
        if side not in ("right", "left"):
            raise MyostageError(f"The side is {side!r}. Give right or left.")
        self._body, s = body, side[0]
        self.names = [f"{name}_{s}" for name in _ARM]
        segments = Figure(body.parts).bodies
        hand = f"3proxph_{s}" if f"3proxph_{s}" in body.parts.skeleton.seats else None
        hand = hand or segments.get(f"hand_{s}")
        if hand is None or not all(map(body.dofs.coordinates, self.names)):
            raise MyostageError(
                f"{body.model.name} has no {side} arm with a hand, an elbow and a shoulder that "
                "turns three ways, so it cannot reach."
            )
        self._q = body.dofs.apply(body.parts.values(None)[None], pose)
        self.start = body.dofs.read(self._q, self.names)[0]
        self._solver = body.parts.skeleton_solver()
        self._hand = body.parts.skeleton.stations([Station(hand, np.zeros(3))])

    def hand(self, angles: Floats) -> Floats:
        """Where it is (frames, 3), for angles (frames, 4)."""
        q = np.repeat(self._q, len(angles), axis=0)
        q = self._body.dofs.apply(q, dict(zip(self.names, angles.T, strict=True)))
        return self._solver.locate(q, self._hand)[:, 0]

    def follow(self, points: Floats, guess: Floats) -> Floats | None:
        """The angles nearest to `guess` that put the hand on each point, if there are any."""
        angles, nudges = guess.copy(), np.vstack([np.zeros(4), 1e-5 * np.eye(4)])
        best, least = angles.copy(), np.full(len(points), np.inf)
        for _ in range(40):
            angles[:, 3] = np.clip(angles[:, 3], _ELBOW[0], _ELBOW[1] - 0.01)
            found = self.hand((angles[:, None] + nudges).reshape(-1, 4)).reshape(-1, 5, 3)
            error = points - found[:, 0]
            off = np.linalg.norm(error, axis=1)
            best[off < least], least = angles[off < least], np.minimum(off, least)
            if least.max() < _CLOSE:
                break
            slopes = (found[:, 1:] - found[:, :1]).swapaxes(1, 2) / 1e-5 * _EASE
            step = _EASE * (np.linalg.pinv(slopes, 1e-3) @ error[..., None])[..., 0]
            angles += step / np.maximum(np.abs(step).max(axis=1, keepdims=True) / 0.3, 1)
        # At full stretch the steps may not settle.
        return best if least.max() < _CLOSE_ENOUGH else None


def reach(body: Body, pose: Pose, target: Sequence[float], side: str, seconds: float) -> Series:
    """The hand goes straight to a point in the world, at a minimum-jerk speed."""
    arm, point = Arm(body, side, pose), np.array(target, float)
    if point.shape != (3,) or not np.isfinite(point).all():
        raise MyostageError("Give the point as three numbers: metres forward, up and right.")
    start = arm.start[None].copy()
    first = arm.hand(start)[0]
    line = np.linspace(first, point, _WAYPOINTS)
    bent = np.hstack([start[:, :3], np.maximum(start[:, 3:], _BENT)])
    guess: Floats | None = bent
    for waypoint in line[3::4]:
        guess = None if guess is None else arm.follow(waypoint[None], guess)
    series = None if guess is None else straight(arm, guess[0], seconds)
    if series is None:
        here, there = (", ".join(f"{x:.2f}" for x in each) for each in (first, point))
        raise MyostageError(
            f"The {side} hand cannot go straight from ({here}) to ({there}): that is beyond the "
            "arm's length or its joints' ranges, or the line passes too near the shoulder. Give "
            "another point, in metres forward, up and right, or start from another pose."
        )
    return series


def straight(arm: Arm, end: Floats, seconds: float) -> Series | None:
    """From the arm's pose to the angles `end`, with the hand on a line. None if it cannot be."""
    time = clock(seconds)
    done = minimum_jerk(time / seconds)[:, None]
    first, last = arm.hand(np.array([arm.start, end]))
    # Waypoints evenly spaced in time, since a straight elbow bends fastest at first.
    some = np.linspace(0, 1, _WAYPOINTS)
    # A hanging arm's plane shifts the shoulder by a millimetre, which drowns the first small steps.
    some = some[
        (some == 0) | (some > 0.3) | (minimum_jerk(some) * np.linalg.norm(last - first) > 0.004)
    ]
    along = minimum_jerk(some)[:, None]
    guess = arm.start + along * (end - arm.start)
    guess[1:-1, 3] = np.maximum(guess[1:-1, 3], _BENT)
    rough = arm.follow(first + along * (last - first), guess)
    if rough is None:
        return None
    angles = CubicSpline(some, rough, bc_type="clamped")(time / seconds)
    angles[:, 3] = np.clip(angles[:, 3], *_ELBOW)
    astray = np.linalg.norm(arm.hand(angles) - first - done * (last - first), axis=1).max()
    return None if astray > _ON_LINE else Series(time, arm.names, angles)
