"""Named degrees of freedom to a model's coordinates, and back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from myostage.analysis.anatomy import Figure, body_frames, neutral_pose
from myostage.analysis.dof_table import MEANINGS, POLAR_SHOULDER, SHOULDER, SPINE
from myostage.analysis.polar_shoulder import from_polar, to_polar, wrapped
from myostage.model.anatomy import split_side
from myostage.model.model import Model, parts_of
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, unknown_name

_FOLDED = {name.casefold(): meaning for name, meaning in MEANINGS.items()}


class _Place(NamedTuple):
    """A coordinate is `zero + gain * value`. With `shoulder`, `column` is one of its 3 angles."""

    column: int
    gain: float = 1.0
    zero: float = 0.0
    shoulder: str = ""


class DofNames:
    """Takes the model's own names, those of the MSMS paper, and those of the Walter Reed model.

    Case does not matter. A name with no side means `side`, which is "r", "l", "right" or "left".
    Values are radians and metres. `q` is (frames, coordinates), over all of the model's.
    """

    def __init__(self, model: Model, side: str = "r") -> None:
        if side.casefold() not in ("r", "l", "right", "left"):
            raise MyostageError(f"The side is {side!r}. Give right or left.")
        self._parts = parts = parts_of(model)
        self._side = side[0].casefold()
        self._own = {name.casefold(): c for c, name in enumerate(parts.names)}
        self._places: dict[str, _Place | None] = {}
        self._shoulders = {
            s: [self._own[f"{stem}_{s}"] for stem in POLAR_SHOULDER]
            for s in "rl"
            if all(f"{stem}_{s}" in self._own for stem in POLAR_SHOULDER)
        }
        specs, records = parts.spec.coordinates, parts.tree.coordinates
        self._angles = np.array([each.unit == "angle" for each in specs], bool)
        ranges = np.array([(each.lower, each.upper) for each in specs]).reshape(-1, 2)
        self._spins = self._angles & (records["root"] | records["turns"])
        bounded = np.isfinite(ranges).all(axis=1) & ~self._spins
        self._middles = np.where(bounded[:, None], ranges, 0).mean(axis=1)
        clamped = np.array([each.clamped for each in specs], bool) & ~records["root"] & ~self._spins
        self._lower, self._upper = np.where(clamped[:, None], ranges, [-np.inf, np.inf]).T

    def knows(self, name: str) -> bool:
        """Whether the name means anything, even if this model has no such joint."""
        return self._place(name) is not None or _stem(name)[0] in _FOLDED or self._follows(name)

    def coordinates(self, name: str) -> list[str]:
        """The coordinates that a name moves: none, one, or a shoulder's three."""
        if (place := self._place(name)) is None:
            return []
        columns = self._shoulders[place.shoulder] if place.shoulder else [place.column]
        return [self._parts.names[c] for c in columns]

    def joint(self, name: str) -> tuple[str, int] | None:
        """A key that is equal for the names of one degree of freedom."""
        return (place := self._place(name)) and (place.shoulder, place.column)

    def renamed(self, values: Floats, name: str, other: str) -> Floats:
        """Values in the terms of another name for the same joint."""
        old, new = self._place(name), self._place(other)
        assert old is not None
        assert new is not None
        return values if old == new else (old.zero + old.gain * values - new.zero) / new.gain

    def slides(self, name: str) -> bool:
        """Whether its values are lengths, not angles."""
        place = self._place(name)
        return place is not None and not place.shoulder and not self._angles[place.column]

    def bends(self, name: str) -> bool:
        """Whether it is an angle that, unlike the body's heading, cannot go round and round."""
        place = self._place(name)
        if place is None or self.slides(name):
            return False
        return bool(place.shoulder) or not self._spins[place.column]

    def unknown(self, name: str, where: str = "") -> MyostageError:
        return unknown_name("degree of freedom", name, [*self._parts.names, *MEANINGS], where)

    def apply(
        self, q: Floats, values: Mapping[str, ArrayLike], memory: dict[str, Floats] | None = None
    ) -> Floats:
        """A copy of `q` with these values, each a number or (frames,), wrapped and then clamped.

        A known name with no equal here is passed over, and NaN stays NaN. Coupled coordinates are
        left for `retarget.completed`. A pose does not tell a shoulder's three angles apart at 90
        degrees of abduction, so a stream that sets them one at a time keeps a `memory`.
        """
        q, touched = q.copy(), []
        shoulders: dict[str, Floats] = {}
        for name, value in values.items():
            if (place := self._place(name)) is None:
                if not self.knows(name):
                    raise self.unknown(name)
            elif place.shoulder:
                if (s := place.shoulder) not in shoulders:
                    shoulders[s] = self._shoulder_now(q, s, memory or {})
                shoulders[s][:, place.column] = place.gain * np.asarray(value, float)
            else:
                given = np.asarray(value, float)
                if abs(place.gain) != 1:
                    given = wrapped(given)
                q[:, place.column] = place.zero + place.gain * given
                touched.append(place.column)
        for s, angles in shoulders.items():
            columns = self._shoulders[s]
            q[:, columns] = to_polar(angles, q[:, columns[0]])
            touched += columns
        part = q[:, touched]
        part = np.where(self._angles[touched], wrapped(part, self._middles[touched]), part)
        q[:, touched] = np.clip(part, self._lower[touched], self._upper[touched])
        for c in touched if len(q) > 1 else ():
            if self._spins[c]:
                seen = ~np.isnan(q[:, c])
                q[seen, c] = np.unwrap(q[seen, c])
        if memory is not None:
            for s, angles in shoulders.items():
                memory[s] = np.hstack([angles, q[:, self._shoulders[s]]])
        return q

    def read(self, q: Floats, names: Sequence[str]) -> Floats:
        """(frames, names). A known name with no equal here is NaN."""
        shoulders = {s: from_polar(q[:, columns]) for s, columns in self._shoulders.items()}
        values = np.full((len(q), len(names)), np.nan)
        for k, name in enumerate(names):
            if (place := self._place(name)) is not None:
                source = shoulders[place.shoulder] if place.shoulder else q
                values[:, k] = (source[:, place.column] - place.zero) / place.gain
            elif not self.knows(name):
                raise self.unknown(name)
        return values

    def _shoulder_now(self, q: Floats, side: str, memory: Mapping[str, Floats]) -> Floats:
        polar = q[:, self._shoulders[side]]
        if side in memory and np.array_equal(memory[side][:, 3:], polar):
            return memory[side][:, :3].copy()
        return from_polar(polar)

    def _follows(self, name: str) -> bool:
        return name.casefold() in self._own

    def _place(self, name: str) -> _Place | None:
        if name in self._places:
            return self._places[name]
        place = self._find(name)
        if place is not None and not place.shoulder and place.column not in self._parts.independent:
            place = None
        # A stream can make up names without end.
        if len(self._places) < 4096:
            self._places[name] = place
        return place

    def _find(self, name: str) -> _Place | None:
        if (c := self._parts.skeleton.index.get(name, self._own.get(name.casefold()))) is not None:
            return _Place(c)
        stem, side = _stem(name)
        if (meaning := _FOLDED.get(stem)) is None:
            c = self._sided(stem, side or self._side)
            return None if c is None else _Place(c)
        side = side or meaning.side or self._side
        for ours in meaning.coordinates:
            if ours in SHOULDER and side in self._shoulders:
                return _Place(SHOULDER.index(ours), meaning.sign, shoulder=side)
            c = self._sided(ours, side)
            # A model of one limb may name no sides. It is taken for the side that was chosen.
            c = self._own.get(ours) if c is None and side == self._side else c
            if c is not None:
                gain = meaning.sign * self._gain(ours, c)
                return _Place(c, gain, float(neutral_pose(self._parts)[c]))
        return None

    def _sided(self, stem: str, side: str) -> int | None:
        return self._own.get(f"{stem}_{side}", self._own.get(f"{side}_{stem}"))

    def _gain(self, stem: str, c: int) -> float:
        if stem == "knee_angle":
            # gait2392's knee bends to negative angles.
            return -1.0 if self._middles[c] < 0 else 1.0
        if stem in SPINE and (trunk := Figure(self._parts).bodies.get("trunk")):
            q = np.tile(neutral_pose(self._parts), (2, 1))
            q[1, c] += 0.1
            before, after = body_frames(self._parts, q, [trunk])[1][:, 0]
            return 0.1 / max(float(Rotation.from_matrix(after @ before.T).magnitude()), 0.01)
        return 1.0


def _stem(name: str) -> tuple[str, str]:
    stem, side = split_side(name)
    return stem.casefold(), side[:1]
