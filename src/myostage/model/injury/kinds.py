"""The kinds of injury. Each is plain data, and names what it harms as a person would.

A `share` is what is lost, from 0 to 1. A name with no side means the right.
"""

import math
from numbers import Real
from typing import TypeAlias

import msgspec

from myostage.model.anatomy import named_side
from myostage.model.injury.nerves import find_level, find_nerve
from myostage.support.errors import MyostageError

_SIDES = {"r": "right", "right": "right", "l": "left", "left": "left"}

Vector: TypeAlias = tuple[float, float, float]


class _Injury(msgspec.Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    def _set(self, name: str, value: object) -> None:
        msgspec.structs.force_setattr(self, name, value)


class Tear(_Injury, frozen=True, tag="tear"):
    """`muscle` is one of a model's lines, such as BIClong_r, or a whole one: "left deltoid"."""

    muscle: str
    share: float = 1.0

    def __post_init__(self) -> None:
        self._set("share", _share(self.share, f"The tear of {_text(self.muscle, 'muscle')}"))

    def __str__(self) -> str:
        side = "" if named_side(self.muscle)[1] else " (right)"
        return f"Tear of {self.muscle}{side}, {_extent(self.share)}"


class Palsy(_Injury, frozen=True, tag="palsy"):
    """The muscles that a nerve supplies beyond `level`, which is its usual site unless given."""

    nerve: str
    side: str = "right"
    level: str = ""
    share: float = 1.0

    def __post_init__(self) -> None:
        self._set("nerve", find_nerve(_text(self.nerve, "nerve")))
        self._set("side", _side(self.side))
        self._set("level", find_level(self.nerve, self.level))
        self._set("share", _share(self.share, f"The {self.nerve} palsy"))

    def __str__(self) -> str:
        where = f"the {self.side} {self.nerve} nerve at the {self.level}"
        return f"Palsy of {where}, {_extent(self.share)}"


class Fracture(_Injury, frozen=True, tag="fracture"):
    """`bone` is one of a model's bodies, and `share` is of its cross-section."""

    bone: str
    share: float = 1.0

    def __post_init__(self) -> None:
        self._set("share", _share(self.share, f"The fracture of {_text(self.bone, 'bone')}"))

    def __str__(self) -> str:
        return f"Fracture of {self.bone}, {_extent(self.share)}"


class Weakness(_Injury, frozen=True, tag="weakness"):
    """Every muscle of one side loses a share of its active force, as after a stroke."""

    side: str
    share: float = 0.5

    def __post_init__(self) -> None:
        self._set("side", _side(self.side))
        self._set("share", _share(self.share, f"The weakness of the {self.side} side"))

    def __str__(self) -> str:
        return f"Weakness of the {self.side} side, {100 * self.share:.3g}% lost"


class Wound(_Injury, frozen=True, tag="wound"):
    """A penetrating wound, with what it was found to damage in the pose in which it was made.

    Its line starts at `entry` and runs `depth` metres along `direction`, in the frame of `body`.
    """

    body: str
    entry: Vector
    direction: Vector
    depth: float
    profile: str = ""
    muscles: dict[str, float] = {}  # the share of fibres cut, by the model's own names
    bones: dict[str, float] = {}  # the share of the cross-section lost, by body
    fat_m3: float = 0.0

    def __post_init__(self) -> None:
        for name in ("entry", "direction"):
            self._set(name, tuple(float(x) for x in getattr(self, name)))
        for name in ("depth", "fat_m3"):
            self._set(name, float(getattr(self, name)))
        for name in ("muscles", "bones"):
            shares = getattr(self, name).items()
            self._set(name, {part: _share(x, f"The wound to {part}") for part, x in shares})
        line = (*self.entry, *self.direction)
        if len(line) != 6 or not all(map(math.isfinite, line)) or not any(self.direction):
            raise MyostageError("A wound needs an entry and a direction, of three numbers each.")
        if not (0 <= self.depth < math.inf and 0 <= self.fat_m3 < math.inf):
            raise MyostageError("A wound's depth and its volume of fat must be zero or more.")

    def __str__(self) -> str:
        profile = f" ({self.profile})" if self.profile else ""
        return f"Wound{profile} at {self.body}, {100 * self.depth:.0f} cm deep"


Injury: TypeAlias = Tear | Palsy | Fracture | Weakness | Wound


def _share(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise MyostageError(
            f"{what} has a share of {value!r}. Give the share that is lost, from 0 to 1: a half "
            "is 0.5."
        )
    return float(value)


def _text(name: object, kind: str) -> str:
    if not isinstance(name, str) or not name.strip():
        raise MyostageError(f"Expected the name of a {kind} but got {name!r}.")
    return name


def _side(side: object) -> str:
    if str(side).casefold() not in _SIDES:
        raise MyostageError(f"The side is {side!r}. Give left or right.")
    return _SIDES[str(side).casefold()]


def _extent(share: float) -> str:
    return "complete" if share == 1 else f"{100 * share:.3g}%"
