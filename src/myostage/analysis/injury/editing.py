"""Alters a motion as little as it can, so that an injured body can do it.

Frame by frame, the limb aims to return to the original. Its muscles come as near to that as their
active and passive force allows, by Gauss's principle of least constraint, and the limb goes where
they and gravity take it. The trunk's path and the loads stay as they were.
"""

from dataclasses import dataclass

import numpy as np

from myostage.analysis.injury.course import Course, Loading
from myostage.analysis.injury.floor import Floor
from myostage.analysis.injury.limb import Forces, Limb, injured_limbs
from myostage.analysis.injury.yielding import give_way
from myostage.model.model import Parts
from myostage.signals import filters
from myostage.support.arrays import Floats

_RETURN = 20.0  # rad/s: how briskly a limb that is able to goes back to the original
_SETTLED = 2e-4  # rad
_UNSEEN = 1e-3  # rad; a joint that never departs by this much is left exactly as it was
_MOST_PASSES = 6
_KEPT_UP = 0.09  # rad
_MOST_LIFTS = 4


def edit_angles(parts: Parts, time: Floats, angles: Floats, loading: Loading) -> Floats:
    """All of the model's coordinates, (frames, coordinates), with NaN where `angles` has it."""
    course = Course(parts, time, angles, loading)
    change = np.zeros_like(course.state[0])
    for limb in injured_limbs(parts):
        change[:, limb.joints] = _edit_limb(limb, course)
    moved = np.abs(change).max(axis=0) > _UNSEEN
    if not moved.any():
        return np.array(angles, float)
    chart = course.chart
    moved[chart.planes] = moved[chart.elevations] = moved[chart.planes] | moved[chart.elevations]
    edited = np.where(moved, chart.angles(chart.place(angles) + change), angles)
    whole = np.ascontiguousarray(np.where(np.isnan(edited), parts.values(None), edited))
    parts.skeleton_solver().locate(whole, parts.markers[:0])
    follows = moved[parts.tree.coordinates["leader"]] & ~np.isnan(edited)
    return np.where(follows, whole, angles)


def _edit_limb(limb: Limb, course: Course) -> Floats:
    """Where a foot then swings through the floor, the joints that kept up aim to lift it clear."""
    floor = Floor(limb, course)
    lift = np.zeros((len(course.time), len(limb.joints)))
    departures = _follow(limb, course, floor, lift)
    able = np.abs(departures).max(axis=0) < _KEPT_UP
    for _ in range(_MOST_LIFTS):
        if (more := floor.clearing(departures, able)) is None:
            break
        lift += more
        departures = _follow(limb, course, floor, lift)
    return departures


def _follow(limb: Limb, course: Course, floor: Floor, lift: Floats) -> Floats:
    """The departure of each of the limb's joints, by implicit Euler steps."""
    h, goal = course.step, course.state.copy()
    goal[:, :, limb.joints] += filters.differentiate(lift, 0, 1 / h)
    judged = course.loading.supported if limb.walks else np.ones(len(course.time), bool)
    departures, soles = lift.copy(), None
    d = rate = slip = lift[0] * 0
    for t in range(len(course.time)):
        aim = d + h * (rate - h * _RETURN**2 * d) / (1 + h * _RETURN) ** 2
        if judged[t]:
            step = _Step(limb, course, floor, t, goal[:, t : t + 1], d, rate)
            aim, slip = step.take(aim, slip, soles)
            soles = floor.soles()
        else:
            slip, soles = 0 * slip, None
        rate, d = (aim + slip - d) / h, aim + slip
        departures[t] += d
    return departures


@dataclass
class _Step:
    limb: Limb
    course: Course
    floor: Floor
    frame: int
    goal: Floats  # (3, 1, coordinates)
    departure: Floats  # from the goal a step ago, and its rate
    rate: Floats

    def _look(self, state: Floats) -> Forces:
        course, t = self.course, self.frame
        motion = course.chart.channels(self.limb.solver, state, course.step)
        return self.limb.look(motion, course.links, course.wrenches[t : t + 1])

    def _arrive(self, departure: Floats) -> tuple[Forces, Floats, Floats]:
        """The forces on ending the step there, the links' twists, and the resistance."""
        h, state = self.course.step, self.goal.copy()
        rate = (departure - self.departure) / h
        state[:, 0, self.limb.joints] += [departure, rate, (rate - self.rate) / h]
        forces, twists = self._look(state), self.limb.twists()
        return forces, twists, self.limb.resistance(forces, twists, h)

    def take(self, aim: Floats, slip: Floats, before: Floats | None) -> tuple[Floats, Floats]:
        """Where the limb aims, and by how much it misses. `before` is where the soles were."""
        limb, floor, t = self.limb, self.floor, self.frame
        forces = self._look(self.course.state[:, t : t + 1])
        excused, original = limb.lacking(forces), floor.soles()
        before = original if before is None else before
        # The original may go beyond the model's range.
        lower = np.minimum(limb.range[0], forces.x) - self.goal[0, 0, limb.joints]
        upper = np.maximum(limb.range[1], forces.x) - self.goal[0, 0, limb.joints]
        if floor.bears(t):
            # Muscles do not resist a floor that lays the foot flat.
            _, twists, resistance = self._arrive(aim)
            aim = aim + give_way(
                resistance, 0 * aim, *floor.stops(t, twists, original, before), 0 * aim
            )
        # A joint that the injury spares stays put if even the healthy model cannot steady it. So do
        # spared fingers, since models lack the small muscles for that.
        held = limb.spared & (limb.fingers | (np.abs(excused) > limb.slight))
        ends = limb.stops(np.where(held, 0, aim - lower), np.where(held, 0, upper - aim))
        for _ in range(_MOST_PASSES):
            forces, twists, resistance = self._arrive(aim + slip)
            needed, pulls = limb.balance(forces, injured=True)
            flat, room = floor.stops(t, twists, original, before)
            columns = np.vstack([pulls, ends[0], flat])
            gaps = np.concatenate([np.zeros(len(pulls)), ends[1], room - flat @ slip])
            last = slip
            slip = give_way(resistance, needed - excused - resistance @ slip, columns, gaps, slip)
            if np.abs(slip - last).max() < _SETTLED:
                break
        return aim, slip
