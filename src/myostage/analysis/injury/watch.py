"""A live body's injury: which muscles are taking over, and what it can no longer do."""

import math

import numpy as np

from myostage.analysis.injury.consequences import compensating
from myostage.analysis.injury.course import BLIND, UNSUPPORTED
from myostage.analysis.injury.limb import injured_limbs
from myostage.kernels.frames import Outputs
from myostage.model.model import Parts
from myostage.support.arrays import Bools, Floats, Ints

_EVERY = 0.1  # s; judging takes longer than the rest of a frame
_MEMORY = 2.0  # s over which muscles are compared


class Watch:
    """`impossible` names movements and `compensating` whole muscles, the most marked first."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self._limbs = parts, injured_limbs(parts)
        self._healthy = parts.with_injuries(()).solver()
        self._means = np.zeros((2, 2, len(parts.spec.muscles)))
        self._seen_at = -math.inf
        self.impossible: tuple[str, ...] = ()
        self.compensating: tuple[str, ...] = ()

    def see(
        self,
        time: float,
        frame: tuple[Floats, Ints, Floats] | None,
        out: Outputs,
        flags: set[str],
        unmeasured: Bools,
    ) -> None:
        """`frame` is what the injured body's solver was given, and `out` what it gave."""
        if frame is None or not flags.isdisjoint(BLIND):
            self.impossible = self.compensating = ()
            return
        waited = abs(time - self._seen_at)
        if waited < _EVERY:
            return
        self._seen_at, lacking = time, {}
        both = [
            (each.activations[0], each.forces[0]) for each in (self._healthy.solve(*frame), out)
        ]
        now = np.where(np.isnan(both).any(axis=0), 0.0, both)
        judged = np.zeros(now.shape[2], bool)
        for limb in self._limbs:
            if limb.walks and not flags.isdisjoint(UNSUPPORTED):
                continue
            judged[limb.muscles] = True
            short = limb.shortfall(limb.look(*frame)) * ~unmeasured[limb.joints]
            for k in np.flatnonzero(short):
                lacking[limb.movements[k][int(short[k] < 0)]] = abs(short[k])
        self._means += (now * judged - self._means) * min(waited / _MEMORY, 1)
        self.impossible = tuple(sorted(lacking, key=lambda name: -lacking[name]))
        found = compensating(self._parts, self._means, self._means[:, 0])
        self.compensating = tuple(each["muscle"] for each in found)
