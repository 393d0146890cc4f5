"""Where on the generic model each marker is expected, going by its label."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from myostage.analysis.subject.segments import Segments
from myostage.model.labels import recognise
from myostage.model.landmarks import LANDMARKS, SEGMENTS, Landmark, is_placed
from myostage.model.spec import GROUND, Station
from myostage.support.arrays import Floats
from myostage.support.errors import unknown_name

# The built-in body's right joints in the landmarks' millimetres, by the segment that starts there.
_JOINTS = {
    "thigh": (-56, -79, 77),
    "shank": (-56, -483, 76),
    "ankle": (-66, -883, 76),
    "arm": (-100, 474, 170),
    "elbow": (-93, 184, 158),
    "wrist": (-75, -70, 203),
}
_ENDS = {
    "thigh": ("thigh", "shank"),
    "shank": ("shank", "ankle"),
    "foot": ("ankle",),
    "arm": ("arm", "elbow"),
    "elbow": ("elbow",),
    "forearm": ("elbow", "wrist"),
    "hand": ("wrist",),
}
_MODELS_OWN = np.full(3, 0.03)  # m; the spread of a marker that only the model knows
ANYWHERE = np.full(3, 0.1)
# The models' shoulders and spines are cruder than their legs, and must not pull the pelvis about.
_PELVIS, _UPPER_BODY, _ON_A_STAND_IN = 4.0, 0.3, 0.1


@dataclass
class Expected:
    station: Station
    spread: Floats  # m, forward, up and right
    weight: float  # in inverse kinematics
    meaning: str

    @property
    def is_placed(self) -> bool:
        return bool(self.spread[0] < 0.05)


def weight_on(segment: str) -> float:
    legs = 1.0 if segment.startswith(("thigh", "shank", "foot")) else _UPPER_BODY
    return _PELVIS if segment == "pelvis" else legs


def expected_markers(
    segments: Segments, labels: Sequence[str], meanings: Mapping[str, str]
) -> dict[str, Expected]:
    """The model's own marker of that name or for that landmark, or else the landmark's place."""
    own = {n: m for n, m in segments.parts.spec.markers.items() if m.body != GROUND}
    by_name = {name.casefold(): name for name in own}
    own_meanings = recognise(list(own))
    by_landmark = {meaning: name for name, meaning in own_meanings.items()}
    landmarks = recognise(labels, meanings)
    found = {}
    for label in labels:
        meant, key = meanings.get(label, label), landmarks.get(label)
        name = by_name.get(meant.casefold())
        if key and own_meanings.get(name or "", key) != key:
            name = None  # the same label means another point in this marker set
        if key and name is None and is_placed(LANDMARKS[key]):
            name = by_landmark.get(key)
        if label in meanings and meant in SEGMENTS:
            if body := segments.carrier(meant):
                station = _middle_of(segments, body)
                found[label] = Expected(station, ANYWHERE, weight_on(meant), f"on the {meant}")
        elif key and (place := own[name] if name else _transferred(segments, LANDMARKS[key])):
            landmark, segment = LANDMARKS[key], segments.of_body[place.body]
            stand_in = landmark.segment == "head" != segment
            weight = _ON_A_STAND_IN if stand_in else weight_on(segment)
            found[label] = Expected(
                place, np.array(landmark.spread) / 1000, weight, landmark.meaning
            )
        elif name:
            weight = weight_on(segments.of_body[own[name].body])
            found[label] = Expected(own[name], _MODELS_OWN, weight, f"the model's {name}")
        elif label in meanings and not key:
            choices = [*LANDMARKS, *SEGMENTS, *own]
            raise unknown_name("landmark or segment", meant, choices, f"The meaning of {label}")
    _steady_lone_shoulders(segments, found)
    return found


def _steady_lone_shoulders(segments: Segments, found: dict[str, Expected]) -> None:
    """A scapula moves with its arm. With no marker on that arm, its own go on the trunk."""
    seen = {segments.of_body[each.station.body] for each in found.values()}
    for side in "rl":
        scapula, trunk = segments.carrier(f"girdle_{side}"), segments.carrier("trunk")
        if not (scapula and trunk) or seen & {f"arm_{side}", f"forearm_{side}"}:
            continue
        (start, turn), (origin, axes) = segments.frame_of(scapula), segments.frame_of(trunk)
        for each in found.values():
            if each.station.body == scapula:
                world = start + turn @ each.station.position
                each.station = Station(trunk, axes.T @ (world - origin))


def _middle_of(segments: Segments, body: str) -> Station:
    return Station(body, next(b.centre for b in segments.parts.spec.bodies if b.name == body))


def _transferred(segments: Segments, landmark: Landmark) -> Station | None:
    """As far from the nearest joint as on the built-in body, in proportion to the legs."""
    body, origins = segments.carrier(landmark.segment), segments.figure.origins
    if body is None:
        return None
    kind, _, side = landmark.segment.partition("_")
    position, mirror = np.array(landmark.position), np.array([1, 1, -1 if side == "l" else 1])
    anchors = [
        (mirror * _JOINTS[joint], origins[f"{joint}_{side}"])
        for joint in _ENDS.get(kind, ())
        if f"{joint}_{side}" in origins
    ]
    if not anchors:
        joints = ("thigh",) if kind == "pelvis" else ("arm", "thigh")
        anchors = [
            (np.array([1, 1, 0]) * _JOINTS[j], (origins[f"{j}_r"] + origins[f"{j}_l"]) / 2)
            for j in joints
            if f"{j}_r" in origins and f"{j}_l" in origins
        ][:1] or [(np.zeros(3), origins["pelvis"])]
    usual, actual = min(anchors, key=lambda pair: float(np.linalg.norm(pair[0] - position)))
    size = 1.0
    if "thigh_r" in origins and "ankle_r" in origins:
        leg = (origins["thigh_r"] - origins["ankle_r"])[1]
        size = 1000 * leg / (_JOINTS["thigh"][1] - _JOINTS["ankle"][1])
    origin, axes = segments.frame_of(body)
    return Station(body, axes.T @ (actual + size * (position - usual) / 1000 - origin))
