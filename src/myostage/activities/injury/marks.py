"""What a click injures, and how the injuries are listed and drawn."""

import numpy as np

from myostage.activities.injury import messages
from myostage.analysis.injury.assessment import assessment
from myostage.analysis.layers.skin import FAT
from myostage.analysis.wound.placing import SIDES, Anatomy, vector
from myostage.analysis.wound.profiles import PROFILES, USUAL
from myostage.analysis.wound.track import cut_short
from myostage.analysis.wound.words import bone_label, findings
from myostage.model import transforms
from myostage.model.anatomy import muscle_name
from myostage.model.injury.kinds import Fracture, Injury, Palsy, Tear, Weakness, Wound
from myostage.model.injury.names import find_body
from myostage.model.injury.nerves import NERVES
from myostage.model.model import Model, Parts, parts_of
from myostage.support.errors import MyostageError

CHOICES = messages.InjuryChoices(
    [messages.Nerve(name, list(nerve.levels), nerve.usual) for name, nerve in NERVES.items()],
    [messages.Choice(name, profile.title) for name, profile in PROFILES.items()],
)


def injury_of(command: messages.Injure, anatomy: Anatomy) -> Injury:
    """The anatomy holds the pose that the operator saw."""
    if command.kind == "palsy":
        return Palsy(command.name, command.side, command.level, command.share)
    if command.kind == "weakness":
        return Weakness(command.side, command.share)
    if command.kind == "wound":
        return _wound(command, anatomy)
    name, tear = command.name, command.kind == "tear"
    if command.sight is not None:
        first = anatomy.first_muscle if tear else anatomy.first_bone
        distance, name = first(*_ray(command.sight))
        if not np.isfinite(distance):
            raise MyostageError(f"There is no {'muscle' if tear else 'bone'} there. Click on one.")
    return Tear(name, command.share) if tear else Fracture(name, command.share)


def _ray(sight: messages.Sight) -> tuple[np.ndarray, np.ndarray]:
    direction = vector(sight.direction, "line of sight", may_be_zero=False)
    return vector(sight.origin, "viewpoint"), direction / np.linalg.norm(direction)


def _wound(command: messages.Injure, anatomy: Anatomy) -> Wound:
    if command.sight is None:
        point, direction = anatomy.middle(command.name), np.array(SIDES["front"], float)
    else:
        point, direction = _ray(command.sight)
        # Skin that is not drawn must not catch a wound that was meant for what lies behind it.
        drawn = {"muscle": [anatomy.first_muscle, anatomy.first_bone], "bone": [anatomy.first_bone]}
        hits = [first(point, direction)[0] for first in drawn.get(command.sight.layer, [])]
        point = point + direction * min(filter(np.isfinite, hits), default=0.0)
    fat = FAT if command.fat is None else command.fat
    wound = anatomy.wound(point, direction, command.profile or USUAL, fat)
    if not wound.depth:
        raise MyostageError("That line misses the body, so nothing is harmed. Click on the body.")
    return wound


def describe(model: Model, anatomy: Anatomy, body: int, can_undo: bool) -> messages.Injuries:
    parts = parts_of(model)
    unnerved = [each for each in model.injuries if isinstance(each, Palsy | Weakness)]
    wounds = [each for each in model.injuries if isinstance(each, Wound)]
    fractures = parts.with_injuries(x for x in model.injuries if isinstance(x, Fracture))
    movements = [
        messages.Movement(
            each["movement"],
            float(np.mean(each["healthy_nm"])),
            float(np.mean(each["injured_nm"])),
            each["lost"],
        )
        for each in assessment(model)["movements"]
    ]
    return messages.Injuries(
        body,
        [_entry(each) for each in model.injuries],
        movements,
        (1 - parts.damage.passive).tolist(),
        (1 - parts.with_injuries(unnerved).damage.active).tolist(),
        [_cavity(parts, each) for each in wounds if each.profile in PROFILES and each.depth],
        [_break(parts, anatomy, name) for name in fractures.damage.bones if name in anatomy.bones],
        list(anatomy.bones),
        can_undo,
    )


def _entry(injury: Injury) -> messages.Entry:
    title = str(injury)
    if isinstance(injury, Tear):
        label = muscle_name(injury.muscle).label
        title = title.replace(injury.muscle, label[:1].lower() + label[1:])
    if isinstance(injury, Fracture | Wound):
        body = injury.body if isinstance(injury, Wound) else injury.bone
        title = title.replace(body, f"the {bone_label(body)}")
    return messages.Entry(title, findings(injury) if isinstance(injury, Wound) else [])


def _cavity(parts: Parts, wound: Wound) -> messages.Cavity:
    link, seat = parts.skeleton.seats[find_body(parts.spec, wound.body)]
    entry, direction = transforms.apply(seat, np.array(wound.entry)), seat[:3, :3] @ wound.direction
    table = cut_short(PROFILES[wound.profile].metres, wound.depth)
    return messages.Cavity(link, entry.tolist(), direction.tolist(), *table.tolist())


def _break(parts: Parts, anatomy: Anatomy, body: str) -> messages.Break:
    bone, link = anatomy.bones[body], parts.skeleton.seats[body][0]
    middle, radius = bone.waist()
    return messages.Break(link, middle.tolist(), bone.axis.tolist(), radius)
