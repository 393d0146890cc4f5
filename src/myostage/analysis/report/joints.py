"""Angles, moments, powers and ground forces, in the directions that clinics plot them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from myostage.analysis.anatomy import Figure, body_frames, neutral_pose
from myostage.analysis.emg_names import without_side
from myostage.analysis.gait import Gait
from myostage.analysis.gait_motion import SIDES
from myostage.analysis.report.drawing import extremes
from myostage.analysis.report.quantity import Quantity
from myostage.model.anatomy import coordinate_name
from myostage.model.model import Parts
from myostage.signals.timing import interpolate
from myostage.support.arrays import Floats

if TYPE_CHECKING:
    from myostage.analysis.result import Result

_MOST_JOINTS = 18
_STILL = math.radians(5)
_BLOCK = 4096  # frames
_KNEE = ("Knee flexion-extension", "shank", (0, 0, -1), "Flexion", "Extension", -1)
# By plain name: the title, the segment that turns, the axis about which the right one turns in
# the first direction, both directions, and the sign that puts the usual moment upwards.
_CLINICAL = {
    "Hip flexion": ("Hip flexion-extension", "thigh", (0, 0, 1), "Flexion", "Extension", -1),
    "Hip adduction": ("Hip adduction-abduction", "thigh", (1, 0, 0), "Adduction", "Abduction", -1),
    "Hip rotation": ("Hip rotation", "thigh", (0, 1, 0), "Internal", "External", 1),
    "Knee angle": _KNEE,
    "Knee flexion": _KNEE,
    "Ankle dorsiflexion": ("Ankle", "foot", (0, 0, 1), "Dorsiflexion", "Plantarflexion", -1),
    "Subtalar angle": ("Subtalar", "foot", (1, 0, 0), "Inversion", "Eversion", 1),
}


@dataclass
class _Joint:
    title: str
    unit: str
    region: str  # without its side
    ends: tuple[str, str] = ("", "")
    moment_sign: int = 1
    columns: dict[str, tuple[str, int]] = field(default_factory=dict)  # name and sign, by side

    @property
    def leg(self) -> bool:
        """A joint whose name is not known may be a leg's, and is treated as one."""
        return self.region in ("leg", "other")


