"""Whether the measured forces can be what is carrying a floating body."""

import numpy as np

from myostage.model.model import Parts
from myostage.signals.gaps import runs, widened
from myostage.support.arrays import Bools, Floats

# Residual force as a share of body weight, or of the measured force where that is greater. A
# stretch that passes the first is unsupported for as long as it stays above the second.
_CLEARLY, _STILL = 0.25, 0.1
_BRIEFEST = 0.04  # s; an unfiltered impact is over sooner
_MARGIN = 0.05  # s; a missed step starts and ends with a light load


class Support:
    def __init__(self, parts: Parts) -> None:
        coordinates = parts.tree.coordinates
        self._weight = parts.weight
        self._slides = np.flatnonzero(coordinates["root"] & coordinates["slides"])

    def residual(self, moments: Floats) -> Floats:
        """The force (N) that the root's sliding coordinates had to supply, in each frame."""
        size: Floats = np.sqrt((moments[:, self._slides] ** 2).sum(axis=1))
        return size

    def _share(self, moments: Floats, measured: Floats) -> Floats:
        scale = np.maximum(np.sqrt((measured**2).sum(axis=1)), max(self._weight, 1.0))
        share: Floats = self.residual(moments) / scale
        return share

    def fails(self, moments: Floats, measured: Floats) -> Bools:
        """Frame by frame, from the total measured force (frames, 3)."""
        return self._share(moments, measured) > _CLEARLY

    def failing_stretches(self, moments: Floats, measured: Floats, rate: float) -> Bools:
        """The same with hindsight, which finds where each stretch begins and ends."""
        share = self._share(moments, measured)
        failing = np.zeros(len(share), bool)
        for start, stop in runs(share > _STILL):
            clearly = np.count_nonzero(share[start:stop] > _CLEARLY)
            failing[start:stop] = clearly >= min(_BRIEFEST * rate, stop - start)
        return widened(failing, round(_MARGIN * rate)) & ~np.isnan(share)
