"""What a wound damaged, in words."""

from myostage.model.anatomy import muscle_name, split_side
from myostage.model.injury.kinds import Wound

_MOST = 4
UNSEEN = "Harm to nerves, vessels and organs is not modelled."


def bone_label(body: str) -> str:
    stem, side = split_side(body)
    return f"{stem} ({side})" if side else stem


def findings(wound: Wound) -> list[str]:
    """A line for each layer that it harmed."""
    if not wound.depth:
        return ["It misses the body."]
    muscles = [(muscle_name(name).label, share) for name, share in wound.muscles.items()]
    bones = [(bone_label(name), share) for name, share in wound.bones.items()]
    layers = ("Fibres cut", muscles), ("Bone section lost", bones)
    lines = [f"{title}: {_worst(parts)}." for title, parts in layers if parts]
    return [*lines, f"Fat lost: {1e6 * wound.fat_m3:.1f} cm³.", UNSEEN]


def _worst(parts: list[tuple[str, float]]) -> str:
    """With semicolons, since a muscle's name may hold a comma."""
    worst = [_part(each) for each in sorted(parts, key=lambda each: -each[1])[:_MOST]]
    return "; ".join(worst + [f"and {len(parts) - _MOST} more"] * (len(parts) > _MOST))


def _part(part: tuple[str, float]) -> str:
    name, share = part
    return f"{name[:1].lower()}{name[1:]} {'under 1%' if share < 0.01 else format(share, '.0%')}"