class Joints:
    """`left_out` names the joints that there is no room for."""

    def __init__(self, result: "Result", parts: Parts, gait: Gait) -> None:
        self._result, self._parts, self._figure = result, parts, Figure(parts)
        self._unmeasured = result.summary["unmeasured_coordinates"]
        self._walking = bool(gait.strides)
        self._pelvis = self._pelvis_axes()
        self._heading = self._find_heading(gait)
        joints = self._pair()
        # Legs come first in gait, and otherwise whatever moves most.
        ranked = sorted(joints, key=lambda j: (not (j.leg and self._walking), -self._travel(j)))
        shown = [each for each in joints if each in ranked[:_MOST_JOINTS]]
        self._joints = sorted(
            shown, key=lambda j: j.region != "leg" if self._walking else self._travel(j) < _STILL
        )
        self.left_out = [each.title for each in ranked[_MOST_JOINTS:]]

    def angles(self) -> Iterator[Quantity]:
        yield from self._pelvis_angles()
        for joint in self._joints:
            units = {"angle": (180 / math.pi, "°", 10.0), "length": (100.0, "cm", 1.0)}
            factor, unit, span = units.get(joint.unit, (1.0, "model's unit", 0.1))
            quantity = self._quantity(joint, "angles", factor, unit, span)
            quantity.kinetic = quantity.grounded = False
            yield quantity

    def moments(self) -> Iterator[Quantity]:
        for joint in self._joints:
            unit = "N·m" if joint.unit == "angle" else "N"
            quantity = self._per_kilogram(joint, "moments", joint.moment_sign, unit)
            quantity.ends = joint.ends if joint.moment_sign > 0 else joint.ends[::-1]
            yield quantity

    def powers(self) -> Iterator[Quantity]:
        for joint in self._joints:
            if joint.leg or not self._walking:
                quantity = self._per_kilogram(joint, "powers", 1, "W")
                quantity.ends = ("Generation", "Absorption")
                yield quantity

    def ground_forces(self) -> Iterator[Quantity]:
        table, up, weight = self._result.ground_forces, self._parts.up, self._parts.weight
        forces = {
            side: np.column_stack([table[f"ground_force_{side}_v{axis}"] for axis in "xyz"])
            for side in SIDES
            if f"ground_force_{side}_vx" in table
        }
        if not forces:
            return
        rightward = np.cross(self._heading, up)
        factor, unit, second = (100 / weight, "% weight", (weight / 100, "N"))
        for title, axes, ends in (
            ("Vertical", {"l": up, "r": up}, ("Up", "")),
            ("Fore-aft", {"l": self._heading, "r": self._heading}, ("Forward", "Backward")),
            ("Sideways", {"l": rightward, "r": -rightward}, ("Medial", "Lateral")),
        ):
            curves = {side: factor * (f * axes[side]).sum(axis=1) for side, f in forces.items()}
            yield Quantity(title, unit, curves, 10.0, "", ends, second)

    def _per_kilogram(self, joint: _Joint, table: str, sign: int, unit: str) -> Quantity:
        # A model fixed to the ground is part of a body, and its mass is not the subject's.
        if not self._parts.floats:
            return self._quantity(joint, table, sign, unit, 1.0)
        mass = self._parts.mass
        quantity = self._quantity(
            joint, table, sign / mass, f"{unit}/kg", 0.2 if joint.leg else 0.02
        )
        quantity.second = (mass, unit)
        return quantity

    def _quantity(self, joint: _Joint, table: str, by: float, unit: str, span: float) -> Quantity:
        series, curves, names = getattr(self._result, table), {}, []
        for side, (name, sign) in sorted(joint.columns.items()):
            factor = by if table == "powers" else by * sign
            curves[side] = series[name] * factor
            names.append(f"\N{MINUS SIGN}{name}" if factor < 0 else name)
        remark, leg = ", ".join(names), joint.leg
        return Quantity(joint.title, unit, curves, span, remark, joint.ends, None, True, leg, leg)

    def _pair(self) -> list[_Joint]:
        records, joints = self._parts.tree.coordinates, dict[str, _Joint]()
        for c in np.flatnonzero(records["free"]):
            spec = self._parts.spec.coordinates[c]
            if spec.name in self._unmeasured or (records["root"][c] and self._pelvis is not None):
                continue
            plain = coordinate_name(spec.name)
            (title, side), sign = without_side(plain.label), 1
            joint = _Joint(title, spec.unit, plain.region.lower().split()[-1])
            if title in _CLINICAL:
                heading, segment, axis, up, down, moment_sign = _CLINICAL[title]
                if turns := self._direction(c, f"{segment}_{side}", axis):
                    sign, joint = turns, _Joint(heading, spec.unit, "leg", (up, down), moment_sign)
            if title in joints and side in joints[title].columns:
                title = spec.name
            joints.setdefault(title, joint).columns[side] = (spec.name, sign)
        return list(joints.values())

    def _direction(self, c: np.intp, segment: str, axis: tuple[int, int, int]) -> int:
        """1 or -1 as a coordinate turns a segment with an axis or against it, or 0 if neither."""
        if segment not in self._figure.bodies:
            return 0
        q = np.tile(neutral_pose(self._parts), (2, 1))
        q[1, c] += 0.01
        before, after = body_frames(self._parts, q, [self._figure.bodies[segment]])[1][:, 0]
        turn = after @ before.T
        about = np.array([turn[2, 1], turn[0, 2], turn[1, 0]]) / 0.01
        along = float(about @ (np.array(axis) * ((-1, -1, 1) if segment[-1] == "l" else 1)))
        return int(np.sign(along)) if abs(along) > 0.5 else 0

    def _travel(self, joint: _Joint) -> float:
        columns = (self._result.angles[name] for name, _ in joint.columns.values())
        return max(float(np.nan_to_num(np.ptp(extremes([each])))) for each in columns)

    def _pelvis_axes(self) -> Floats | None:
        """(frames, 3, 3): the pelvis's forward, up and right, as columns."""
        if not self._parts.floats or "pelvis" not in self._figure.bodies:
            return None
        q, body = self._result.angles.values, [self._figure.bodies["pelvis"]]
        blocks = (q[first : first + _BLOCK] for first in range(0, len(q), _BLOCK))
        turns = np.concatenate([body_frames(self._parts, each, body)[1][:, 0] for each in blocks])
        axes: Floats = turns @ self._figure.axes["pelvis"].T
        return axes

    def _find_heading(self, gait: Gait) -> Floats:
        """(frames, 3): the way that the strides go, or else that the pelvis mostly faces."""
        time, up = self._result.angles.time, self._parts.up
        heading = np.tile([1.0, 0.0, 0.0], (len(time), 1))
        if gait.strides:
            starts = np.array([each.start + (each.end - each.start) / 2 for each in gait.strides])
            order, ways = np.argsort(starts), np.array([each.direction for each in gait.strides])
            heading = interpolate(starts[order], ways[order], time, np.inf)
        elif self._pelvis is not None:
            heading[:] = np.cross(up, np.nansum(self._pelvis[:, :, 2], axis=0))
        heading -= np.outer(heading @ up, up)
        unit: Floats = heading / np.maximum(np.linalg.norm(heading, axis=1, keepdims=True), 1e-9)
        return unit

    def _pelvis_angles(self) -> Iterator[Quantity]:
        """Rotation, then obliquity, then tilt (Baker 2001).

        The root's own angles are about the lab's axes, and trade places as the subject turns.
        """
        records, unmeasured = self._parts.tree.coordinates, self._unmeasured
        turning = np.flatnonzero(records["root"] & records["free"] & ~records["slides"])
        if self._pelvis is None or all(self._parts.names[c] in unmeasured for c in turning):
            return
        up, right = self._parts.up, self._pelvis[:, :, 2]
        heights, rightward = up @ self._pelvis, np.cross(self._heading, up)
        tilt = np.arctan2(-heights[:, 0], heights[:, 1])
        obliquity = np.arcsin(np.clip(heights[:, 2], -1, 1))
        rotation = np.arctan2((right * self._heading).sum(axis=1), (right * rightward).sum(axis=1))
        for title, curves, ends in (
            ("Pelvic tilt", {"": tilt}, ("Anterior", "Posterior")),
            ("Pelvic obliquity", {"l": -obliquity, "r": obliquity}, ("Up", "Down")),
            ("Pelvic rotation", {"l": -rotation, "r": rotation}, ("Forward", "Backward")),
        )[: 1 if len(turning) == 1 else 3]:
            degrees = {side: np.degrees(values) for side, values in curves.items()}
            remark = "from the pelvis's orientation"
            yield Quantity(title, "°", degrees, 10.0, remark, ends, None, False, False)
