"""Puts D-Flow's bone rotations and muscle activity on a model, on one clock."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from myostage.analysis.anatomy import Figure, body_frames
from myostage.analysis.hbm_muscles import lines_by_muscle
from myostage.analysis.motion import Motion
from myostage.analysis.retarget import Retargeter, completed, figure_of
from myostage.formats.dflow import Recording, read_dflow
from myostage.formats.hbm import ACTION_LINES, BONE_PARENTS, BONES
from myostage.model.model import Model, parts_of
from myostage.signals.series import Series
from myostage.signals.timing import interpolate
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed

# The rows are our forward, up and right in D-Flow's right, up and backward.
_WORLD = np.array([[0.0, 0.0, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
_LIMBS = {"thigh": "femur", "shank": "tibia", "foot": "foot"}
_LIMBS |= {"arm": "humerus", "forearm": "radius", "hand": "hand"}
_SEGMENTS = {"pelvis": "pelvis", "trunk": "hbm_spine_null", "head": "head"} | {
    f"{segment}_{side}": side + bone for segment, bone in _LIMBS.items() for side in "rl"
}
_LONGEST_GAP = 0.25  # s; no more than this, or three samples, is interpolated across
_MOST_FILLED = 100  # frames for each one recorded


def dflow_motion(paths: Sequence[Path], model: Model) -> Motion:
    """From a motion file, an activity file or both. Time counts from the first stamp played."""
    recordings = [read_dflow(path) for path in paths]
    moving = next((each for each in recordings if each.bones), None)
    active = min(recordings, key=lambda each: (each.lines is None, bool(each.bones)))
    lead, parts = moving or active, parts_of(model)
    stamps, notes = _even(lead), [note for each in recordings for note in each.notes]
    if moving is None:
        q = np.tile(parts.values(None), (len(stamps), 1))
        notes.append(f"{lead.path.name} holds no motion, so the body stands still.")
    else:
        q = _at(moving, _angles(figure_of(model, str(moving.path)), moving, notes), stamps)
    motion = Motion(lead.path.name, model, stamps - stamps[0], completed(parts, q), notes=notes)
    if active.lines is not None:
        _add_activity(motion, active, lead, _at(active, active.lines, stamps))
    return motion


def pose_of_bones(
    figure: Figure,
    bones: Mapping[str, Floats],
    root: Floats | None,
    stream: Retargeter | None = None,
) -> Floats:
    """Coordinates from bones' rotations (frames, 3) in radians, and the root's position.

    Each bone turns on its parent about X, then the new Y, then the new Z, from standing.
    """
    count = len(next(iter(bones.values())))
    world: dict[str | None, Floats] = {None: np.tile(np.eye(3), (count, 1, 1))}
    for bone, parent in BONE_PARENTS.items():
        turn = Rotation.from_euler("XYZ", bones[bone]).as_matrix() if bone in bones else np.eye(3)
        world[bone] = world[parent] @ turn
    retarget = stream or Retargeter(figure)
    q = retarget({s: _WORLD @ world[bone] @ _WORLD.T for s, bone in _SEGMENTS.items()})
    if root is not None:
        figure.move(q, root @ _WORLD.T - figure.middle(q, "thigh"))
    return q


def bones_of_pose(figure: Figure, q: Floats) -> dict[str, Floats]:
    """What `pose_of_bones` takes: each bone's rotations (frames, 3), and "root"."""
    segments = [s for s in _SEGMENTS if s in figure.bodies]
    axes = body_frames(figure.parts, q, [figure.bodies[s] for s in segments])[1]
    world: dict[str | None, Floats] = {
        _SEGMENTS[s]: _WORLD.T @ axes[:, k] @ figure.axes[s].T @ _WORLD
        for k, s in enumerate(segments)
    }
    world[None] = np.tile(np.eye(3), (len(q), 1, 1))
    bones = {"root": figure.middle(q, "thigh") @ _WORLD}
    for bone, parent in BONE_PARENTS.items():
        turn = world[parent].swapaxes(1, 2) @ world.setdefault(bone, world[parent])
        bones[bone] = Rotation.from_matrix(turn).as_euler("XYZ", suppress_warnings=True)
    return bones


