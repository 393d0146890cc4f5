"""What each feature's value may be. A packet with any other value is refused."""

import reprlib
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from myostage.streams.packets import Command
from myostage.support.errors import MyostageError, unknown_name

MOST_POINTS = 2000  # in one trajectory
REACH = 1000.0  # m from the origin, and radians
_LONGEST_TEXT = 500

_Number = Annotated[float, Meta(ge=-REACH, le=REACH)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Size = Annotated[float, Meta(gt=0, le=100)]
_Point = tuple[_Number, _Number, _Number]
_Name = Annotated[str, Meta(min_length=1, max_length=200)]


class _Rule(NamedTuple):
    kind: Any
    words: str


_RULES = {
    "motion": _Rule(_Number | list[_Number], "radians or metres, within 1000 of zero"),
    "create": _Rule(_Name, "a shape, or the name of a mesh"),
    "remove": _Rule(Annotated[int, Meta(ge=1, le=1)] | bool | None, "true or null"),
    "position": _Rule(_Point, "[x, y, z] in metres, within 1000 of zero"),
    "rotation": _Rule(_Point, "three angles in radians"),
    "size": _Rule(_Size | tuple[_Size, _Size, _Size], "one number or three, above 0 and to 100"),
    "colour": _Rule(
        tuple[_Share, _Share, _Share] | Annotated[str, Meta(pattern=r"^#[0-9a-fA-F]{6}\Z")] | None,
        '[red, green, blue] from 0 to 1, "#rrggbb" or null',
    ),
    "transparency": _Rule(Annotated[float, Meta(ge=0, le=100)], "0 (shown) to 100 (hidden)"),
    "visible": _Rule(bool | Annotated[int, Meta(ge=0, le=1)], "true or false"),
    "trajectory": _Rule(
        Annotated[list[_Point], Meta(max_length=MOST_POINTS)],
        f"a list of up to {MOST_POINTS} points [x, y, z]",
    ),
    "extend": _Rule(_Point, "one point [x, y, z]"),
    "text": _Rule(
        Annotated[str, Meta(max_length=_LONGEST_TEXT)], f"up to {_LONGEST_TEXT} characters"
    ),
    "sound": _Rule(_Name | None, "the name of a sound, or null for silence"),
    "pose": _Rule(tuple[(_Number,) * 6], "a position and three angles"),  # type: ignore[misc]
    "look": _Rule(tuple[_Point, _Point], "two points: from where, and at what"),
}
_SPELLINGS = {"color": "colour", "visibility": "visible", "angle": "motion"}


def checked(command: Command) -> Command:
    """With the feature's one spelling, and its value as floats and tuples."""
    target, feature, value = command
    if not 0 < len(str(target)) <= 100 or len(feature) > 100:
        raise MyostageError("An id or a feature has from 1 to 100 characters.")
    feature = _SPELLINGS.get(feature, feature)
    if (rule := _RULES.get(feature)) is None:
        raise unknown_name("feature", feature, _RULES)
    try:
        value = msgspec.convert(value, rule.kind)
    except (msgspec.ValidationError, OverflowError):
        found = reprlib.repr(value)
        raise MyostageError(f"The {feature} of {target} is {found}. Give {rule.words}.") from None
    if feature == "colour" and isinstance(value, str):
        value = tuple(each / 255 for each in bytes.fromhex(value[1:]))
    return Command(target, feature, value)
