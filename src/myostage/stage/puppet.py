"""A body that other programs pose, and its props. It takes packets, and needs no socket."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from myostage.analysis.components import WALTER_REED, Components
from myostage.analysis.dof_names import DofNames
from myostage.analysis.from_dflow import pose_of_bones
from myostage.analysis.retarget import Retargeter, figure_of
from myostage.model.model import Model, parts_of
from myostage.stage import messages
from myostage.stage.props import Props
from myostage.stage.props_files import PropFiles
from myostage.stage.props_values import REACH, checked
from myostage.streams.packets import Command, Packet
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

_MOST_NOTES = 20
_DEGREES = 6 * np.pi  # an angle beyond this is not in radians, and wrapping it would hide that


class Puppet:
    """`q` has every coordinate, though coupled ones are only filled in when a solver places it.

    `q` and `props` are replaced, never changed, so another thread may read them. `notes` says
    what in the packets was passed over.
    """

    def __init__(
        self,
        model: Model,
        components: Components = WALTER_REED,
        files: PropFiles | None = None,
        side: str = "r",
    ) -> None:
        self._model, self._components, self._names = model, components, DofNames(model, side)
        self.q: Floats = parts_of(model).values(None)
        self.props = Props(model, files or PropFiles())
        self.notes: list[str] = []
        self._shoulders: dict[str, Floats] = {}
        self._retargeter: Retargeter | None = None
        self._told: Props | None = None

    def apply(self, packet: Packet) -> None:
        """Its `bones` and `commands`: all of them, or none with a `MyostageError` to say why."""
        values: dict[str, float] = {}
        others, notes = [], []
        for command in map(checked, packet.commands):
            if command.feature == "motion":
                values |= self._named(command)
            elif isinstance(command.target, str):
                others.append(command)
            elif command.target in self._components.segments:
                others.append(command._replace(target=self._components.segments[command.target]))
            elif self._components.segments:
                raise MyostageError(f"Segment {command.target} is not in the component table.")
            else:
                notes.append("The component table has no segments, so their looks are passed over.")
        props = self.props.after(others) if others else self.props
        q = self._of_bones(packet.bones) if packet.bones else self.q
        if values:
            q = self._names.apply(q[None], values, self._shoulders)[0]
            idle = (name for name in values if values[name] and not self._names.coordinates(name))
            notes += (f"{name} is passed over: the model has no such free joint." for name in idle)
        self.q, self.props = q, props
        if notes:
            self.notes = list(dict.fromkeys([*self.notes, *notes]))[:_MOST_NOTES]

    def news(self) -> list[messages.ToBrowser]:
        """The props' messages that have changed since the last call. Publish them in order."""
        told, self._told = self._told, (props := self.props)
        if told is props:
            return []
        if told is not None and told.meshes.keys() == props.meshes.keys():
            return [props.message()]
        return [messages.PropMeshes(list(props.meshes.values())), props.message()]

    def _named(self, command: Command) -> dict[str, float]:
        target, _, value = command
        if isinstance(target, str):
            if not self._names.knows(target):
                raise self._names.unknown(target)
            if not self._names.coordinates(target):
                raise MyostageError(f"{self._model.name} has no free joint for {target}.")
            names: tuple[str, ...] = (target,)
        elif not (names := self._components.joints.get(target, ())):
            raise MyostageError(
                f"Joint {target} is not in the component table, which myostage model info prints."
            )
        values = value if isinstance(value, list) else [value]
        if len(values) != len(names):
            raise MyostageError(f"Joint {target} takes {len(names)} values, not {len(values)}.")
        for name, each in zip(names, values, strict=True):
            if abs(each) > _DEGREES and self._names.bends(name):
                raise MyostageError(f"{name} is {each:g}. Give radians, not degrees.")
        return dict(zip(names, values, strict=True))

    def _of_bones(self, bones: Mapping[str, ArrayLike]) -> Floats:
        triples = {name: np.asarray(value, float).reshape(1, -1) for name, value in bones.items()}
        for name, triple in triples.items():
            if triple.size != 3 or not (np.abs(triple) <= REACH).all():
                raise MyostageError(f"{name} is {triple[0]}. Give three numbers within 1000.")
        if self._retargeter is None:
            self._retargeter = Retargeter(figure_of(self._model, "D-Flow's motion"))
        root = triples.pop("root", None)
        # A script with no motion to send leaves zeros, which would sink the hips to the floor.
        root = root if root is not None and root.any() else None
        triples.setdefault("pelvis", np.zeros((1, 3)))
        q: Floats = pose_of_bones(self._retargeter.figure, triples, root, self._retargeter)[0]
        return np.where(np.isnan(q), self.q, q)
