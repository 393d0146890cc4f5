"""A sequence on the stage, with its muscles worked out for each frame as that is shown."""

from dataclasses import replace

import msgspec
import numpy as np

from myostage.activities.sequence.compiler import Compiled
from myostage.analysis.effort import blank_legs
from myostage.analysis.motion import Motion
from myostage.signals.series import Series
from myostage.stage import messages
from myostage.stage.clips import Clip, Moment
from myostage.stage.figure import Figure
from myostage.support.arrays import Bools, Floats

_STEP = 0.03  # s, for rates and accelerations
_ESTIMATED = "Muscle activity is estimated for the movement as shown, with nothing in the hands."
_SUPPORTED = (
    "The pelvis is taken to be supported, so the legs bear no weight. While it is moved, as in "
    "sitting or rising, their muscles are unknown."
)


def _leg_muscles(motion: Motion) -> Bools:
    names, time = motion.model.muscle_names, motion.time[:1]
    probe = Series(time, names, np.zeros((1, len(names))))
    blank_legs(replace(motion, time=time, activations=probe, notes=[]))
    unknown: Bools = np.isnan(probe.values[0])
    return unknown


class SequenceClip(Clip):
    """The whole sequence, for the stage's own controls to play."""

    def __init__(self, figure: Figure, compiled: Compiled) -> None:
        motion, parts = compiled.motion, figure.parts
        notes = [*motion.notes, _ESTIMATED, *[_SUPPORTED] * parts.floats]
        super().__init__(figure, replace(motion, notes=notes))
        self._root = np.flatnonzero(parts.tree.coordinates["root"] * parts.floats)
        self._standing, self._legs = parts.values(None)[self._root], _leg_muscles(motion)

    def at(self, time: float, pace: float = 1.0) -> Moment:
        poses = np.array([self.angles_at(time + k * _STEP * pace) for k in (-1, 0, 1)])
        before, now, after = self.solver.channels(poses)
        rates = [now, (after - before) / (2 * _STEP), (after - 2 * now + before) / _STEP**2]
        out = self.solver.solve(np.array(rates)[:, None])
        if not np.allclose(poses[1, self._root], self._standing, atol=2e-3):
            out.activations[0, self._legs] = out.forces[0, self._legs] = np.nan
        return Moment(poses[1], out.activations[0], out.forces[0])


class GuidedClip(Clip):
    """One instant, which a run replaces at each tick. The stage's controls cannot move it."""

    def __init__(self, figure: Figure, name: str, notes: list[str]) -> None:
        q = figure.parts.values(None)
        motion = Motion(name, figure.model, np.zeros(1), q[None], notes=notes, synthesised=True)
        super().__init__(figure, motion)
        nothing = np.full(len(self.lines), np.nan)
        self.moment = Moment(q, nothing, nothing)
        self.eye: Floats | None = None  # in place of the head's own

    def angles_at(self, time: float) -> Floats:
        return self.moment.q.copy()

    def at(self, time: float) -> Moment:
        self.solver.hold(self.moment.q)
        return self.moment

    def quantities(self) -> list[messages.Quantity]:
        return []

    def frame(self, number: int, time: float, on_time: bool, ghost: bytes) -> messages.Frame:
        frame = super().frame(number, time, on_time, ghost)
        return frame if self.eye is None else msgspec.structs.replace(frame, eye=self.eye.tolist())
