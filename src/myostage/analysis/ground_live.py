"""Ground forces estimated one frame at a time, while the floor and the belt are being found."""

import math

import numpy as np

from myostage.analysis.floor import STRIDE, Setting, find_belts, find_level, with_speeds
from myostage.analysis.ground import AVERAGING, Ground, as_noise, excess
from myostage.analysis.loads import link_of
from myostage.kernels.touch import GROUND
from myostage.support.arrays import Bools, Floats

# All in seconds of frames in which something carries the body.
_FINDING = 0.75
_NOISE_MEMORY, _BELT_MEMORY, _FLOOR_MEMORY = 1.0, 2.0, 20.0
_OFTEN, _SELDOM = 0.03, 0.25  # between surveys, while finding and afterwards


class LiveGround:
    """`speeds` (feet,) are the belt speeds that are known, else NaN. They may be changed."""

    def __init__(self, ground: Ground, setting: Setting, rate: float) -> None:
        self._ground, self._setting, self._rate = ground, setting, rate
        parts, feet = ground.parts, ground.feet
        self.bodies = {body: link_of(parts, body, "A foot") for body in feet.bodies}
        self._links = np.array(list(self.bodies.values()))
        if setting.seated:
            self.bodies[ground.soles.seat] = link_of(parts, ground.soles.seat, "The seat")
        self._labels = {f"estimated_{side}" for side in feet.sides.values()}
        given = setting.belt_speed if setting.belt_speed is not None or not setting.seated else 0.0
        self.speeds = np.full(len(self._links), math.nan if given is None else given)
        self._grounds = np.zeros(1, GROUND)
        self._history = np.empty((math.ceil(_FLOOR_MEMORY * rate), len(self._links), 4))
        self._count, self._due, self._scatter = 0, 0.0, 0.0
        self._left, self._gain = np.zeros(6), 1 - math.exp(-2 / (AVERAGING * rate))
        self._unmeasured, self._follows = b"", False

    @property
    def floor(self) -> float:
        return float(self._grounds["floor"][0])

    def follows(self, unmeasured: Bools) -> bool:
        """Whether the markers so far say where the feet are."""
        if (key := unmeasured.tobytes()) != self._unmeasured:
            self._unmeasured, self._follows = key, self._ground.soles.follow(unmeasured)
        return self._follows

    def complete(self, motion: Floats, wrenches: Floats, on_feet: bool, settled: bool) -> set[str]:
        """Add to the links' wrenches (1, links, 6), and return flags.

        With measured loads `on_feet`, there is only a seat to add.
        """
        ground, stance = self._ground, self._ground.stance(motion)
        stance.needed[0] -= wrenches[0].sum(axis=0)
        self._survey(stance.lowest, self._setting.seated or ground.carried(stance.needed)[0])
        flags = set() if on_feet else self._labels.copy()
        given = self._setting.floor is not None and not math.isnan(sum(self.speeds))
        finding = not (on_feet or given) and self._count < _FINDING * self._rate
        if finding:
            flags.add("finding_ground")
        if self._setting.seated:
            feet = ground.rest(stance, self._grounds)[0] * (not on_feet)
            wrenches[0, self.bodies[ground.soles.seat]] += stance.needed[0] - feet.sum(axis=0)
            failing = self._follows and ground.upright(stance)[0]
        else:
            shared, left = ground.share(stance, self._grounds, ground.both)
            feet = shared[0]
            # Before the belt is found, or the filter has settled, what is left means nothing.
            failing = settled and not finding and self._leaves_too_much(left[0])
            failing = failing or (not feet.any() and ground.adrift(stance, shared)[0])
        wrenches[0, self._links] += feet
        return flags | {"unsupported"} if failing else flags

    def _leaves_too_much(self, left: Floats) -> bool:
        change = left - self._left
        self._left += self._gain * change
        self._scatter += (math.hypot(*change[:3]) - self._scatter) / (
            _NOISE_MEMORY * self._rate + 1
        )
        self._grounds["noise"] = noise = as_noise(self._scatter)
        return bool(excess(self._left, noise) > 1)

    def _survey(self, lowest: Floats, carried: bool) -> None:
        if carried:
            self._history[self._count % len(self._history)] = lowest[0]
            self._count += 1
        if self._count < self._due:
            return
        rate, length, floor = self._rate, self._ground.soles.length, self._setting.floor
        recent = lowest
        if self._count:
            self._due = self._count + rate * (_OFTEN if self._count < _FINDING * rate else _SELDOM)
            rows = np.arange(max(self._count - math.ceil(_BELT_MEMORY * rate), 0), self._count)
            recent, lowest = self._history[rows % len(self._history)], self._history[: self._count]
        level, slack = find_level(lowest, length, floor)
        apart = self._count >= STRIDE * rate
        belts = find_belts(recent, level + slack, length, self._ground.parts.up, apart)
        row = self._grounds[0]
        row["floor"], row["level"], row["slack"] = level if floor is None else floor, level, slack
        row["belts"][: len(belts)] = with_speeds(belts, self.speeds)
