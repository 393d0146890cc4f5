"""What a stream's channels mean. LSL and XDF describe them in the same XML."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from lxml import etree

from myostage.formats.emg import VOLTS
from myostage.formats.plates import STOOD_ON
from myostage.formats.points import METRES, distinct, length_unit
from myostage.model.spec import GROUND
from myostage.signals.trial import Load
from myostage.support.arrays import Floats, Ints
from myostage.support.errors import MyostageError, listed, unknown_name

Channel: TypeAlias = dict[str, str]  # label, type, unit and so on

# A stream of type Markers holds events, by LSL's custom, and has text for values.
TYPES = {
    "markers": ("mocap", "motion", "markers", "position"),
    "forces": ("force", "forces", "forceplate", "forceplates", "grf"),
    "emg": ("emg",),
}
RESULT_UNITS = {
    "angles": "radians or meters",
    "moments": "Nm or N",
    "activations": "normalized",
    "forces": "N",
    "ground_forces": "N, meters or Nm",
}
_POSITION = re.compile(r"(?is)(.+?)(?:[\W_]*pos(?:ition)?)?[\W_]*([xyz])")
_PART = re.compile(
    r"(?is)(.*?)[\W_]*(force_v|force_p|force|for|f|point|cop|p|torque|t)[\W_]*([xyz])(\d*)"
)
_PARTS = {"force_p": 1, "point": 1, "cop": 1, "p": 1, "torque": 2, "t": 2}
_LOAD_PARTS = (("Force", "N"), ("Point", "meters"), ("Torque", "Nm"))


def role_of(kind: str) -> str | None:
    """Which of `TYPES` a stream of numbers is."""
    plain = re.sub(r"[\W_]", "", kind).casefold()
    return next((role for role, types in TYPES.items() if plain in types), None)


def channels_of(info: etree._Element, count: int) -> list[Channel]:
    """Empty ones, if the stream describes none."""
    found = [
        {field.tag: (field.text or "").strip() for field in channel if isinstance(field.tag, str)}
        for channel in info.findall("desc/channels/channel")
    ]
    if found and len(found) != count:
        raise MyostageError(
            f"The stream {info.findtext('name')} has {count} channels, but describes {len(found)}."
        )
    return found or [{} for _ in range(count)]


def plain_channels(labels: Iterable[str], unit: str = "") -> list[Channel]:
    return [{"label": label, "unit": unit} for label in labels]


def marker_channels(names: Iterable[str]) -> list[Channel]:
    return [
        {"label": f"{name}_{axis}", "marker": name, "type": f"Position{axis}", "unit": "meters"}
        for name in names
        for axis in "XYZ"
    ]


def seat_of(load: Load) -> tuple[str | None, str, str]:
    return load.body, load.force_frame, load.point_frame


def load_channels(seats: Iterable[tuple[str | None, str, str]]) -> list[Channel]:
    return [
        {"label": f"FP{k}_{part}{axis}", "object": f"FP{k}", "type": part + axis, "unit": unit}
        | {"body": body or "", "frame": point_frame if part == "Point" else force_frame}
        for k, (body, force_frame, point_frame) in enumerate(seats, 1)
        for part, unit in _LOAD_PARTS
        for axis in "XYZ"
    ]


def load_values(loads: Sequence[Load]) -> Floats:
    """(loads, 3, 3): force, point and torque."""
    return np.array([(x.force, x.point, x.torque) for x in loads], float).reshape(-1, 3, 3)


def metres_in(unit: str, where: str) -> float | None:
    """None if no unit is given."""
    if unit and length_unit(unit) not in METRES:
        raise unknown_name("unit of length", unit, METRES, where)
    return METRES[length_unit(unit)] if unit else None


@dataclass(frozen=True)
class MarkerColumns:
    names: list[str]
    columns: Ints  # (markers, 3)
    unit: str


def marker_columns(channels: Sequence[Channel], where: str) -> MarkerColumns:
    """Rigid bodies' poses, confidences and the like are passed over."""
    found: dict[str, dict[str, int]] = {}
    for k, channel in enumerate(channels):
        kind, label = channel.get("type", "").casefold(), channel.get("label", "")
        match = _POSITION.fullmatch(label)
        name = channel.get("marker") or (match[1] if match else label)
        if re.match("orient|rot|conf|vel|acc|force|torque|angle", kind) or not name:
            continue
        if channel.get("object") and not channel.get("marker"):
            continue
        if re.fullmatch("position[xyz]", kind):
            found.setdefault(name, {}).setdefault(kind[-1], k)
        elif match:
            found.setdefault(name, {}).setdefault(match[2].lower(), k)
    whole = {name: [axes[a] for a in "xyz"] for name, axes in found.items() if len(axes) == 3}
    if not whole:
        raise MyostageError(
            f"{where} does not say which markers its channels hold. Label them like LASI_X, "
            "LASI_Y and LASI_Z."
        )
    columns = np.array(list(whole.values()))
    units = {length_unit(channels[k].get("unit", "")) for k in columns.flat} - {""}
    if len(units) > 1:
        raise MyostageError(f"{where} mixes the units {listed(sorted(units))}. Use one.")
    return MarkerColumns(list(whole), columns, "".join(units))


