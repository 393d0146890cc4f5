"""What was measured: a whole `Trial`, or one `Frame` of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from myostage.signals.markers import ever_seen
from myostage.signals.series import Series
from myostage.signals.timing import interpolate, regular_times
from myostage.support.arrays import Bools, Floats
from myostage.support.errors import MyostageError

# With more frames than this, most data are kept in single precision, which halves their memory.
LONG_TRIAL = 100_000
_BLOCK = 1024


@dataclass(frozen=True)
class Load:
    """A force (N) through a point (m), and a torque (N m), on a body.

    They are in the world's frame unless `force_frame` or `point_frame` names a body. A load with no
    `body` is a force plate, and acts on whichever foot is nearest.
    """

    body: str | None
    force: ArrayLike
    point: ArrayLike
    torque: ArrayLike = (0.0, 0.0, 0.0)
    _: KW_ONLY
    force_frame: str = "ground"
    point_frame: str = "ground"


@dataclass(frozen=True)
class LoadRecord:
    """A `Load` over time, at its own rate. Its arrays are (samples, 3)."""

    name: str
    time: Floats
    body: str | None
    force: Floats
    point: Floats
    torque: Floats
    force_frame: str = "ground"
    point_frame: str = "ground"
    corners: Floats | None = None  # (4, 3), in order round a plate, where the file gives them

    def at(self, time: Floats, slack: float) -> Floats:
        """(times, 3, 3): force, point and torque. NaN beyond `slack` seconds from the record."""
        force, point, torque = (
            interpolate(self.time, each, time, slack)
            for each in (self.force, self.point, self.torque)
        )
        return np.stack([force, point, torque], axis=1)


@dataclass(frozen=True)
class Event:
    """A marked instant. A gait event has a side, and the label "strike" or "off"."""

    time: float
    label: str
    side: Literal["r", "l"] | None = None


@dataclass(frozen=True)
class Task:
    """Draws a coordinate towards a value: its default if `value` is None."""

    weight: float
    value: float | Series | None = None
    unit: Literal["degrees", "radians"] = "radians"  # of a series


@dataclass(frozen=True)
class Tracking:
    """How inverse kinematics weighs what it is given."""

    # If this is not None, only the markers in it are tracked.
    marker_weights: Mapping[str, float] | None = None
    tasks: Mapping[str, Task] = field(default_factory=dict)


EQUAL_TRACKING = Tracking()


@dataclass(frozen=True)
class Frame:
    """One instant: markers in metres (leave out, or give NaN for, a hidden one) and loads."""

    time: float
    markers: Mapping[str, ArrayLike] = field(default_factory=dict)
    _: KW_ONLY
    loads: Sequence[Load] = ()
    tracking: Tracking = EQUAL_TRACKING


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A recording. Get one from `myostage.load_trial`.

    `markers` has values shaped (frames, markers, 3). A trial read from a motion file has joint
    `angles` in their place, in the file's own `angle_unit`, which is None if it did not say.
    """

    name: str
    rate: float
    markers: Series | None = None
    angles: Series | None = None
    angle_unit: Literal["degrees", "radians"] | None = None
    loads: Sequence[LoadRecord] = ()
    emg: Series | None = None  # raw, at its own rate, under the file's names
    events: Sequence[Event] = ()
    mass: float | None = None  # kg, if the file gives the subject's
    belt: Series | None = None  # a treadmill's speeds in m/s, as the columns "r" and "l"
    filled: Bools | None = None  # the frames in which a gap in a marker was filled
    meanings: Mapping[str, str] = field(default_factory=dict)  # by label, from a mapping file
    tracking: Tracking = EQUAL_TRACKING
    span: tuple[float, float] = (-np.inf, np.inf)  # the times to analyse
    notes: Sequence[str] = ()  # what was guessed or mended in reading it
    files: Sequence[Path] = ()  # the data files that it came from
    dof_side: str | None = None  # set if `angles` has MSMS's names: the side of those with none

    @property
    def time(self) -> Floats:
        series = self.markers or self.angles
        return np.zeros(0) if series is None else series.time

    def rows(self, start: float, end: float) -> slice:
        """The frames from `start` to `end`, allowing for time stamps that were rounded."""
        slack = 0.05 / self.rate
        first = np.searchsorted(self.time, start - slack, "left")
        return slice(int(first), int(np.searchsorted(self.time, end + slack, "right")))

    def frames(self) -> Iterator[Frame]:
        """The frames in `span`, as a live source would give them, less any marker never seen."""
        if self.markers is None:
            raise MyostageError(f"{self.name} holds angles. Live analysis needs markers.")
        rows = self.rows(*self.span)
        seen = np.flatnonzero(ever_seen(self.markers.values))
        names = [self.markers.names[m] for m in seen]
        stamps, positions = self.time[rows], self.markers.values[rows]
        times = regular_times(self.time, self.rate)[rows]
        for first in range(0, len(times), _BLOCK):
            block = times[first : first + _BLOCK]
            sampled = [(record, record.at(block, 1 / self.rate)) for record in self.loads]
            for k in range(len(block)):
                loads = [
                    Load(r.body, *at[k], force_frame=r.force_frame, point_frame=r.point_frame)
                    for r, at in sampled
                ]
                markers = dict(zip(names, positions[first + k, seen], strict=True))
                yield Frame(float(stamps[first + k]), markers, loads=loads, tracking=self.tracking)
