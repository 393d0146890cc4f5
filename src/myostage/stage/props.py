"""What a program has put on the stage beside the body, and how it has dressed the body."""

import copy
import itertools
import time

import numpy as np
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from myostage.model.model import Model, parts_of
from myostage.stage import messages
from myostage.stage.figure import packed
from myostage.stage.props_files import PropFiles
from myostage.stage.props_values import MOST_POINTS
from myostage.streams.packets import Command
from myostage.support.errors import MyostageError, unknown_name

SHAPES = ("sphere", "box", "cylinder", "cone")
_MOST_OBJECTS, _MOST_MESHES, _MOST_TEXTS, _MOST_POINTS_IN_ALL = 256, 16, 32, 20_000
_POINT = 12  # bytes
_SIZES = {"trajectory": 0.008, "text": 0.08}  # m: the thickness, and the height of a line
_LARGEST_FACTOR = 10
_LOOKS = ("colour", "transparency", "visible", "size")
# A page that outlives the server must not take a new sound or view for one that it has had.
_SERIALS = itertools.count(time.time_ns() // 1000)


class Props:
    """Never changes: `after` gives the next state, so a refused packet leaves no trace."""

    def __init__(self, model: Model, files: PropFiles) -> None:
        self._files, parts = files, parts_of(model)
        seats = parts.skeleton.seats
        self._parts = {name: ("muscle", m) for m, name in enumerate(model.muscle_names)}
        self._parts |= {body.name: ("link", int(seats[body.name][0])) for body in parts.spec.bodies}
        self._clear()

    def _clear(self) -> None:
        self.objects: dict[str, messages.Prop] = {}
        self.looks: dict[tuple[str, int], messages.Look] = {}
        self.meshes: dict[str, messages.PropMesh] = {}
        self.camera: messages.Viewpoint | None = None
        self.sound: messages.Sound | None = None

    def after(self, commands: list[Command]) -> "Props":
        """The commands have been through `checked`, and their targets are names."""
        new = copy.copy(self)
        new.objects, new.looks, new.meshes = dict(new.objects), dict(new.looks), dict(new.meshes)
        for command in commands:
            new._apply(str(command.target), command)
        shapes = [each.shape for each in new.objects.values()]
        new.meshes = {name: mesh for name, mesh in new.meshes.items() if name in shapes}
        points = sum(len(each.points) for each in new.objects.values()) // _POINT
        for count, most, what in (
            (len(shapes), _MOST_OBJECTS, "objects"),
            (shapes.count("text"), _MOST_TEXTS, "texts"),
            (len(new.meshes), _MOST_MESHES, "different meshes"),
            (points, _MOST_POINTS_IN_ALL, "points of trajectories"),
        ):
            if count > most:
                raise MyostageError(f"The stage holds {most} {what} at most. Remove some first.")
        return new

    def message(self) -> messages.Props:
        objects, looks = list(self.objects.values()), list(self.looks.values())
        return messages.Props(objects, looks, self.camera, self.sound)

    def _apply(self, name: str, command: Command) -> None:
        _, feature, value = command
        if feature == "sound":
            self.sound = messages.Sound(next(_SERIALS), self._files.sound(value) if value else "")
        elif feature == "remove" and value is False:
            return
        elif (name, feature) == ("stage", "remove"):
            self._clear()
        elif name == "camera":
            self.camera = _viewpoint(command)
        elif name == "stage":
            raise unknown_name("feature", feature, ["sound", "remove"], name)
        elif name in self._parts:
            self._dress(name, command)
        elif feature == "remove":
            # Removing twice is no fault, as a sender may repeat itself in case of loss.
            self.objects.pop(name, None)
        else:
            self.objects[name] = _changed(self._object(name, command), command)

    def _object(self, name: str, command: Command) -> messages.Prop:
        """The one that is there, unless the command makes another kind."""
        _, feature, value = command
        there = self.objects.get(name)
        shape = {"text": "text", "trajectory": "trajectory", "extend": "trajectory"}.get(feature)
        if feature == "create" and value not in SHAPES:
            mesh = self._files.mesh(value, SHAPES)
            shape, self.meshes[mesh.name] = mesh.name, mesh
        elif feature == "create":
            shape = value
        if there is not None and shape in (None, there.shape):
            return there
        if shape is None:
            raise unknown_name("object, segment or muscle", name, [*self.objects, *self._parts])
        return messages.Prop(name, shape, [_SIZES.get(shape, 0.1)] * 3)

    def _dress(self, name: str, command: Command) -> None:
        _, feature, value = command
        part = self._parts[name]
        plain = messages.Look(part[0] == "muscle", part[1])
        look = self.looks.get(part, plain)
        if feature == "size" and (isinstance(value, list) or value > _LARGEST_FACTOR):
            raise MyostageError(f"The size of {name} is one factor, of {_LARGEST_FACTOR} at most.")
        if feature not in _LOOKS:
            raise unknown_name("feature", feature, _LOOKS, name)
        self.looks[part] = replace(look, **{feature: value})
        if self.looks[part] == plain:
            del self.looks[part]


def _changed(prop: messages.Prop, command: Command) -> messages.Prop:
    name, feature, value = command
    if feature == "create":
        return prop
    if feature in ("trajectory", "extend"):
        kept = prop.points if feature == "extend" else b""
        return replace(prop, points=(kept + packed(np.array(value)))[-MOST_POINTS * _POINT :])
    if feature == "size":
        return replace(prop, size=value if isinstance(value, list) else [value] * 3)
    if feature not in (features := ("position", "rotation", *_LOOKS, "text")):
        raise unknown_name("feature", feature, features, str(name))
    return replace(prop, **{feature: value})


def _viewpoint(command: Command) -> messages.Viewpoint:
    _, feature, value = command
    if feature == "pose":
        _, up, back = Rotation.from_euler("XYZ", value[3:]).as_matrix().T
        return messages.Viewpoint(next(_SERIALS), list(value[:3]), (-back).tolist(), up.tolist())
    if feature != "look":
        raise unknown_name("feature", feature, ["pose", "look"], "camera")
    forward = np.subtract(value[1], value[0])
    if (distance := np.linalg.norm(forward)) < 1e-6:
        raise MyostageError("The camera cannot look at its own position. Give two points apart.")
    up = [0.0, 1.0, 0.0] if forward[::2].any() else [1.0, 0.0, 0.0]
    return messages.Viewpoint(next(_SERIALS), list(value[0]), (forward / distance).tolist(), up)
