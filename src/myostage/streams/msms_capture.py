"""Markers, forces and the sender's clock in the JSON form, so that any program can send them."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from myostage.signals.trial import Load
from myostage.streams.packets import Command, Packet
from myostage.support.errors import MyostageError

_FEATURES = frozenset(("marker", "load", "time", "frame", "rate"))
_MOST_MARKERS, _MOST_LOADS = 500, 32
_HIDDEN = (math.nan,) * 3
_Triple = tuple[float, float, float]
_Row = tuple[float, float, float, float, float, float, float, float, float]


def packet_of(commands: Sequence[Command], arrived: float) -> Packet:
    """Takes what was measured out of the commands, and leaves the rest as they are."""
    markers: dict[str, Any] = {}
    loads, others = [], []
    clock: dict[str, Any] = {}
    for command in commands:
        target, feature, value = command
        if feature == "marker":
            markers[str(target)] = _HIDDEN if value is None else value
        elif feature not in _FEATURES:
            others.append(command)
        elif feature == "load":
            row = _converted(
                value, _Row, f"The load {target}", "force, point and torque: 9 numbers"
            )
            body = None if isinstance(target, int) else target
            loads.append(Load(body, row[:3], row[3:6], row[6:]))
        else:
            kind = int if feature == "frame" else float
            clock[feature] = _converted(value, kind, f"The {feature}", "one number")
    if len(markers) > _MOST_MARKERS or len(loads) > _MOST_LOADS:
        raise MyostageError(
            f"A packet holds {_MOST_MARKERS} markers and {_MOST_LOADS} loads at most."
        )
    if markers:
        markers = _converted(
            markers, dict[str, _Triple], "A marker", "[x, y, z], or null if hidden"
        )
    if not abs(clock.get("frame", 0)) < 2**53 or not 0 < clock.get("rate", 1) < math.inf:
        raise MyostageError("The frame's number is too large, or its rate is not above zero.")
    return Packet(
        arrived=arrived,
        time=clock.get("time"),
        number=clock.get("frame"),
        rate=clock.get("rate"),
        markers=markers,
        loads=loads,
        commands=others,
    )


def _converted(value: Any, kind: Any, what: str, wanted: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise MyostageError(f"{what} is wrong ({error}). Give {wanted}.") from None


def commands_of(packet: Packet) -> list[Command]:
    """The other way. Lengths are rounded to a micrometre, which halves the packet."""
    clock = {"time": packet.time, "frame": packet.number, "rate": packet.rate}
    commands = [Command("stage", name, value) for name, value in clock.items() if value is not None]
    positions = np.array(list(packet.markers.values()), float).round(6).tolist()
    for name, xyz in zip(packet.markers, positions, strict=True):
        commands.append(Command(name, "marker", xyz if math.isfinite(sum(xyz)) else None))
    for k, load in enumerate(packet.loads, 1):
        row = np.array([load.force, load.point, load.torque], float)
        commands.append(Command(load.body or k, "load", row.round(6).ravel().tolist()))
    return [*commands, *packet.commands]
