"""Which steps the plates measured: not those that miss them, straddle an edge or share one."""

from collections.abc import Sequence

import numpy as np

from myostage.analysis.feet import LOADED
from myostage.analysis.ground import Ground
from myostage.analysis.loads import on_the_floor
from myostage.kernels.stance import Stance
from myostage.signals.gaps import runs, widened
from myostage.support.arrays import Bools, Floats

# Shares of body weight: a load that is surely there, and a total that is surely wrong.
_BEARING, _WRONG = 0.15, 0.25
# In foot lengths: how far the model's foot may lie from the real one, and a plate's centre of
# pressure from the line between two feet that share it.
_DOUBT, _ASIDE = 0.15, 0.4
_BRIEFEST = 0.04  # s
_LONGEST_STEP = 1.5  # s; a fault spoils its step this far each way
_BLEND = 0.05  # s


class Steps:
    """Judges the plates by the forces that were `estimated` (frames, feet, 6) without them."""

    def __init__(
        self, ground: Ground, rate: float, stance: Stance, estimated: Floats, floor: float
    ) -> None:
        parts, self._length, self._floor = ground.parts, ground.soles.length, floor
        self._up, self._weight, self._rate = parts.up, parts.weight, rate
        self._level = np.eye(3) - np.outer(parts.up, parts.up)
        self._stance, self._estimated = stance, estimated
        self._loads = self._pressing(estimated)
        # (frames, feet, 3, 3): heel, ball and toes, seen from above.
        points = stance.points[:, :, :, 0]
        self._midlines = (points[:, :, ::2] + points[:, :, 1::2]) @ self._level / 2

    def _pressing(self, wrenches: Floats) -> Floats:
        pressing: Floats = wrenches[..., :3] @ self._up / self._weight
        return pressing

    def _lasting(self, mask: Bools) -> Bools:
        out = np.zeros(len(mask), bool)
        for start, stop in runs(mask):
            out[start:stop] = stop - start >= min(_BRIEFEST * self._rate, len(mask))
        return out

    def shared(self, plate: Floats, others: Floats, corners: Floats | None) -> Bools:
        """The spells in which both feet press on one plate (frames, 6), and not on the `others`."""
        shared = np.zeros(len(plate), bool)
        if self._loads.shape[1] < 2:
            return shared
        both = (self._loads > LOADED).all(axis=1) & (self._pressing(plate) > _BEARING)
        point = on_the_floor(plate, self._up, self._floor)[:, 1] @ self._level
        heels, lines = self._midlines[:, :, 0], self._midlines[:, :, 2] - self._midlines[:, :, 0]
        along = ((point[:, None] - heels) * lines).sum(axis=2) / ((lines**2).sum(axis=2) + 1e-12)
        nearest = heels + np.clip(along, 0, 1)[:, :, None] * lines
        away = np.linalg.norm(nearest - point[:, None], axis=2) / self._length
        apart = np.linalg.norm(nearest[:, 0] - nearest[:, 1], axis=1) / self._length
        between = (away.min(axis=1) > np.maximum(_DOUBT, 0.2 * apart)) & (
            away.sum(axis=1) < apart + _ASIDE
        )
        # With the feet close together, only the load tells: no other plate has the lighter foot's.
        alone = self._pressing(others) < 0.5 * self._loads.min(axis=1)
        whole = self._pressing(plate) > self._loads.sum(axis=1) - 0.5 * self._loads.min(axis=1)
        doubled = alone & whole & (self._loads.min(axis=1) > _WRONG)
        sure = both & (
            doubled | (between & (self._pressing(others) < 0.9 * self._loads.max(axis=1)))
        )
        if corners is not None:
            points = on_the_floor(self._estimated, self._up, self._floor)[:, :, 1]
            on_it = (self._outside([corners], points) < -_DOUBT) & (self._loads > _BEARING)
            sure |= both & on_it.all(axis=1)
            # The estimate may be early or late, but a foot that is clear of the plate is not on it.
            sure &= (self._outside([corners], self._midlines).min(axis=2) < _DOUBT).all(axis=1)
        sure = self._lasting(sure)
        for start, stop in runs(both):
            shared[start:stop] = sure[start:stop].any()
        return shared

    def _outside(self, plates: Sequence[Floats], points: Floats) -> Floats:
        """Foot lengths from each point to the nearest plate's edge, negative on a plate."""
        distances = []
        for corners in plates:
            normals = np.cross(np.roll(corners, -1, axis=0) - corners, self._up)
            normals *= np.sign(((corners - corners.mean(axis=0)) * normals).sum(axis=1))[:, None]
            normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-12)
            distances.append((points @ normals.T - (corners * normals).sum(axis=1)).max(axis=-1))
        outside: Floats = np.min(distances, axis=0) / self._length
        return outside

    def overhanging(self, plates: Sequence[Floats]) -> Bools:
        """(frames, feet): a loaded foot's heel or ball is on the floor beside all these plates."""
        points = self._stance.points[:, :, :4, 0]
        down = points @ self._up < self._stance.lowest[:, :, :1] + 0.5 * _DOUBT * self._length
        off = ((self._outside(plates, points) > _DOUBT) & down).any(axis=2)
        return np.column_stack([self._lasting(each) for each in (off & (self._loads > _WRONG)).T])

    def unaccounted(self, measured: Floats, steady: Bools, shared: Bools) -> Bools:
        """(frames, feet): the `measured` forces do not carry the body, and this foot is why.

        The total is tested, because it is known better than each foot's share. Outside the
        `steady` frames it is not known well, and only a foot with no force at all counts. While a
        plate is `shared`, neither foot can be told from the other.
        """
        loads = self._pressing(measured)
        total, gaps = loads.sum(axis=1), self._loads - loads
        short = self._pressing(self._stance.needed) - total
        wrong = steady & (np.abs(short) > _WRONG * np.maximum(total, 1))
        blamed = gaps * np.sign(short)[:, None]
        faults = wrong[:, None] & (blamed > 0.4 * np.abs(short)[:, None])
        faults |= (short > _BEARING)[:, None] & (self._loads > _WRONG) & (loads < LOADED)
        faults[shared] = wrong[shared, None]
        return np.column_stack([self._lasting(each) for each in faults.T])

    def whole_steps(self, faults: Bools, measured: Floats) -> Bools:
        """Faults (frames, feet), spread over the steps that they are in."""
        touching = np.fmax(self._loads, self._pressing(measured)) > 0.2 * LOADED
        out = faults.copy()
        for f in np.flatnonzero(faults.any(axis=0)):
            for start, stop in runs(touching[:, f] | faults[:, f]):
                out[start:stop, f] = widened(
                    faults[start:stop, f], round(_LONGEST_STEP * self._rate)
                )
        return out


def eased(mask: Bools, rate: float) -> Floats:
    """1 where the mask is, falling smoothly to 0 just outside it."""
    reach = max(round(_BLEND * rate), 1)
    steps = np.sum([widened(mask, k) for k in range(reach + 1)], axis=0) / (reach + 1)
    smooth: Floats = steps * steps * (3 - 2 * steps)
    return smooth
