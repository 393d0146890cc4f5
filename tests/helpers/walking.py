"""A two-legged stick figure, and a gait for it whose every measure is known."""

from dataclasses import dataclass

import numpy as np

from myostage.model.model import Model
from myostage.model.spec import BodySpec, CoordinateSpec, ModelSpec, Motion
from myostage.signals.series import Series
from myostage.signals.trial import LoadRecord, Trial

X, Y, Z = np.eye(3)
BONE, HALF_WIDTH, MASS = 0.5, 0.08, 70.0
WEIGHT = MASS * 9.80665


def _at(*offset):
    frame = np.eye(4)
    frame[:3, 3] = offset
    return frame


def biped(knee_sign=1):
    """Its root turns about the vertical first. Its legs are light, and it has no muscles."""
    spec = ModelSpec("biped", "osim")

    def body(name, parent, offset, mass, **axes):
        slides = [name.startswith("pelvis_t") and name != "pelvis_tilt" for name in axes]
        steps = [Motion(s, a, n) for s, (n, a) in zip(slides, axes.items(), strict=True)]
        spec.coordinates += [
            CoordinateSpec(step.coordinate, "length" if step.slides else "angle") for step in steps
        ]
        spec.bodies.append(
            BodySpec(name, parent, [_at(*offset), *steps], mass, np.zeros(3), 1e-3 * np.eye(3))
        )

    root = {"tx": X, "ty": Y, "tz": Z, "rotation": Y, "list": X, "tilt": Z}
    body("pelvis", "ground", (0, 0, 0), MASS - 0.08, **{f"pelvis_{n}": a for n, a in root.items()})
    for s, z in (("r", HALF_WIDTH), ("l", -HALF_WIDTH)):
        body(f"femur_{s}", "pelvis", (0, 0, z), 0.01, **{f"hip_flexion_{s}": Z})
        body(f"tibia_{s}", f"femur_{s}", (0, -BONE, 0), 0.01, **{f"knee_angle_{s}": -knee_sign * Z})
        body(f"calcn_{s}", f"tibia_{s}", (0, -BONE, 0), 0.01, **{f"ankle_angle_{s}": Z})
        body(f"toes_{s}", f"calcn_{s}", (0.18, 0, 0), 0.01)
    return Model(spec)


@dataclass
class Walk:
    """The right foot strikes at 0.3 s. A foot is still on the ground, and swings at one speed."""

    stride: float = 1.3  # m
    period: float = 1.1  # s
    stance: tuple = (0.62, 0.62)  # shares, left and right
    left_step: float = 0.5  # the left step's share of the stride's length
    left_after: float = 0.5  # and of its time
    belt: float = 0.0  # m/s
    heading: float = 0.0
    seconds: float = 5.0
    rate: float = 100.0
    knee_sign: int = 1

    def phase(self, side, time):
        return (time - 0.3) / self.period - (self.left_after if side == "l" else 0)

    def share(self, side):
        return self.stance[side == "r"]

    def events(self):
        return sorted(
            (time, side, label)
            for side in "lr"
            for label, at in (("strike", 0), ("off", self.share(side)))
            for k in range(-2, int(self.seconds / self.period) + 2)
            if 0 < (time := (k + at - self.phase(side, 0)) * self.period) < self.seconds
        )

    def heel(self, side, time):
        """Forward and up, over the ground or the belt."""
        cycles, within = np.divmod(self.phase(side, time), 1)
        swing = np.clip((within - self.share(side)) / (1 - self.share(side)), 0, 1)
        ahead = self.share("r") / 2 + (self.left_step if side == "l" else 0)
        return self.stride * (cycles + swing + ahead), 0.05 * np.sin(np.pi * swing) ** 2

    def trial(self, plates=False):
        time = np.arange(round(self.seconds * self.rate) + 1) / self.rate
        hips, height = self.stride * self.phase("r", time), 0.8
        way = np.array([np.cos(self.heading), 0, -np.sin(self.heading)])
        x, _, z = np.outer(way, hips - self.belt * time)
        q = {"pelvis_tx": x, "pelvis_ty": height, "pelvis_tz": z, "pelvis_rotation": self.heading}
        q |= {"pelvis_list": 0, "pelvis_tilt": 0}
        for side in "lr":
            forward, up = self.heel(side, time)
            bend = np.arccos(np.hypot(forward - hips, height - up) / (2 * BONE))
            hip = np.arctan2(forward - hips, height - up) + bend
            q[f"hip_flexion_{side}"], q[f"knee_angle_{side}"] = hip, 2 * bend * self.knee_sign
            q[f"ankle_angle_{side}"] = 2 * bend - hip
        values = np.column_stack([each + 0 * time for each in q.values()])
        return Trial(
            name="walk",
            rate=self.rate,
            angles=Series(time, list(q), values),
            angle_unit="radians",
            loads=[self._plate(side, way) for side in "lr"] if plates else [],
        )

    def _plate(self, side, way):
        """The feet on the ground share the weight equally."""
        time = np.arange(round(self.seconds * 1000) + 1) / 1000
        down = {s: self.phase(s, time) % 1 < self.share(s) for s in "lr"}
        force = np.outer(WEIGHT * down[side] / np.maximum(1.0 * down["l"] + down["r"], 1), Y)
        point = np.outer(self.heel(side, time)[0] - self.belt * time, way)
        point += np.cross(way, Y) * HALF_WIDTH * (1 if side == "r" else -1)
        return LoadRecord(side, time, f"calcn_{side}", force, point, 0 * force)
