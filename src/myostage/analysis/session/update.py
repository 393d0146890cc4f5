"""What a session gives to those who listen."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from myostage.analysis.live import Instant
from myostage.analysis.session.arrivals import Arrival
from myostage.model.model import Model
from myostage.model.solver import Solver
from myostage.signals.series import Sample
from myostage.support.arrays import Floats


class Placed(NamedTuple):
    """The analysis's own solver, with its latest paths laid. Whoever holds `lock` may read it."""

    solver: Solver
    lock: threading.Lock


@dataclass(frozen=True)
class Update:
    """The body after a packet. `arrival.time` is its place on the session's clock."""

    arrival: Arrival
    model: Model
    instant: Instant
    delay: float  # s by which the filter holds the results back
    markers: Mapping[str, Floats] = field(default_factory=dict)  # in our axes; none for angles
    lines: Sample | None = None  # activations that were sent, in place of our own estimate
    placed: Placed | None = None
    held: bool = False  # a commanded pose at rest, which stands until another comes
