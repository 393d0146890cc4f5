"""The inputs that set the pace in closed loop. Each gives 0 to 1, or NaN if it has no signal."""

import math
import statistics
from typing import Literal

import numpy as np

from myostage.activities.sequence.compiler import Compiled
from myostage.analysis.polar_shoulder import wrapped
from myostage.formats.msm import RATE
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

FRESH = 0.5  # s for which an input stands, unless it is given again
MEASURING = 3.0  # s for a level of EMG
_REACTING = 1.0  # s at the start of that, which are not used
_DEAD_ZONE = 0.15  # of the way from rest to effort, so that noise at rest moves nothing
_LEAST_CONTRAST = 1.5  # of effort over rest
_MOVING = math.radians(3)


class Key:
    """Held on any page. A page says so again and again, so one that is lost lets go."""

    def __init__(self) -> None:
        self._held: dict[object, float] = {}

    def hold(self, page: object, down: bool, now: float) -> None:
        if down:
            self._held[page] = now
        else:
            self._held.pop(page, None)

    def pace(self, now: float) -> float:
        return float(any(now - at < FRESH for at in self._held.values()))


class Effort:
    """One channel's envelope, between the levels that it had at rest and in an effort."""

    def __init__(self, channel: str = "") -> None:
        self.channel, self.envelope, self.problem = channel, math.nan, ""
        self.levels: dict[str, float] = {}
        self.measuring: Literal["rest", "effort"] | None = None
        self._since, self._seen = 0.0, list[float]()

    def measure(self, level: Literal["rest", "effort"], now: float) -> None:
        self.measuring, self._since, self._seen, self.problem = level, now, [], ""

    def take(self, envelope: float, now: float) -> None:
        self.envelope = envelope
        if self.measuring is None or now - self._since < _REACTING:
            return
        self._seen.append(envelope)
        if not math.isfinite(envelope):
            self.measuring = None
            self.problem = f"{self.channel} has no signal. Check its source, and try again."
        elif now - self._since >= MEASURING:
            self.levels[self.measuring], self.measuring = statistics.median(self._seen), None
            if len(self.levels) == 2 and not self.ready:
                self.problem = (
                    f"The effort is under {_LEAST_CONTRAST:g} times the level at rest. Check the "
                    "electrode, or choose another channel, and set both again."
                )

    @property
    def ready(self) -> bool:
        return self.levels.get("effort", 0) > _LEAST_CONTRAST * self.levels.get("rest", math.inf)

    def pace(self) -> float:
        if not self.ready:
            return math.nan
        rest, effort = self.levels["rest"], self.levels["effort"]
        share = (self.envelope - rest) / (effort - rest)
        return float(np.clip((share - _DEAD_ZONE) / (1 - _DEAD_ZONE), 0, 1))


class Following:
    """Full speed within half of `tolerance` radians, and none beyond the whole of it.

    The distance is the root mean square over the joints that the present slide turns.
    """

    def __init__(self, compiled: Compiled, tolerance: float) -> None:
        if not 0 < tolerance < math.pi:
            raise MyostageError("The tolerance must lie between 0 and 180 degrees.")
        self._dofs, self._tolerance, body = compiled.body.dofs, tolerance, compiled.body
        # A hanging arm has no plane of elevation, so shoulders are compared in clinical angles.
        self._series = series = body.clinical(body.clinical(compiled.series, "right"), "left")
        turning = np.array([not self._dofs.slides(name) for name in series])
        starts = np.flatnonzero(np.diff(compiled.span_of_row, prepend=-1))
        high, low = (way.reduceat(series.values, starts) for way in (np.maximum, np.minimum))
        moving = (high - low > _MOVING) & turning
        self._moving = dict(zip(compiled.span_of_row[starts].tolist(), moving, strict=True))

    def pace(self, q: Floats | None, span: int, time: float) -> float:
        """`q` has all of the model's coordinates as streamed, with NaN for any that are lost."""
        if q is None:
            return math.nan
        columns = np.flatnonzero(self._moving.get(span, []))
        if not len(columns):
            return 1.0
        wanted = self._series.values[min(round(time * RATE), len(self._series.time) - 1), columns]
        found = self._dofs.read(q[None], [self._series.names[c] for c in columns])[0]
        distance = np.sqrt(np.mean(wrapped(found - wanted) ** 2))
        return float(np.clip(2 * (1 - distance / self._tolerance), 0, 1))
