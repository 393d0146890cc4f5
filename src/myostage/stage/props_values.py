"""What each feature's value may be. A packet with any other value is refused.

These are not msgspec's constraints, because a union of a bounded number and a tuple crashes it.
"""

import re
import reprlib
from collections.abc import Callable
from typing import Any, TypeAlias

from myostage.streams.packets import Command
from myostage.support.errors import MyostageError, unknown_name

MOST_POINTS = 2000  # in one trajectory
REACH = 1000  # m from the origin, and radians
_LONGEST_TEXT, _LONGEST_NAME = 500, 100

_Test: TypeAlias = Callable[[Any], bool]


def _between(low: float, high: float) -> _Test:
    return lambda x: isinstance(x, int | float) and not isinstance(x, bool) and low <= x <= high


def _several(test: _Test, fewest: int, most: int | None = None) -> _Test:
    counts = range(fewest, (most or fewest) + 1)
    return lambda x: isinstance(x, list | tuple) and len(x) in counts and all(map(test, x))


def _text(pattern: str) -> _Test:
    return lambda x: isinstance(x, str) and bool(re.fullmatch(pattern, x, re.DOTALL))


def _nothing(value: Any) -> bool:
    return value is None


def _flag(value: Any) -> bool:
    return value in (True, False)


_number, _size = _between(-REACH, REACH), _between(1e-4, 100)
_point, _name = _several(_number, 3), _text(f".{{1,{_LONGEST_NAME}}}")
# What to ask for, then the tests of which a value must pass one.
_RULES: dict[str, tuple[str, *tuple[_Test, ...]]] = {
    "motion": (f"radians or metres, within {REACH} of zero", _number, _several(_number, 1, 6)),
    "create": ("a shape, or the name of a mesh", _name),
    "remove": ("true", _flag, _nothing),
    "position": (f"[x, y, z] in metres, within {REACH} of zero", _point),
    "rotation": ("three angles in radians", _point),
    "size": ("one number or three, from 0.0001 to 100", _size, _several(_size, 3)),
    "colour": (
        '[red, green, blue] from 0 to 1, "#rrggbb" or null',
        _several(_between(0, 1), 3),
        _text("#[0-9a-fA-F]{6}"),
        _nothing,
    ),
    "transparency": ("0 (shown) to 100 (hidden)", _between(0, 100)),
    "visible": ("true or false", _flag),
    "trajectory": (f"up to {MOST_POINTS} points [x, y, z]", _several(_point, 0, MOST_POINTS)),
    "extend": ("one point [x, y, z]", _point),
    "text": (f"text of up to {_LONGEST_TEXT} characters", _text(f".{{0,{_LONGEST_TEXT}}}")),
    "sound": ("the name of a sound, or null for silence", _name, _nothing),
    "pose": ("a position and three angles", _several(_number, 6)),
    "look": ("two points: from where, and at what", _several(_point, 2)),
}
_SPELLINGS = {"color": "colour", "visibility": "visible", "angle": "motion"}


def checked(command: Command) -> Command:
    """With one spelling for each feature, and one form for a colour and for a flag."""
    target, feature, value = command
    if not (_name(str(target)) and _name(feature)):
        raise MyostageError(f"An id or a feature has from 1 to {_LONGEST_NAME} characters.")
    feature = _SPELLINGS.get(feature, feature)
    if feature not in _RULES:
        raise unknown_name("feature", feature, _RULES)
    wanted, *tests = _RULES[feature]
    if not any(test(value) for test in tests):
        found = reprlib.repr(value)
        raise MyostageError(f"The {feature} of {target} is {found}. Give {wanted}.")
    if feature == "colour" and isinstance(value, str):
        value = [each / 255 for each in bytes.fromhex(value[1:])]
    elif feature in ("visible", "remove"):
        value = value is None or bool(value)
    return Command(target, feature, list(value) if isinstance(value, tuple) else value)
