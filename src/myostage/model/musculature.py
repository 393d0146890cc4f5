"""Builds a spec's muscles into the kernels' arrays."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from myostage.kernels import layout
from myostage.kernels.layout import Muscles, Records
from myostage.model.force_laws import Schutte, Shape
from myostage.model.skeleton import Skeleton, store_frame
from myostage.model.spec import ModelSpec, MuscleSpec, PointSpec, WrapSpec
from myostage.support.arrays import Floats

_OPENSIM_SWEEPS = 8
_STRETCHES = np.linspace(*layout.LENGTH_RANGE, layout.CURVE_POINTS)
_SPEEDS = np.linspace(*layout.VELOCITY_RANGE, layout.CURVE_POINTS)


def build_muscles(spec: ModelSpec, skeleton: Skeleton) -> Muscles:
    """Every reserve's scale is left at 1 N m."""
    table = np.zeros(len(spec.muscles), layout.MUSCLE)
    _number(table, "point", [len(muscle.points) for muscle in spec.muscles])
    _number(table, "wrap", [len(muscle.wraps) for muscle in spec.muscles])
    points, movers = _build_points(spec, skeleton)
    wraps = np.zeros(table["wraps"].sum(), layout.WRAP)
    curves = _CurveTable()
    for record, muscle in zip(table, spec.muscles, strict=True):
        for w, wrap in enumerate(muscle.wraps, record["first_wrap"]):
            _store_wrap(wraps[w], wrap, record["first_point"], skeleton)
        interacting = spec.format == "osim" and len(muscle.wraps) > 1
        record["sweeps"] = _OPENSIM_SWEEPS if interacting else 1
        _store_strength(record, muscle, curves)
    spans = [_axes_spanned(muscle, skeleton) for muscle in spec.muscles]
    rows = _balanced_axes(spec, skeleton, set().union(*spans))
    entries = [[r for r, axis in enumerate(rows) if axis in span] for span in spans]
    _number(table, "span", [len(span) for span in spans])
    table["entries"] = [len(each) for each in entries]
    table["first_entry"] = np.cumsum(table["entries"]) - table["entries"]
    return Muscles(
        table,
        points,
        movers,
        wraps,
        np.array([axis for span in spans for axis in sorted(span)], np.int64),
        np.array([r for each in entries for r in each], np.int64),
        np.array(rows, np.int64),
        np.ones(len(rows)),
        np.array(curves.rows).reshape(-1, layout.CURVE_POINTS),
    )


def lengthen(specs: list[MuscleSpec], built: Muscles, factors: Floats) -> None:
    """Multiply each muscle's fibre and tendon alike, which leaves its curves as they are."""
    for name in ("fibre_length", "slack_length", "height", "top_speed"):
        built.muscles[name] *= factors
    for muscle, factor in zip(specs, factors.tolist(), strict=True):
        muscle.fibre_length *= factor
        muscle.slack_length *= factor


def _number(table: Records, item: str, counts: list[int]) -> None:
    table[f"{item}s"] = counts
    table[f"first_{item}"] = np.cumsum(counts) - counts


def _build_points(spec: ModelSpec, skeleton: Skeleton) -> tuple[Records, Records]:
    specs: list[PointSpec] = [point for muscle in spec.muscles for point in muscle.points]
    points = np.zeros(len(specs), layout.POINT)
    _number(points, "mover", [len(point.movers) for point in specs])
    movers = np.zeros(points["movers"].sum(), layout.MOVER)
    points["switch"] = -1
    bodies = {name: b for b, name in enumerate(skeleton.seats)}
    for record, point in zip(points, specs, strict=True):
        record["link"], record["position"] = skeleton.seat(point)
        record["body"] = bodies[point.body]
        if point.condition is not None:
            name, record["lower"], record["upper"] = point.condition
            record["switch"] = skeleton.index[name]
        for j, motion in enumerate(point.movers, record["first_mover"]):
            coordinate = spec.coordinates[skeleton.index[motion.coordinate]]
            skeleton.pieces.store(movers[j], motion.coordinate, motion.function)
            movers[j]["direction"] = skeleton.seats[point.body][1][:3, :3] @ motion.axis
            movers[j]["lower"], movers[j]["upper"] = coordinate.lower, coordinate.upper
    return points, movers


