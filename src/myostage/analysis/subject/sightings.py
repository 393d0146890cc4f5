"""Chooses, from a recording, the frames that a subject is fitted to."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from myostage.analysis.anatomy import body_frames
from myostage.analysis.subject.calibration import Sightings
from myostage.analysis.subject.placing import Expected
from myostage.analysis.subject.planar import in_plane
from myostage.analysis.subject.rig import Rig
from myostage.analysis.subject.segments import Segments
from myostage.analysis.swaps import unswap
from myostage.model.model import Parts
from myostage.signals.filling import fill_gaps
from myostage.signals.markers import ever_seen
from myostage.signals.trial import Trial
from myostage.support.arrays import Bools, Floats, Ints
from myostage.support.errors import MyostageError

_LONGEST = 30.0  # s of a long recording that are used
_LONGEST_GAP = 0.5  # s
_STILL = 0.02  # m; how far most markers of a standing subject stay from their middle
_FITTED_FRAMES, _FLAT_FRAMES, _ATTACHED_FRAMES = 18, 4, 120
_NEARLY_FLAT = math.radians(20)  # a foot that seems to slope more than this is on tiptoe
_SAME_PITCH = math.radians(3)
_TALL = 0.96
_SMALLEST, _LARGEST = 0.35, 1.5  # of the model's size


class Recording:
    """The stretch of a trial in which most markers are seen. Labels match in any letter case."""

    def __init__(self, trial: Trial, parts: Parts) -> None:
        if not isinstance(trial, Trial) or trial.markers is None:
            what = f"{trial.name} holds angles" if isinstance(trial, Trial) else f"Got {trial!r}"
            raise MyostageError(f"{what}. A subject is fitted to a trial of markers.")
        self.trial = in_plane(parts, trial)
        values = (self.trial.markers or trial.markers).values
        length = min(round(_LONGEST * trial.rate), len(values))
        total = np.cumsum(np.append(0, (~np.isnan(values[:, :, 0])).sum(axis=1)))
        first = int(np.argmax(total[length:] - total[:-length]))
        self.rows = slice(first, first + length)
        seen = ever_seen(values[self.rows])
        self.labels = [name for name, ever in zip(trial.markers, seen, strict=True) if ever]
        self._columns = {name.casefold(): k for k, name in enumerate(self.labels)}
        self._positions = np.array(values[self.rows][:, seen], float)
        self.notes: list[str] = []
        self.is_still = True
        if self.labels:
            middle = np.nanmedian(self._positions, axis=0)
            sway = np.nanmedian(np.linalg.norm(self._positions - middle, axis=2), axis=0)
            self.is_still = bool(np.percentile(sway, 75) < _STILL)
            if self.is_still:
                self._positions = middle[None]
            else:
                fill_gaps(self._positions, trial.rate, _LONGEST_GAP)

    def has(self, label: str) -> bool:
        return label.casefold() in self._columns

    def share_seen(self, label: str) -> float:
        counts = (~np.isnan(self._positions[:, :, 0])).sum(axis=0)
        return float(counts[self._columns[label.casefold()]] / counts.max())

    def positions(self, labels: Sequence[str]) -> Floats:
        """(frames, labels, 3), with NaN for a label that it lacks. Standing is one frame."""
        padded = np.pad(self._positions, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        return np.ascontiguousarray(
            padded[:, [self._columns.get(n.casefold(), -1) for n in labels]]
        )

    def unswap(self, rig: Rig, weights: Mapping[str, float], suspect: float) -> None:
        labels = rig.tracker(weights).names
        positions = self.positions(labels)
        swaps = unswap(lambda: rig.tracker(weights), positions, suspect)
        self._positions[:, [self._columns[label.casefold()] for label in labels]] = positions
        for swap in swaps:
            self._note_swap(labels[swap.first], labels[swap.second])

    def exchange(self, first: str, second: str) -> None:
        columns = [self._columns[label.casefold()] for label in (first, second)]
        self._positions[:, columns] = self._positions[:, columns[::-1]]
        self._note_swap(first, second)

    def _note_swap(self, first: str, second: str) -> None:
        self.notes.append(
            f"The labels {first} and {second} are swapped in {self.trial.name}, and were put right "
            "for fitting the subject."
        )

    def poses(
        self, rig: Rig, weights: Mapping[str, float], rows: Ints | slice = slice(None)
    ) -> Floats:
        tracker = rig.tracker(weights)
        positions = np.ascontiguousarray(self.positions(tracker.names)[rows])
        tracker.expect(ever_seen(positions))
        return tracker.track(np.zeros(len(positions)), positions)[0]

    def some_poses(
        self, rig: Rig, weights: Mapping[str, float], labels: Sequence[str]
    ) -> tuple[Floats, dict[str, Floats]]:
        """Poses from all over the recording, and where some other markers were in them."""
        rows = _spread_over(np.arange(len(self._positions)), _ATTACHED_FRAMES)
        q = self.poses(rig, weights, rows)
        solved = ~np.isnan(q).all(axis=1)
        q = np.where(np.isnan(q), rig.segments.neutral, q)[solved]
        return q, dict(
            zip(labels, self.positions(labels)[rows[solved]].swapaxes(0, 1), strict=True)
        )

    def sightings(self, rig: Rig, weights: Mapping[str, float]) -> Sightings:
        """Frames from all over the recording, and some with each foot flat."""
        positions = self.positions(list(weights))
        counts = (~np.isnan(positions[:, :, 0])).sum(axis=1)
        rows = np.flatnonzero(counts >= 0.75 * counts.max())
        rows = rows[:: max(round(self.trial.rate / 50), 1)]
        q = self.poses(rig, weights, rows)
        solved = ~np.isnan(q).all(axis=1)
        if not solved.any():
            raise MyostageError(
                f"The markers of {self.trial.name} fit no pose of the model. Check their labels, "
                "and that the pelvis has three of them or the trunk helps."
            )
        rows, q = rows[solved], np.where(np.isnan(q), rig.segments.neutral, q)[solved]
        flat = {}
        for foot in filter(None, map(rig.segments.carrier, ("foot_r", "foot_l"))):
            on_foot = [marker.body == foot for marker in rig.parts.spec.markers.values()]
            seen = (~np.isnan(positions[rows][:, on_foot, 0])).sum(axis=1) >= max(
                min(sum(on_foot), 2), 1
            )
            flat[foot] = _spread_over(np.flatnonzero(_lies_flat(rig, foot, q, seen)), _FLAT_FRAMES)
        pelvis = rig.segments.figure.bodies["pelvis"]
        chosen = np.unique(
            np.concatenate([_spread_over(np.arange(len(q)), _FITTED_FRAMES), *flat.values()])
        )
        masks = {foot: np.isin(chosen, frames) for foot, frames in flat.items()}
        masks[pelvis] = _stands_tall(rig, q[chosen])
        return Sightings(positions[rows[chosen]], q[chosen], masks)


def _spread_over(rows: Ints, most: int) -> Ints:
    if len(rows) <= most:
        return rows
    # Uneven steps, so that the frames do not all fall at one phase of a stride.
    steps = np.arange(most)
    chosen: Ints = rows[((steps + steps * 0.618 % 1) * len(rows) / most).astype(int)]
    return chosen


def _lies_flat(rig: Rig, foot: str, q: Floats, seen: Bools) -> Bools:
    """Where the foot is low, turns least, and is near enough to level that it is not on tiptoe."""
    origins, axes = (each[:, 0] for each in body_frames(rig.parts, q, [foot]))
    up = axes @ rig.segments.upright[foot][1]
    flat = seen.copy()
    if len(q) > 2 and flat.any():
        turning = np.linalg.norm(np.gradient(up, axis=0), axis=1)
        flat &= origins[:, 1] <= np.percentile(origins[seen, 1], 40)
        flat &= turning <= np.percentile(turning[flat], 40)
    pitch = np.arcsin((axes @ rig.segments.upright[foot][0])[:, 1].clip(-1, 1))
    usual = np.median(pitch[flat]) if flat.any() else np.inf
    level: Bools = flat & (np.abs(pitch - usual) < _SAME_PITCH) & (abs(usual) < _NEARLY_FLAT)
    return level


def _stands_tall(rig: Rig, q: Floats) -> Bools:
    """Whether the hips are about as high over the lower ankle as straight legs would have them."""
    known = rig.segments.figure.bodies
    bodies = [known[s] for s in ("thigh_r", "thigh_l", "ankle_r", "ankle_l") if s in known]
    if len(bodies) < 4:
        return np.zeros(len(q), bool)
    heights = body_frames(rig.parts, np.vstack([rig.segments.neutral, q]), bodies)[0][:, :, 1]
    tall = heights[:, :2].mean(axis=1) - heights[:, 2:].min(axis=1)
    upright: Bools = tall[1:] > _TALL * tall[0]
    return upright


def overall_size(
    segments: Segments, expected: Mapping[str, Expected], recording: Recording
) -> float:
    """The subject's size over the model's, from distances that hardly change with the pose."""
    placed = {label: each.station for label, each in expected.items() if each.is_placed}
    parts, positions = segments.parts, recording.positions(list(placed))
    stations = parts.skeleton.stations(list(placed.values()))
    usual = parts.skeleton_solver().locate(segments.neutral[None].copy(), stations)[0]
    on = [segments.of_body[station.body] for station in placed.values()]
    pairs = list(combinations(range(len(on)), 2))
    near = [
        (a, b)
        for a, b in pairs
        if on[a] in (on[b], segments.parent[on[b]]) or on[b] == segments.parent[on[a]]
    ]
    a, b = np.array(near or pairs).T
    some = positions[:: max(len(positions) // 20, 1)]
    lengths = np.linalg.norm(usual[a] - usual[b], axis=1)
    ratios = np.linalg.norm(some[:, a] - some[:, b], axis=2) / np.maximum(lengths, 1e-3)
    ratios = ratios[:, lengths >= np.median(lengths)]
    size = float(np.nanmedian(ratios)) if np.isfinite(ratios).any() else 1.0
    if not _SMALLEST < size < _LARGEST:
        raise MyostageError(
            f"The markers of {recording.trial.name} are spread {size:.3g} times as wide as the "
            "model's, so their unit must be wrong. Set the file's with --length-unit."
        )
    return size
