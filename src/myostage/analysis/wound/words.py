"""What a wound damaged, in words."""

from myostage.model.anatomy import muscle_name
from myostage.model.injury.kinds import Wound
from myostage.support.errors import listed

UNSEEN = "A wound's harm to nerves, vessels and organs is not modelled."


def findings(wound: Wound) -> list[str]:
    """A line for each layer that it harmed."""
    if not wound.depth:
        return ["It misses the body."]
    muscles = [(muscle_name(name).label, share) for name, share in wound.muscles.items()]
    layers = ("Fibres cut", muscles), ("Bone section lost", list(wound.bones.items()))
    lines = [
        f"{title}: {listed(map(_part, sorted(parts, key=lambda each: -each[1])), 4)}."
        for title, parts in layers
        if parts
    ]
    return [*lines, f"Fat lost: {1e6 * wound.fat_m3:.1f} cm³.", UNSEEN]


def _part(part: tuple[str, float]) -> str:
    name, share = part
    return f"{name[:1].lower()}{name[1:]} {'under 1%' if share < 0.01 else format(share, '.0%')}"
