"""Smooth movements made from poses: minimum jerk between them, and reaching to a point."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from myostage.activities.sequence.movement import Body
from myostage.analysis.anatomy import Figure
from myostage.analysis.motion import Motion
from myostage.formats.msm import LONGEST, RATE
from myostage.model.model import parts_of
from myostage.model.spec import Station
from myostage.signals.series import Series
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError
from myostage.support.files import open_text

Pose = Mapping[str, float]  # radians and metres, by any name that `DofNames` takes

_ARM = ("Sh_FE", "Sh_ABAD", "Sh_IER", "Elbow_FE")
_WAYPOINTS = 24
_STILL = math.radians(3)  # a recorded joint that moves less is taken to be at rest
_CLOSE, _CLOSE_ENOUGH = 1e-5, 1e-4  # m
_ELBOW = np.radians([0.0, 130.0])
# How readily each of the arm's angles takes part. People reach with little abduction or twist.
_EASE = np.array([1.0, 0.5, 0.5, 1.5])


class _SavedPose(msgspec.Struct):
    format: str
    format_version: int
    coordinates: dict[str, float]


def read_pose(path: Path, body: Body) -> dict[str, float]:
    """A pose that the page saved."""
    with open_text(path, "a pose saved from the Joints panel") as file:
        try:
            saved = msgspec.json.decode(file.read(), type=_SavedPose)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise MyostageError(f"{path} is not a pose that myostage saved ({error}).") from None
    if saved.format != "myostage pose":
        raise MyostageError(f"{path} is not a pose that myostage saved.")
    if saved.format_version != 1:
        raise MyostageError(f"{path} is from a later myostage. Update this one.")
    for name in saved.coordinates:
        if not body.dofs.knows(name):
            raise body.dofs.unknown(name, str(path))
    return {name: value for name, value in saved.coordinates.items() if body.dofs.coordinates(name)}


def minimum_jerk(share: Floats) -> Floats:
    """How far along a move is, at each share of its time."""
    s = np.clip(share, 0, 1)
    done: Floats = s**3 * (10 - 15 * s + 6 * s * s)
    return done


def clock(seconds: float) -> Floats:
    if not 1 / RATE <= seconds <= LONGEST:
        raise MyostageError(f"A move of {seconds:g} s: give {1 / RATE:g} to {LONGEST:g} seconds.")
    return np.linspace(0, seconds, round(seconds * RATE) + 1)


def _table(body: Body, poses: Sequence[Pose]) -> Series:
    """A row for each pose. A joint that one leaves out stays where it was."""
    names = list(dict.fromkeys(name for pose in poses for name in pose))
    rows = list(body.dofs.read(body.parts.values(None)[None], names))
    for pose in poses:
        rows.append(np.array([pose.get(n, x) for n, x in zip(names, rows[-1], strict=True)]))
    if not np.isfinite(rows).all():
        raise MyostageError("A pose must give finite numbers, for joints that the model has.")
    return Series(np.arange(float(len(poses))), names, np.array(rows[1:]))


def between(body: Body, poses: Sequence[Pose], seconds: float, trim: bool = True) -> Series:
    """Through the poses, `seconds` for each move. With `trim`, it names only joints that move."""
    if len(poses) < 2:
        raise MyostageError("A movement needs two poses or more.")
    keys, time = _table(body, poses), clock(seconds * (len(poses) - 1))
    leg = np.minimum(time // seconds, len(poses) - 2).astype(int)
    done = minimum_jerk(time / seconds - leg)
    values = keys.values[leg] + done[:, None] * np.diff(keys.values, axis=0)[leg]
    for side in ("right", "left"):
        three = body.dofs.coordinates(f"Sh_FE_{side[0]}")
        if len(body.polar_names(keys, side)) == 3 and set(three) <= set(keys.names):
            columns = [keys.names.index(name) for name in three]
            values[:, columns] = _shortest_turn(body, keys, side, leg, done)
    series = Series(time, keys.names, values)
    return moving(body, series) if trim else series


def _shortest_turn(body: Body, keys: Series, side: str, leg: np.ndarray, done: Floats) -> Floats:
    """Blending a shoulder's plane and elevation would swing a hanging arm out in a spiral."""
    names = [f"{name}_{side[0]}" for name in ("shoulder_rz", "shoulder_rx", "shoulder_ry")]
    q = body.angles(keys)
    turns = Rotation.from_euler("ZXY", body.dofs.read(q, names))
    steps = (turns[:-1].inv() * turns[1:]).as_rotvec()
    path = turns[leg] * Rotation.from_rotvec(done[:, None] * steps[leg])
    angles = path.as_euler("ZXY", suppress_warnings=True)
    q = body.dofs.apply(q[leg], dict(zip(names, angles.T, strict=True)))
    return body.dofs.read(q, body.dofs.coordinates(names[0]))


