"""What a session gives to those who listen."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from myostage.analysis.live import Instant
from myostage.analysis.session.arrivals import Arrival
from myostage.model.model import Model
from myostage.model.solver import Solver
from myostage.signals.series import Sample
from myostage.support.arrays import Floats


@dataclass(frozen=True)
class Update:
    """The body after a packet. `arrival.time` is its place on the session's clock."""

    arrival: Arrival
    model: Model
    instant: Instant
    delay: float  # s by which the filter holds the results back
    markers: Mapping[str, Floats] = field(default_factory=dict)  # in our axes; none for angles
    lines: Sample | None = None  # activations that were sent, in place of our own estimate
    solver: Solver | None = None  # placed at this pose, but only until the listener returns
    held: bool = False  # a commanded pose at rest, which stands until another comes
