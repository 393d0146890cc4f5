"""Which landmark a marker's label stands for."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from myostage.model.landmarks import KEYPOINTS, LANDMARKS, MARKERS, SEGMENTS, is_placed

IGNORE = "ignore"
_ONLY_KEYPOINTS = re.compile(r"nose|neck|head|spinebase|[rl] (bigtoe|eye|footindex)")
_AUGMENTED = re.compile(r"(?i)_(study|augmenter)$")  # OpenCap's markers, predicted from keypoints
_SHORTENED = {"lateral": "lat", "medial": "med", "malleolus": "mal"}


def _readings(label: str) -> list[str]:
    """The label as an alias would have it: whole, and with each side that it may name in front."""
    label = _AUGMENTED.sub("", label.strip())
    whole = re.sub(r"[\s._-]", "", label).casefold()
    for word, short in _SHORTENED.items():
        whole = whole.replace(word, short)
    found = [whole]
    if match := re.fullmatch(r"(right|left|r|l)(.+)", whole):
        found.append(f"{match[1][0]} {match[2]}")
    # A last letter is a side only where it is set off, by punctuation or as a capital.
    if re.search(r"(?i:[\s._-][rl]|right|left)$|[a-z][RL]$", label):
        stem, side = re.split(r"(right|left|r|l)$", whole)[:2]
        found.append(f"{side[0]} {stem}")
    # HBM's first marker set has its side in the middle.
    if match := re.fullmatch(r"f([rl])thi", whole):
        found.append(f"{match[1]} thi")
    return found


@cache
def _patterns(keypoints: bool) -> re.Pattern[str]:
    table = KEYPOINTS if keypoints else MARKERS
    return re.compile("|".join(f"(?P<{name}>{each.aliases})" for name, each in table.items()))


def landmark_of(label: str, keypoints: bool = False) -> str | None:
    matches = (_patterns(keypoints).fullmatch(reading) for reading in _readings(label))
    return next((match.lastgroup for match in matches if match), None)


def recognise(labels: Sequence[str], given: Mapping[str, str] | None = None) -> dict[str, str]:
    """Each label's landmark, for those that have one. `given` holds a user's own meanings."""
    given = given or {}
    found = {}
    for label in labels:
        meaning = given.get(label)
        if meaning is None or meaning in SEGMENTS:
            continue
        if name := meaning if meaning in LANDMARKS else landmark_of(meaning):
            found[label] = name
    keypoints = are_keypoints(labels)
    for label in usable(labels):
        if label in given:
            continue
        name = landmark_of(label, keypoints)
        # One bone cannot have two markers on it, so the second is something else.
        if name and not (is_placed(LANDMARKS[name]) and name in found.values()):
            found[label] = name
    return found


def usable(labels: Sequence[str]) -> list[str]:
    """Without unlabelled points, and without keypoints where markers were predicted from them."""
    predicted = [label for label in labels if _AUGMENTED.search(label)]
    return predicted or [label for label in labels if not label.startswith("*")]


def are_keypoints(labels: Sequence[str]) -> bool:
    """Whether these come from a pose estimator, whose "knee" is the middle of the joint."""
    readings = {reading for label in usable(labels) for reading in _readings(label)}
    joints = {"r hip", "l hip"} <= readings and not readings & {"r asis", "r asi"}
    return joints and any(map(_ONLY_KEYPOINTS.fullmatch, readings))