def _store_wrap(record: Any, wrap: WrapSpec, first_point: int, skeleton: Skeleton) -> None:
    record["link"], seat = skeleton.seats[wrap.body]
    record["body"] = list(skeleton.seats).index(wrap.body)
    store_frame(record, seat @ wrap.frame)
    record["first_point"] = first_point + wrap.first_point
    record["last_point"] = first_point + wrap.last_point
    for name in ("kind", "size", "axis", "sign", "method"):
        record[name] = getattr(wrap, name)
    record["sided"] = wrap.side_site is not None
    if wrap.side_site is not None:
        record["side_link"], record["side_position"] = skeleton.seat(wrap.side_site)


class _CurveTable:
    """Tabulates each distinct curve once."""

    def __init__(self) -> None:
        self.rows: list[Floats] = []
        self._found: dict[Hashable, int] = {}

    def row(self, muscle: MuscleSpec, shape: Shape | None) -> int:
        """The row of the muscle's curve by length for a shape, or else of its curve by speed."""
        law = muscle.law
        if (law, shape) not in self._found:
            self._found[law, shape] = len(self.rows)
            curve = law.by_speed(_SPEEDS) if shape is None else law.by_length(_STRETCHES, shape)
            self.rows.append(np.maximum(curve, 0))
        return self._found[law, shape]


def _store_strength(record: Any, muscle: MuscleSpec, curves: _CurveTable) -> None:
    for name in ("max_force", "fibre_length", "slack_length", "floor", "ceiling"):
        record[name] = getattr(muscle, name)
    record["top_speed"] = muscle.top_speed * muscle.fibre_length
    if muscle.law.pennation_slows:
        record["height"] = muscle.fibre_length * math.sin(muscle.pennation)
    elif isinstance(muscle.law, Schutte):
        record["top_speed"] /= math.cos(muscle.pennation)
    shape = Shape(muscle.pennation, muscle.slack_length / muscle.fibre_length)
    record["length_curve"] = curves.row(muscle, shape)
    record["velocity_curve"] = curves.row(muscle, None)


def _axes_spanned(muscle: MuscleSpec, skeleton: Skeleton) -> set[int]:
    """The axes of every joint between the bodies that a muscle touches."""
    links, leaders = skeleton.links, skeleton.coordinates["leader"]
    bodies = [point.body for point in muscle.points] + [wrap.body for wrap in muscle.wraps]
    tips = {skeleton.seats[body][0] for body in bodies}
    axes = {
        int(leaders[skeleton.index[mover.coordinate]])
        for point in muscle.points
        for mover in point.movers
    }
    while len(tips) > 1:
        link = links[max(tips)]
        axes.add(int(leaders[link["coordinate"]]))
        if link["ball"] >= 0 and skeleton.balls[link["ball"]].last == max(tips):
            axes.update(len(leaders) + 3 * int(link["ball"]) + k for k in range(3))
        tips.remove(max(tips))
        tips.add(int(link["parent"]))
    return axes


def _balanced_axes(spec: ModelSpec, skeleton: Skeleton, spanned: set[int]) -> list[int]:
    """The free coordinates that muscles span, root first, with world axes in place of a ball's.

    An OpenSim shoulder whose angles also drive the girdle keeps them, as it does in OpenSim: the
    work done on the girdle makes that another problem, with other activations.
    """
    coordinates = skeleton.coordinates
    replaced = {
        c: len(coordinates) + 3 * b + k
        for b, ball in enumerate(skeleton.balls)
        if not (ball.drives_more and spec.format == "osim")
        for k, c in enumerate(ball.coordinates)
    }
    leaders = dict.fromkeys(coordinates["leader"][skeleton.links["coordinate"][1:]].tolist())
    axes = [replaced.get(c, c) for c in leaders if coordinates["free"][c]]
    return [axis for axis in axes if axis in spanned]
