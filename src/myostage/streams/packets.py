"""What every protocol is turned into, and what a source of it must do."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from numpy.typing import ArrayLike

from myostage.signals.series import Series
from myostage.signals.trial import Load


class Command(NamedTuple):
    """Sets one feature of a joint, a segment, an object or the stage itself."""

    target: str | int  # a name, or a component number
    feature: str
    value: Any  # what JSON can hold


@dataclass(frozen=True, kw_only=True)
class Packet:
    """One arrival, which applies whole or not at all. SI units, in the sender's own axes."""

    arrived: float  # on time.perf_counter's clock
    time: float | None = None  # on the sender's clock, if it has one
    number: int | None = None  # the sender's count of frames, which shows drops and reordering
    rate: float | None = None  # the frames a second that the sender states
    markers: Mapping[str, ArrayLike] = field(default_factory=dict)  # NaN where hidden
    loads: Sequence[Load] = ()  # at the markers' instant, or at `time` if there are no markers
    channels: Series | None = None  # a run of samples, such as EMG, on the sender's clock
    activations: Mapping[str, float] = field(default_factory=dict)  # by action line
    bones: Mapping[str, ArrayLike] = field(default_factory=dict)  # D-Flow's rotations, and "root"
    commands: Sequence[Command] = ()


class Sink(Protocol):
    """Called from a source's thread. None of these blocks for long or raises."""

    def take(self, packet: Packet) -> None: ...

    def refuse(self, reason: str) -> None:
        """Count a bad packet."""

    def waiting(self, reason: str) -> None:
        """Say why nothing is arriving, as when a server cannot be reached."""


class Source(Protocol):
    """Making one binds its port or checks its library, or else raises a `MyostageError`."""

    url: str

    def run(self, sink: Sink, stop: threading.Event) -> None:
        """Deliver packets, reconnecting as need be. Close and return soon after `stop` is set."""
