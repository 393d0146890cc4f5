"""What a joint's two directions are called."""

import re

from myostage.model.anatomy import coordinate_name, split_side
from myostage.model.spec import CoordinateSpec

# By plain name, where the published models agree on the positive direction.
_WAYS = {
    "Hip rotation": ("Hip internal rotation", "Hip external rotation"),
    "Ankle dorsiflexion": ("Ankle dorsiflexion", "Ankle plantarflexion"),
    "Subtalar angle": ("Foot inversion", "Foot eversion"),
    "Shoulder elevation": ("Shoulder elevation", "Shoulder lowering"),
    "Shoulder plane of elevation": ("Shoulder horizontal flexion", "Shoulder horizontal extension"),
    "Shoulder rotation": ("Shoulder internal rotation", "Shoulder external rotation"),
    "Forearm pronation": ("Forearm pronation", "Forearm supination"),
}
_OPPOSITES = {"flexion": "extension", "extension": "flexion", "adduction": "abduction"}


def movement_names(coordinate: CoordinateSpec) -> tuple[str, str]:
    """For its positive and its negative direction, with the side."""
    stem, side = split_side(coordinate.name)
    label = coordinate_name(stem).label
    joint, _, way = label.rpartition(" ")
    if label in _WAYS:
        ways = _WAYS[label]
    elif label == "Knee angle" and abs(coordinate.lower + coordinate.upper) > 0.5:
        # A knee bends towards the longer end of its range.
        ways = ("Knee flexion", "Knee extension")
        ways = ways if coordinate.lower + coordinate.upper > 0 else (ways[1], ways[0])
    elif way in _OPPOSITES and re.match(r"Hip|Knee|Shoulder|Elbow|Wrist|Lumbar|\w+ finger", label):
        ways = (label, f"{joint} {_OPPOSITES[way]}")
    else:
        ways = (f"{label}, positive", f"{label}, negative")
    suffix = f" ({side})" if side else ""
    return ways[0] + suffix, ways[1] + suffix
