"""A model as plain, editable data, the same whichever format it came from. SI units, Y up."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import numpy as np
from msgspec import Meta

from myostage.model.force_laws import ForceLaw
from myostage.model.functions import IDENTITY, Function
from myostage.model.injury.kinds import Injury
from myostage.model.passive import PassiveLaw
from myostage.support.arrays import Floats, Ints

GROUND = "ground"

# "other" drives its joint only through curves. Files hold it unconverted, whatever their units.
Unit: TypeAlias = Literal["angle", "length", "other"]


@dataclass
class CoordinateSpec:
    name: str
    unit: Unit = "angle"
    default: float = 0.0
    lower: float = -math.inf
    upper: float = math.inf
    clamped: bool = False  # whether the range binds inverse kinematics
    locked: bool = False


@dataclass
class Coupling:
    """dependent = function(source)"""

    dependent: str
    source: str
    function: Function


@dataclass
class Motion:
    """A turn about, or a slide along, a unit axis, by function(coordinate)."""

    slides: bool
    axis: Floats
    coordinate: str
    function: Function = IDENTITY


# One step from a parent's frame towards its child's: a fixed 4 x 4 transform, or a motion.
Step: TypeAlias = Floats | Motion


@dataclass
class BodySpec:
    name: str
    parent: str
    steps: list[Step]
    mass: float
    centre: Floats
    inertia: Floats  # 3 x 3, about the centre of mass


@dataclass
class Station:
    """A point fixed to a body."""

    body: str
    position: Floats


@dataclass
class PointSpec(Station):
    """A path point. It slides by its `movers`, and counts while `condition` is within its range."""

    movers: list[Motion] = field(default_factory=list)
    condition: tuple[str, float, float] | None = None


@dataclass
class WrapSpec:
    """One muscle's use of a surface. `kernels.layout` has the codes and the meaning of `size`."""

    kind: int
    body: str
    frame: Floats
    size: tuple[float, float, float]
    first_point: int
    last_point: int
    axis: int = 0
    sign: float = 0.0
    method: int = 0
    side_site: Station | None = None


@dataclass
class MuscleSpec:
    name: str
    points: list[PointSpec]
    wraps: list[WrapSpec]
    law: ForceLaw
    max_force: float
    fibre_length: float
    slack_length: float
    pennation: float
    top_speed: float  # fibre lengths a second
    floor: float  # least and greatest activation
    ceiling: float = 1.0
    passive: PassiveLaw | None = None
    tendon: PassiveLaw | None = None  # how it yields to passive force; rigid if there is none


@dataclass(frozen=True, eq=False)
class Surface:
    """A triangle mesh. Its arrays are never written to, so copies of a spec share them."""

    vertices: Floats
    triangles: Ints

    def __deepcopy__(self, memo: object) -> "Surface":
        return self

    def moved(self, frame: Floats) -> "Surface":
        return Surface(self.vertices @ frame[:3, :3].T + frame[:3, 3], self.triangles)


@dataclass
class MeshSpec:
    """Part of how a body looks."""

    body: str
    frame: Floats  # 4 x 4, from the mesh to the body; it may stretch and mirror
    source: Surface | str  # or the name of its file
    fault: str = ""  # why it cannot be placed
    omit: Floats | None = None  # a box's corners in the body; loose parts inside it are not drawn


_Positive: TypeAlias = Annotated[float, Meta(gt=0, lt=1e4)]


@dataclass
class PlacedMarker:
    body: str
    position: tuple[float, float, float]
    weight: _Positive = 1.0
    meaning: str = ""

    @classmethod
    def at(cls, station: Station, weight: float, meaning: str) -> "PlacedMarker":
        x, y, z = station.position.tolist()
        return cls(station.body, (x, y, z), weight, meaning)

    @property
    def station(self) -> Station:
        return Station(self.body, np.array(self.position))


@dataclass
class SubjectSpec:
    """How a generic model is made one person's. This is what a subject file holds."""

    model: str
    model_file: str | None
    model_size: float
    mass_kg: _Positive
    mass_from: str
    fitted_to: str | None = None
    segments: dict[str, float] = field(default_factory=dict)  # each one's mean factor, to be read
    scales: dict[str, tuple[_Positive, _Positive, _Positive]] = field(default_factory=dict)
    markers: dict[str, PlacedMarker] = field(default_factory=dict)  # none: the model's own
    defaults: dict[str, float] = field(default_factory=dict)  # by coordinate
    held: list[str] = field(default_factory=list)  # coordinates that the markers cannot decide
    steadied: dict[str, _Positive] = field(default_factory=dict)  # weights of pulls to the default
    unmeasured_muscles: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class ModelSpec:
    name: str
    format: Literal["osim", "mjcf"]
    source: Path | None = None  # the file that it was read from
    gravity: Floats = field(default_factory=lambda: np.array([0.0, -9.80665, 0.0]))
    coordinates: list[CoordinateSpec] = field(default_factory=list)
    couplings: list[Coupling] = field(default_factory=list)
    bodies: list[BodySpec] = field(default_factory=list)  # parents first, without the ground
    markers: dict[str, Station] = field(default_factory=dict)
    muscles: list[MuscleSpec] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # what the file holds that plays no part
    changes: list[str] = field(default_factory=list)  # how this differs from the file
    meshes: list[MeshSpec] = field(default_factory=list)
    subject: SubjectSpec | None = None  # how it was fitted to a person
    injuries: tuple[Injury, ...] = ()  # `muscles` stay as they were in health
