"""A primitive movement, and how its names become joints on either side of a model."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from myostage.analysis.dof_names import DofNames
from myostage.analysis.from_msm import posed
from myostage.analysis.mirror import Mirror
from myostage.analysis.retarget import completed
from myostage.model.anatomy import split_side
from myostage.model.model import Model, parts_of
from myostage.signals.series import Series
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed

Side: TypeAlias = Literal["right", "left", "both"]
SIDES: tuple[Side, ...] = ("right", "left", "both")
_CLINICAL = ("Sh_FE", "Sh_ABAD", "Sh_IER")


@dataclass(frozen=True)
class Movement:
    """`series` has a column for each degree of freedom that it names, in SI units from time 0."""

    series: Series
    # It goes to its last pose from wherever the body is, so its first pose is only an example.
    from_anywhere: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return float(self.series.time[-1])


class Sided(NamedTuple):
    series: Series
    side: Side | None  # where it has been moved to; None if it is as it was made


class Body:
    """A model, with the names that it answers to."""

    def __init__(self, model: Model) -> None:
        self.model, self.parts = model, parts_of(model)
        self.dofs, self._left = DofNames(model), DofNames(model, "left")

    @cached_property
    def mirror(self) -> Mirror:
        return Mirror(self.model)

    def angles(self, series: Series, notes: list[str] | None = None) -> Floats:
        """(frames, coordinates), with those that are not named at their defaults."""
        columns = {name: series[name] for name in series}
        q = posed(self.model, self.dofs, columns, [] if notes is None else notes)
        return completed(self.parts, q)

    def side_of(self, name: str) -> str:
        return split_side(self.dofs.coordinates(name)[0])[1]

    def own_side(self, series: Series) -> str:
        """ "right" or "left" if that side's limbs alone are named, and otherwise ""."""
        sides = {self.side_of(name) for name in series} - {""}
        return sides.pop() if len(sides) == 1 else ""

    def on_side(self, series: Series, asked: Side | None, usual: Side) -> Sided:
        """A side that is `asked` for always holds. The `usual` one is for names with no side."""
        open_ = any(self._left.coordinates(n) != self.dofs.coordinates(n) for n in series)
        side, own = asked or (usual if open_ else None), self.own_side(series)
        if side is None or side == (own or "right") or not (own or open_):
            return Sided(series, None)
        if side != "both":
            return Sided(self._mirrored(series, series.names), side)
        if not own:
            return Sided(series, None)
        image = self._mirrored(series, [name for name in series if self.side_of(name)])
        values = np.hstack([series.values, image.values])
        return Sided(Series(series.time, series.names + image.names, values), side)

    def _mirrored(self, series: Series, names: list[str]) -> Series:
        twins, signs = [], []
        for name in names:
            c = self.parts.skeleton.index[self.dofs.coordinates(name)[0]]
            if self.mirror.twins[c] < 0:
                raise MyostageError(f"{self.model.name} has {listed([name])} on one side only.")
            twin = self.parts.names[self.mirror.twins[c]]
            alike = (
                f"{split_side(name)[0]}_{split_side(twin)[1][:1]}" if self.side_of(name) else name
            )
            twins.append(alike if self.dofs.coordinates(alike)[:1] == [twin] else twin)
            signs.append(self.mirror.signs[c])
        return Series(series.time, twins, np.column_stack([series[n] for n in names]) * signs)

    def polar_names(self, series: Series, side: str) -> list[str]:
        """Those of its names that are a shoulder's plane, elevation or rotation."""
        three = self.dofs.coordinates(f"Sh_FE_{side[0]}")
        own = ((name, self.dofs.coordinates(name)) for name in series)
        return [name for name, c in own if len(three) == 3 and len(c) == 1 and c[0] in three]

    def clinical(self, series: Series, side: str) -> Series:
        """With that shoulder's polar angles replaced by flexion, abduction and rotation."""
        if not (polar := self.polar_names(series, side)):
            return series
        names = [f"{name}_{side[0]}" for name in _CLINICAL]
        angles = np.unwrap(self.dofs.read(self.angles(series), names), axis=0)
        joints = {self.dofs.joint(name) for name in (*polar, *names)}
        kept = [name for name in series if self.dofs.joint(name) not in joints]
        values = np.column_stack([*(series[name] for name in kept), angles])
        return Series(series.time, kept + names, values)

    def known(self, movement: Movement) -> Movement:
        """Without the joints that this model lacks."""
        series = movement.series
        kept = [k for k, name in enumerate(series) if self.dofs.coordinates(name)]
        names = [series.names[k] for k in kept]
        return replace(movement, series=Series(series.time, names, series.values[:, kept]))
