"""What the sequence panel, the patient's page and the server say to each other."""

from typing import Literal, TypeAlias

from msgspec import Struct

from myostage.activities.sequence.player import Phase
from myostage.activities.sequence.steps import Sequence
from myostage.stage.messages import Message, Viewpoint


class Manner(Struct, frozen=True):
    """How a sequence is played to a patient."""

    drive: Literal["clock", "key", "emg", "follow"] = "clock"
    tolerance: float = 20.0  # degrees, for following
    sound: bool = False
    mirror: Literal["right", "left"] | None = None  # the missing or affected side
    from_intact: bool = False  # whether the live, intact side moves it, and not the sequence
    record: bool = False


class Shown(Struct):
    title: str
    movement: str  # with `side`, it names a picture
    side: str


class Prompt(Struct):
    phase: Phase
    now: Shown
    next: str
    slide: int
    slides: int
    countdown: int
    progress: float  # through the slide, 0 to 1
    pace: float | None  # None with no signal


class Running(Struct):
    clip: int
    manner: Manner
    viewpoint: Viewpoint | None
    prompt: Prompt | None  # None for a mirror with no sequence
    silent: bool  # whether the live source that it needs has stopped
    recording: bool


# ---- To a browser


class Guidance(Message):
    running: Running | None


class EffortStatus(Message):
    channels: list[str]
    channel: str
    measuring: Literal["rest", "effort"] | None
    measured: list[str]
    pace: float | None
    problem: str


ToBrowser: TypeAlias = Guidance | EffortStatus


# ---- From an operator's


class Preview(Message):
    sequence: Sequence


class Guide(Message):
    sequence: Sequence
    manner: Manner


class Steer(Message):
    action: Literal["pause", "resume", "stop"]


class SetEffort(Message):
    channel: str
    measure: Literal["rest", "effort"] | None = None


FromBrowser: TypeAlias = Preview | Guide | Steer | SetEffort


# ---- As JSON, under /api/sequence/


class Card(Struct):
    name: str
    title: str
    region: str
    seconds: float


class Contents(Struct):
    movements: list[Card]
    sequences: list[str]
    recordings: list[str]  # the newest first
    folder: str
    problems: list[str]


class Opened(Struct):
    sequence: Sequence
    notes: list[str]


class NewMovement(Struct):
    """From poses, or with none from `start` to `end` of the motion that was last on the stage."""

    title: str
    poses: list[dict[str, float]] = []
    seconds: float = 2.0
    start: float = 0.0
    end: float = 0.0


BODIES = (Contents, Opened, NewMovement)
