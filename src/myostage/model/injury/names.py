"""Finds the muscles and bones that an injury names."""

import re
from functools import lru_cache
from typing import NamedTuple

from myostage.model.anatomy import muscle_name, named_side
from myostage.model.spec import ModelSpec
from myostage.support.errors import unknown_name

_VASTI = ("Vasti", "Vastus intermedius", "Vastus lateralis", "Vastus medialis")
# What is spoken of as one muscle, and is several in most models.
_GROUPS = {
    "Biceps": ("Biceps brachii",),
    "Vasti": _VASTI,
    "Quadriceps": ("Rectus femoris", *_VASTI),
    "Hamstrings": ("Hamstrings", "Biceps femoris", "Semimembranosus", "Semitendinosus"),
    "Iliopsoas": ("Iliopsoas", "Iliacus", "Psoas major"),
    "Triceps surae": ("Gastrocnemius", "Soleus"),
}


class Line(NamedTuple):
    muscle: str  # "Biceps brachii"
    label: str  # "Biceps brachii, long head"
    side: str


@lru_cache(maxsize=4096)
def line(name: str) -> Line:
    stem, side = _sided(name)
    plain = muscle_name(stem.replace(",", ""))
    return Line(plain.group, plain.label, side)


def _sided(name: str) -> tuple[str, str]:
    stem, side = named_side(name)
    return stem, side or "right"


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def find_muscles(spec: ModelSpec, name: str) -> list[int]:
    """The line of that name, or else the lines of the muscle or the part that it stands for."""
    own = [muscle.name for muscle in spec.muscles]
    if name in own:
        return [own.index(name)]
    asked, lines = line(name), [line(each) for each in own]
    meant = {_letters(each) for each in _GROUPS.get(asked.label.capitalize(), [asked.label])}
    found = [
        m
        for m, each in enumerate(lines)
        if each.side == asked.side and meant & {_letters(each.muscle), _letters(each.label)}
    ]
    if not found:
        whole = [f"{each.muscle} ({each.side})" for each in lines]
        raise unknown_name("muscle", name, [*own, *whole], spec.name)
    return found


def find_body(spec: ModelSpec, name: str) -> str:
    own = [body.name for body in spec.bodies]
    found = [name] if name in own else [b for b in own if _sided(b.lower()) == _sided(name.lower())]
    if not found:
        raise unknown_name("bone", name, own, spec.name)
    return found[0]
