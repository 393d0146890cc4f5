"""Muscle shapes for the layers."""

from myostage.model.bones import Bones
from myostage.model.model import Parts
from myostage.model.shapes import MuscleShapes


class RelaxedShapes(MuscleShapes):
    def __init__(self, parts: Parts, bones: Bones) -> None:
        super().__init__(parts)