def _angles(figure: Figure, recording: Recording, notes: list[str]) -> Floats:
    name, bones, root = recording.path.name, recording.bones, recording.root
    rotations = np.hstack(list(bones.values()))
    whole = ~np.isnan(rotations if root is None else np.hstack([rotations, root])).any(axis=1)
    if not whole.any():
        raise MyostageError(f"{recording.path}: every row lacks some of the bones' values.")
    degrees = np.abs(rotations[whole]).max() > 2 * math.pi + 0.01
    factor = math.pi / 180 if degrees else 1.0
    q = np.full((len(rotations), len(figure.parts.names)), np.nan)
    turned = {bone: factor * values[whole] for bone, values in bones.items()}
    q[whole] = pose_of_bones(figure, turned, None if root is None else root[whole])
    figure.stand_on_floor(q)
    notes.append(
        f"The rotations in {name} are taken to be in {'degrees' if degrees else 'radians'}, about "
        "X, Y and Z in turn, relative to the parent bone, and zero when standing."
    )
    if absent := [bone for bone in BONES if bone not in bones]:
        notes.append(f"Not in {name}, so held still: the bones {listed(absent)}.")
    if not whole.all():
        notes.append(f"{name} has {np.sum(~whole)} rows with blanks, which count as missing.")
    return q


def _even(recording: Recording) -> Floats:
    time = recording.time
    if len(time) < 2:
        return time
    gaps = np.diff(time)
    period = gaps[gaps < 1.5 * np.percentile(gaps, 75)].mean()
    count = round((time[-1] - time[0]) / period) + 1
    if count > _MOST_FILLED * len(time):
        k = int(np.argmax(gaps))
        raise MyostageError(
            f"{recording.path}: the time stamps jump from {time[k]:.3f} to {time[k + 1]:.3f}. "
            "Split the recordings."
        )
    return np.linspace(time[0], time[-1], count)


def _at(recording: Recording, values: Floats, stamps: Floats) -> Floats:
    """Values at other instants. NaN outside the recording, and where it paused."""
    time = recording.time
    gaps = np.diff(time)
    usual = float(np.median(gaps)) if len(gaps) else _LONGEST_GAP
    found = interpolate(time, values, stamps, usual)
    for k in np.flatnonzero(gaps > max(_LONGEST_GAP, 3 * usual)):
        found[(stamps > time[k] + usual / 2) & (stamps < time[k + 1] - usual / 2)] = np.nan
    return found


def _add_activity(motion: Motion, active: Recording, lead: Recording, values: Floats) -> None:
    assert active.lines is not None
    name, seen = active.path.name, ~np.isnan(values).all(axis=0)
    if not seen.any():
        raise MyostageError(
            f"{active.path} has no activity from {lead.time[0]:.2f} to {lead.time[-1]:.2f} s, when "
            f"{lead.path.name} was recorded: its time stamps run from {active.time[0]:.2f} to "
            f"{active.time[-1]:.2f} s. Give two files of the same recording."
        )
    recorded = {ACTION_LINES[k] for k in np.flatnonzero(seen)}
    motion.lines = {
        muscle: kept
        for muscle, lines in lines_by_muscle(motion.model.muscle_names).items()
        if (kept := [line for line in lines if line in recorded])
    }
    peaks = np.fmax.reduce(values, axis=0, initial=0)
    if peaks.max() > 5:
        motion.forces = Series(motion.time, ACTION_LINES, values)
        values = values / np.maximum(peaks, 1)
        motion.notes.append(
            f"{name} is taken to be in newtons. The activation shown is each line's force as a "
            "share of its own peak."
        )
    motion.activations = Series(motion.time, ACTION_LINES, values)
    drawn = {line for lines in motion.lines.values() for line in lines}
    if spare := [line for line in ACTION_LINES if line in recorded - drawn]:
        motion.notes.append(f"In the table only, as the model has no such muscle: {listed(spare)}.")
    if len(recorded) < len(ACTION_LINES):
        motion.notes.append(f"{name} has {len(recorded)} of the {len(ACTION_LINES)} action lines.")