def moving(body: Body, series: Series, least: float = 1e-4) -> Series:
    """Only the columns that change by more than `least`. A shoulder's three stay together."""
    names = {name for name in series if np.ptp(series[name]) > least}
    for side in ("right", "left"):
        if names & set(polar := body.polar_names(series, side)):
            names |= set(polar)
    if not names:
        raise MyostageError("Nothing moves. Give poses that differ, or a stretch with movement.")
    kept = [name for name in series if name in names]
    return Series(series.time, kept, np.column_stack([series[name] for name in kept]))


def in_setting(body: Body, series: Series, pose: Pose) -> Series:
    """Also naming the joints that the pose holds away from their defaults, to be played alone."""
    moved = {c for name in series for c in body.dofs.coordinates(name)}
    keys = _table(body, [{}, pose]) if pose else series
    held = [n for n in pose if not moved & set(body.dofs.coordinates(n)) and np.ptp(keys[n]) > 1e-4]
    values = np.tile([pose[name] for name in held], (len(series.time), 1))
    return Series(series.time, series.names + held, np.hstack([series.values, values]))


def stretch_of(body: Body, motion: Motion, start: float | None, end: float | None) -> Series:
    """Part of a recording, naming the joints that move. Where the body stands is left out."""
    time, parts = motion.time, parts_of(motion.model)
    start, end = time[0] if start is None else start, time[-1] if end is None else end
    rows = (time >= start - 1e-9) & (time <= end + 1e-9)
    if rows.sum() < 2:
        raise MyostageError(
            f"{motion.name} runs from {time[0]:g} to {time[-1]:g} s, so there is no movement from "
            f"{start:g} to {end:g} s."
        )
    root = parts.tree.coordinates["root"]
    columns = [
        c for c in parts.independent if not root[c] and body.dofs.coordinates(parts.names[c])
    ]
    values, time = motion.angles[rows][:, columns], time[rows]
    for row in np.flatnonzero(np.isnan(values).any(axis=1)):
        raise MyostageError(f"{motion.name} has a gap at {time[row]:g} s. Choose a whole stretch.")
    return moving(body, Series(time - time[0], [parts.names[c] for c in columns], values), _STILL)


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
    # A straight elbow cannot tell which way to bend.
    bent = np.hstack([start[:, :3], np.maximum(start[:, 3:], 0.3)])
    guess: Floats | None = bent
    for waypoint in line[3::4]:
        guess = None if guess is None else arm.follow(waypoint[None], guess)
    series = None if guess is None else straight(arm, guess[0], seconds)
    if series is None:
        here, there = (", ".join(f"{x:.2f}" for x in each) for each in (first, point))
        raise MyostageError(
            f"The {side} hand cannot go straight from ({here}) to ({there}): that is beyond the "
            "arm's length or its joints' ranges. Give a nearer point, in metres forward, up and "
            "right."
        )
    return series


def straight(arm: Arm, end: Floats, seconds: float) -> Series | None:
    """From the arm's pose to the angles `end`, with the hand on a line. None if it cannot be."""
    time = clock(seconds)
    done = minimum_jerk(time / seconds)[:, None]
    first, last = arm.hand(np.array([arm.start, end]))
    # Waypoints evenly spaced in time, since a straight elbow bends fastest at first.
    some = np.linspace(0, 1, _WAYPOINTS)
    along = minimum_jerk(some)[:, None]
    rough = arm.follow(first + along * (last - first), arm.start + along * (end - arm.start))
    if rough is None:
        return None
    angles = arm.follow(first + done * (last - first), CubicSpline(some, rough)(time / seconds))
    leaps = np.abs(np.diff(rough, axis=0)).max() > math.radians(30)
    return None if angles is None or leaps else Series(time, arm.names, angles)
