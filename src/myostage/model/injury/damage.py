"""What a list of injuries leaves of each muscle and bone of one model."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from myostage.kernels.layout import Muscles
from myostage.model.injury import names
from myostage.model.injury.kinds import Fracture, Injury, Palsy, Tear, Weakness, Wound
from myostage.model.injury.nerves import supplied
from myostage.model.spec import ModelSpec
from myostage.support.arrays import Bools, Floats
from myostage.support.errors import MyostageError, listed, unknown_name


@dataclass(frozen=True)
class Damage:
    """Shares that remain, where 1 is whole. Arrays are by muscle."""

    active: Floats  # of the force that it can exert
    passive: Floats  # of the force with which it resists stretch: its uncut fibres
    bones: dict[str, float]  # of the cross-section, and so of the load, for each harmed body
    fat_m3: float  # lost

    def reaches(self, muscles: Muscles, coordinates: int) -> list[int]:
        """The coordinates, of so many, that a weakened muscle spans."""
        axes = np.unique(muscles.spans[np.repeat(self.active < 1, muscles.muscles["spans"])])
        return [int(axis) for axis in axes if axis < coordinates]

    def weaken(self, muscles: Muscles) -> Muscles:
        """An activation is then a share of what is left, and 0 where nothing is."""
        table = muscles.muscles.copy()
        table["max_force"] *= self.active
        table["floor"] *= self.active > 0
        return muscles._replace(muscles=table)


def assess(spec: ModelSpec, injuries: Iterable[Injury]) -> Damage:
    """Each injury takes its share of what the others left, so their order does not matter."""
    whole, driven = np.ones((2, len(spec.muscles)))
    bones: dict[str, float] = {}
    fat = 0.0
    for injury in injuries:
        broken = {}
        if isinstance(injury, Tear):
            whole[names.find_muscles(spec, injury.muscle)] *= 1 - injury.share
        elif isinstance(injury, Palsy):
            driven *= 1 - injury.share * _supply(spec, injury)
        elif isinstance(injury, Weakness):
            driven *= 1 - injury.share * _on_side(spec, injury.side)
        elif isinstance(injury, Fracture):
            broken = {injury.bone: injury.share}
        elif isinstance(injury, Wound):
            names.find_body(spec, injury.body)
            whole *= 1 - _cut(spec, injury)
            broken, fat = injury.bones, fat + injury.fat_m3
        else:
            raise MyostageError(
                f"Expected an injury but got {injury!r}. Give a Tear, Palsy, Fracture or Weakness."
            )
        for name, share in broken.items():
            body = names.find_body(spec, name)
            bones[body] = bones.get(body, 1.0) * (1 - share)
    active = whole * driven
    held = [{point.body for point in muscle.points} for muscle in spec.muscles if bones]
    for body, left in bones.items():
        active = np.where(_loading(spec, body, held), np.minimum(active, left), active)
    return Damage(active, whole, bones, fat)


def _cut(spec: ModelSpec, wound: Wound) -> Floats:
    own = [muscle.name for muscle in spec.muscles]
    for name in wound.muscles.keys() - own:
        raise unknown_name("muscle", name, own, spec.name)
    return np.array([wound.muscles.get(name, 0.0) for name in own])


def _on_side(spec: ModelSpec, side: str) -> Bools:
    found = np.array([names.line(muscle.name).side == side for muscle in spec.muscles], bool)
    if not found.any():
        raise MyostageError(f"{spec.name} has no muscles on the {side}. Choose the other side.")
    return found


def _supply(spec: ModelSpec, palsy: Palsy) -> Floats:
    beyond = supplied(palsy.nerve, palsy.level)
    lines = [names.line(muscle.name) for muscle in spec.muscles]
    shares = np.array([beyond.get(each.label, beyond.get(each.muscle, 0.0)) for each in lines])
    if not shares.any():
        raise MyostageError(
            f"{spec.name} has none of the muscles that the {palsy.nerve} nerve supplies beyond the "
            f"{palsy.level}: {listed(beyond, 3)}. Use a model that has, such as the built-in body."
        )
    supply: Floats = shares * _on_side(spec, palsy.side)
    return supply


def _loading(spec: ModelSpec, bone: str, held: list[set[str]]) -> Bools:
    """The muscles whose pull passes through a bone: they hold on to it, or reach past it."""
    beyond = {bone}
    for body in spec.bodies:
        if body.parent in beyond:
            beyond.add(body.name)
    found = [bone in each or not (each <= beyond or each.isdisjoint(beyond)) for each in held]
    return np.array(found, bool)
