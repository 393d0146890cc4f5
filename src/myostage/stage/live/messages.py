"""What the live panel and the server say to each other."""

from typing import Literal, TypeAlias

from msgspec import Struct

from myostage.stage.messages import Message, Quantity


class Source(Struct):
    url: str
    state: Literal["waiting", "live", "stale"]
    carries: list[str]
    rate_hz: float | None
    packets: int
    dropped: int
    late: int
    bad: int
    skipped: int
    restarts: int
    filter_delay_s: float | None
    latency_s: float | None
    problem: str


class Calibration(Struct):
    state: Literal["none", "rough", "standing", "fitting", "done", "failed"]
    progress: float
    text: str
    mass: float | None  # kg, if it has been given
    can_save: bool


class Recording(Struct):
    on: bool
    file: str  # empty if there has been none
    seconds: float
    problem: str


class Target(Struct):
    """A signal, and the band to keep it in. The band is in the unit shown."""

    quantity: Quantity
    name: str
    label: str
    unit: str
    low: float
    high: float


# ---- To a browser


class LiveStatus(Message):
    sources: list[Source]
    outputs: list[str]
    silence: str  # says so, if what is shown is not what is happening
    labels: list[str]  # what is estimated or synthesised in it
    warning: str  # why its numbers should not be trusted just now
    notes: list[str]
    calibration: Calibration
    recording: Recording


class Gauge(Message):
    target: Target | None
    value: float | None  # in SI units


ToBrowser: TypeAlias = LiveStatus | Gauge


# ---- From an operator's


class Connect(Message):
    url: str


class Disconnect(Message):
    url: str


class ShowLive(Message):
    demo: bool = False


class Calibrate(Message):
    mass: float | None


class Record(Message):
    on: bool


class Mark(Message):
    text: str


class SetGauge(Message):
    target: Target | None


FromBrowser: TypeAlias = Connect | Disconnect | ShowLive | Calibrate | Record | Mark | SetGauge
