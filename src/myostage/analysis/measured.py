"""A whole trial's measured loads, each put on its body."""

from dataclasses import dataclass

import numpy as np

from myostage.analysis.feet import Feet
from myostage.analysis.loads import link_of, sample_loads
from myostage.model.model import Parts
from myostage.signals.trial import Trial
from myostage.support.arrays import Bools, Floats


@dataclass
class Plate:
    name: str
    corners: Floats | None
    wrenches: Floats  # (frames, 6)


class Measured:
    """Wrenches (frames, 6) `by_body`, and the `plates` that have yet to find their feet.

    Without `use_plates`, whatever acts on the feet is left out.
    """

    def __init__(
        self, parts: Parts, trial: Trial, time: Floats, q: Floats, cutoff: float, use_plates: bool
    ) -> None:
        self.feet, self._q = Feet(parts), q
        self.by_body: dict[str, Floats] = {}
        self.plates: list[Plate] = []
        self.notes: list[str] = []
        loads = [load for load in trial.loads if use_plates or not self.feet.bear(load.body)]
        self.on_feet = any(self.feet.bear(load.body) for load in loads)
        sampled = sample_loads(parts, loads, time, trial.rate, q, cutoff)
        for load, wrenches in zip(loads, sampled.swapaxes(0, 1), strict=True):
            if load.body is None:
                self.feet.require()
                self.plates.append(Plate(load.name, load.corners, wrenches))
            else:
                link_of(parts, load.body, "A load")
                self.add(load.body, wrenches)

    def add(self, body: str, wrenches: Floats) -> None:
        self.by_body[body] = self.by_body.get(body, 0) + wrenches

    def assign(self, plate: Plate, shared: Bools) -> Bools:
        """Put a plate's contacts on the feet. Returns the frames with no clearly nearest foot."""
        assigned, unclear = self.feet.assign(self._q, plate.wrenches, shared)
        unclear &= ~shared
        used = []
        for f, body in enumerate(self.feet.bodies):
            self.add(body, assigned[:, f])
            used += [body] * bool(shared.any() or np.nan_to_num(assigned[:, f]).any())
        doubt = " Some steps had no clearly nearest foot, and are flagged." * bool(unclear.any())
        name = (
            plate.name if plate.name.casefold().startswith("plate") else f"the plate {plate.name}"
        )
        self.notes.append(
            f"Guessed that {name} is under {' and '.join(used)}; set it with --loads.{doubt}"
            if used
            else f"Left out {name}, which carries no step."
        )
        return unclear

    def sums(self) -> tuple[Floats, Floats]:
        """The wrenches on each foot (frames, feet, 6), and on the rest of the body (frames, 6)."""
        out = np.zeros((len(self._q), len(self.feet.bodies) + 1, 6))
        for body, wrenches in self.by_body.items():
            out[:, self.feet.owners.get(body, -1)] += wrenches
        return out[:, :-1], out[:, -1]

    def table(self, rows: slice) -> Floats:
        """(rows, bodies, 6)"""
        table = np.empty((rows.stop - rows.start, len(self.by_body), 6))
        for k, wrenches in enumerate(self.by_body.values()):
            table[:, k] = wrenches[rows]
        return table

    def misplaced(self, rows: slice, skip: Bools | None = None) -> list[str]:
        table = self.table(rows)
        if skip is not None:
            table[skip[rows]] = 0
        return self.feet.misplaced(self._q[rows], list(self.by_body), table)
