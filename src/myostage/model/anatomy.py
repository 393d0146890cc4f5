"""Plain anatomical names for the abbreviations that models give their muscles and coordinates."""

import re
from dataclasses import dataclass

from myostage.model.anatomy_coordinates import describe_coordinate
from myostage.model.anatomy_muscles import describe_muscle

_SIDE = r"(r|l|right|left)"
# Tried in turn: soleus_r, R_Soleus, knee_angle_r_beta.
_SIDE_MARKS = (rf"[_. -]{_SIDE}$", rf"^{_SIDE}[_. -]", rf"_{_SIDE}(?=_)")
_LIMBS = ("leg", "arm", "hand")


@dataclass(frozen=True)
class MuscleName:
    label: str  # of the action line: "Biceps brachii, long head (right)"
    group: str  # of the whole muscle: "Biceps brachii (right)"


@dataclass(frozen=True)
class CoordinateName:
    label: str  # "Hip flexion (right)"
    region: str  # "Right leg"


def muscle_name(name: str) -> MuscleName:
    """A name that is not known is only tidied. Numbered lines of one name form a group."""
    stem, side = split_side(name)
    known = describe_muscle(_key(stem))
    if known:
        muscle, part = known
        label = f"{muscle}, {part}" if part else muscle
    else:
        label = _tidied(stem)
        muscle = re.sub(r" \d+$", "", label)
    return MuscleName(_sided(label, side), _sided(muscle, side))


def coordinate_name(name: str) -> CoordinateName:
    """The label names the positive direction only where models agree on it."""
    stem, side = split_side(name)
    label, region = describe_coordinate(_key(stem)) or (_tidied(stem), "other")
    region = f"{side} {region}" if side and region in _LIMBS else region
    return CoordinateName(_sided(label, side), region.capitalize())


def split_side(name: str) -> tuple[str, str]:
    for mark in _SIDE_MARKS:
        if found := re.search(mark, name, re.IGNORECASE):
            side = "right" if found[1][0] in "rR" else "left"
            return name[: found.start()] + name[found.end() :], side
    return name, ""


def named_side(text: str) -> tuple[str, str]:
    """The same for what a person types, such as "Deltoid (left)"."""
    return split_side(re.sub(r"[()]", "", text).strip())


def _sided(text: str, side: str) -> str:
    return f"{text} ({side})" if side else text


def _key(stem: str) -> str:
    """One spelling for glut_max1, GlutMax1 and glut-max-1. Two numbers stay apart."""
    apart = re.sub(r"(?<=\d)[\W_]+(?=\d)", ".", stem.lower())
    return re.sub(r"(?<!\d)\.|\.(?!\d)|[_\s-]", "", apart)


def _tidied(stem: str) -> str:
    spaced = re.sub(r"_|(?<=[a-z])(?=[A-Z])|(?<=[a-z]{2})(?=\d)", " ", stem)
    text = " ".join(word.lower() if word[1:].islower() else word for word in spaced.split())
    return text[:1].upper() + text[1:] or stem
