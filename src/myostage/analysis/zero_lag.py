"""A whole trial at once, with a filter that looks both ways."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from myostage.analysis.feet import Feet
from myostage.analysis.given_angles import given_angles
from myostage.analysis.loads import link_of, sample_loads
from myostage.analysis.record import LONGEST_BRIDGE, Naming, Record, new_record
from myostage.analysis.tracker import Tracker
from myostage.model.model import Parts
from myostage.model.solver import Solver
from myostage.signals import filters, gaps
from myostage.signals.markers import ever_seen
from myostage.signals.timing import regular_times
from myostage.signals.trial import Trial
from myostage.support.arrays import Bools, Floats, Ints
from myostage.support.errors import MyostageError

_BLOCK = 4096  # frames worked on at a time, which bounds the memory used
_NEAR_LOCK = math.radians(20)


def _blocks(start: int, stop: int) -> Iterator[slice]:
    return (slice(first, min(first + _BLOCK, stop)) for first in range(start, stop, _BLOCK))


def _shifted(rows: slice, by: int) -> slice:
    return slice(rows.start + by, rows.stop + by)


class ZeroLagRun:
    """Analyses the frames `wanted`. The filter also sees the rest of `context` around them."""

    def __init__(
        self, parts: Parts, trial: Trial, context: slice, wanted: slice, naming: Naming
    ) -> None:
        self._parts, self._trial, self._naming, self._context = parts, trial, naming, context
        self._wanted = _shifted(wanted, -context.start)
        self._time = regular_times(trial.time, trial.rate)[context]
        self.record: Record = new_record(parts, trial.time[wanted].copy())

    def run(self, cutoff: float, force_cutoff: float, progress: Callable[[float], None]) -> Record:
        q = self.find_angles(lambda done: progress(0.4 * done))
        unknown = self.mend(q, cutoff)
        links, wrenches = self.find_loads(q, force_cutoff)
        self.solve(q, unknown, links, wrenches, cutoff, lambda done: progress(0.4 + 0.6 * done))
        return self.record

    def find_angles(self, progress: Callable[[float], None]) -> Floats:
        trial, record, wanted = self._trial, self.record, self._wanted
        if trial.markers is None:
            q, record.unmeasured = given_angles(self._parts, trial, self._context, record.notes)
            return q
        tracker = Tracker(self._parts, trial.markers.names, trial.tracking, trial.name)
        positions = trial.markers.values[self._context]
        columns = [trial.markers.names.index(name) for name in tracker.sources]
        tracker.check_size(positions[:: max(len(positions) // 20, 1), columns])
        tracker.expect(ever_seen(trial.markers.values)[columns])
        q = np.empty((len(positions), len(self._parts.names)))
        for start, stop in ((0, wanted.start), (wanted.start, wanted.stop), (wanted.stop, len(q))):
            for block in _blocks(start, stop):
                markers = np.ascontiguousarray(positions[block, columns], float)
                q[block], errors = tracker.track(self._time[block], markers)
                if wanted.start <= block.start < wanted.stop:
                    record.add_marker_errors(_shifted(block, -wanted.start), tracker.names, errors)
                progress(block.stop / len(q))
        record.unmeasured = tracker.unmeasured
        record.notes += tracker.notes
        return q

    def mend(self, q: Floats, cutoff: float) -> Bools:
        """Bridge every gap in q for the filter's sake, and return what is still to be unknown."""
        flags, wanted, rate = self.record.flags, self._wanted, self._trial.rate
        missing = np.isnan(q)
        unsolved = np.all(missing, axis=1)
        if unsolved[wanted].all():
            raise MyostageError(
                f"No frame of {self._trial.name} could be solved: too few of the model's markers "
                "are visible. Check the marker names, and the time range."
            )
        unknown = missing.copy()
        for c in np.flatnonzero((missing & ~unsolved[:, None]).any(axis=0)):
            for start, stop in gaps.runs(missing[:, c]):
                if start > 0 and stop < len(q) and stop - start <= LONGEST_BRIDGE * rate + 0.01:
                    unknown[start:stop, c] = unsolved[start:stop]
        gaps.bridge(q)
        never = missing.all(axis=0)
        q[:, never] = self._parts.tree.coordinates["default"][never]
        flags["unsolved"] = unsolved[wanted]
        flags["incomplete"] = (np.any(unknown, axis=1) & ~unsolved)[wanted]
        flags["bridged"] = np.any(missing & ~unknown, axis=1)[wanted]
        edge = math.ceil(0.5 * rate / cutoff) if cutoff else 2
        near = gaps.widened(np.pad(unsolved, 1, constant_values=True), edge)[1:-1]
        # A single frame is a pose held still, and there is nothing to filter.
        flags["filter_edge"] = (near & ~unsolved)[wanted] & (len(q) > 1)
        return unknown

    def find_loads(self, q: Floats, cutoff: float) -> tuple[Ints, Floats]:
        """The loaded links, and their wrenches (wanted frames, links, 6)."""
        parts, record, records = self._parts, self.record, self._trial.loads
        sampled = sample_loads(parts, records, self._time, self._trial.rate, q, cutoff)
        feet = Feet(parts)
        by_body: dict[str, Floats] = {}
        for k, load in enumerate(records):
            shares = {} if load.body is None else {load.body: sampled[:, k]}
            if load.body is None:
                feet.require()
                assigned, unclear = feet.assign(q, sampled[:, k])
                shares = {body: assigned[:, f] for f, body in enumerate(feet.bodies)}
                record.flags["unsupported"] |= unclear[self._wanted]
                record.notes.append(_describe_plate(load.name, shares, bool(unclear.any())))
            for body, share in shares.items():
                by_body[body] = by_body.get(body, 0) + share[self._wanted]
        record.loaded_bodies = list(by_body)
        links = np.array([link_of(parts, body, "A load") for body in by_body], np.int64)
        record.wrenches = np.empty((len(record.time), len(links), 6))
        for k, values in enumerate(by_body.values()):
            record.wrenches[:, k] = values
        record.flags["no_force_data"] = np.any(np.isnan(record.wrenches), axis=(1, 2))
        record.load_problems = feet.misplaced(q[self._wanted], list(by_body), record.wrenches)
        return links, record.wrenches

    def solve(
        self,
        q: Floats,
        unknown: Bools,
        links: Ints,
        wrenches: Floats,
        cutoff: float,
        progress: Callable[[float], None],
    ) -> None:
        record, naming, rate = self.record, self._naming, self._trial.rate
        solver, reach = self._parts.solver(), filters.reach(cutoff, rate)
        if self._parts.spec.format == "osim":
            _filter_angles_where_safe(solver, q)
        for block in _blocks(self._wanted.start, self._wanted.stop):
            rows = _shifted(block, -self._wanted.start)
            first = max(block.start - reach, 0)
            inner = _shifted(block, -first)
            channels = solver.channels(q[first : block.stop + reach])
            motion = np.ascontiguousarray(filters.differentiate(channels, cutoff, rate)[:, inner])
            out = solver.solve(motion, links, np.nan_to_num(wrenches[rows]))
            record.flags["unsolved"][rows] |= np.isnan(out.activations).any(axis=1)
            angles = record.angles[rows]
            angles[:] = channels[inner, : q.shape[1]]
            angles[:, naming.planes] = (angles[:, naming.planes] + math.pi) % math.tau - math.pi
            if unknown[block].any():
                naming.blank(unknown[block], angles, out)
            limited = naming.at_limit(angles) & ~record.unmeasured
            record.flags["at_limit"][rows] = limited.any(axis=1)
            record.limit_frames += limited.sum(axis=0)
            for kept, values in zip(record.outputs, out, strict=True):
                values[record.flags["no_force_data"][rows]] = np.nan
                kept[rows] = values
            progress(rows.stop / len(record.time))


def _filter_angles_where_safe(solver: Solver, q: Floats) -> None:
    """Filter a ball's angles, as OpenSim does, unless it comes near gimbal lock.

    Filtering its rotation is as sound, but gives moments that differ by a few percent.
    """
    for block in _blocks(0, len(q)):
        solver.channels(q[block])
    solver.pose.balls["driven"] = solver.pose.balls["clearance"] < math.sin(_NEAR_LOCK)


def _describe_plate(name: str, shares: dict[str, Floats], unclear: bool) -> str:
    used = [body for body, share in shares.items() if np.nan_to_num(share).any()]
    if not used:
        return f"The plate {name} carries no step, and was left out."
    doubt = " Some steps had no clearly nearest foot, and are flagged." if unclear else ""
    return (
        f"Guessed that the plate {name} is under {' and '.join(used)}; set it with --loads.{doubt}"
    )