class LoadColumns:
    """Each load is a force and its point, and perhaps a free torque, in the lab's axes."""

    def __init__(self, channels: Sequence[Channel], where: str) -> None:
        found: dict[str, Ints] = {}
        for k, channel in enumerate(channels):
            typed = _PART.fullmatch(channel.get("type", "")) if channel.get("object") else None
            label = channel.get("label", "")
            if re.search(r"(?i)moment[\W_]*[xyz]\d*$", channel.get("type") or label):
                continue  # about some point that is not stated
            # OpenSim puts a side within the name: ground_force_r_vx.
            label = re.sub(r"(?i)(force|torque)_([rl]|\d)_", r"\2_\1_", label)
            if match := typed or _PART.fullmatch(label):
                name = channel["object"] if typed else match[1] + match[4]
                columns = found.setdefault(name or "plate", np.full((3, 3), -1))
                columns[_PARTS.get(match[2].lower(), 0), "xyz".index(match[3].lower())] = k
        found = {name: columns for name, columns in found.items() if columns[0].max() >= 0}
        if not found or any(columns[:2].min() < 0 for columns in found.values()):
            raise MyostageError(
                f"{where} must give each plate's force and centre of pressure in the lab's axes, "
                "labelled like FP1_ForceX and FP1_PointX."
            )
        self.names, self._columns = list(found), np.array(list(found.values()))
        firsts = [(channels[force], channels[point]) for force, point in self._columns[:, :2, 0]]
        self.seats = [
            (force.get("body") or None, force.get("frame") or GROUND, point.get("frame") or GROUND)
            for force, point in firsts
        ]
        self._factors = np.zeros(self._columns.shape)
        for at, k in np.ndenumerate(self._columns):
            if k >= 0:
                self._factors[at] = _factor(channels[k].get("unit", ""), at[1], where)

    def values(self, rows: Floats, metres: float) -> Floats:
        """(rows, loads, 3, 3). A point that has no unit has the markers', which is `metres`."""
        factors = np.nan_to_num(self._factors, nan=metres)
        values = np.where(self._columns < 0, 0.0, rows[:, self._columns])
        values[np.isinf(values)] = np.nan
        scaled: Floats = values * factors
        return scaled


def _factor(unit: str, part: int, where: str) -> float:
    plain = re.sub(r"newtons?|^n|[\W_]", "", unit.casefold())
    if part == 0 and plain not in ("", "kn"):
        raise MyostageError(f"{where} gives forces in {unit}. Give newtons.")
    if part == 0:
        return 1000.0 if plain else 1.0
    return metres_in(plain, where) or (np.nan if part == 1 else 1.0)


def emg_columns(channels: Sequence[Channel]) -> tuple[list[str], Floats]:
    """Names, and the factors that give volts. A channel of no known unit is left as it is."""
    names = [channel.get("label") or f"EMG {k}" for k, channel in enumerate(channels, 1)]
    units = [channel.get("unit", "").casefold() for channel in channels]
    return distinct(names, []), np.array([VOLTS.get(unit, 1.0) for unit in units])


def pushing(force: Floats, point: Floats, markers: Floats) -> float:
    """1 if a plate's forces (samples, 3) push towards the markers (samples, markers, 3), as those
    on the subject do, -1 if they are the forces on the plate, and 0 if nothing shows."""
    firm = np.linalg.norm(force, axis=1) > STOOD_ON
    towards = np.einsum("tk,tmk->tm", force[firm], markers[firm] - point[firm, None])
    return float(np.sign(np.nansum(towards)))
