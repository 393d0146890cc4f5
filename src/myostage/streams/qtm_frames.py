"""QTM's settings and data packets, as our packets."""

import math
import struct
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from lxml import etree

from myostage.formats.xdf_channels import metres_in
from myostage.formats.xdf_chunks import from_xml
from myostage.signals.trial import Load
from myostage.streams.lab_links import Labels
from myostage.streams.lab_plates import LOADED, UNKNOWN, Held, LivePlate, OffPlateError
from myostage.streams.packets import Packet
from myostage.support.arrays import Floats

HEAD = struct.Struct("<II")  # a packet's or a component's size, with this, and its type
FRAME = struct.Struct("<qII")  # microseconds, frame number, components
ERROR, COMMAND, XML, DATA, NO_MORE_DATA = range(5)


def check_components(body: bytes) -> None:
    """The client trusts these sizes, and would go round for ever on a zero."""
    at = FRAME.size
    for _ in range(FRAME.unpack_from(body)[2]):
        size = HEAD.unpack_from(body, at)[0]
        if not HEAD.size <= size <= len(body) - at:
            raise ValueError("a component's size is wrong")
        at += size


class Decoder:
    def __init__(self, general: bytes, forces: bytes | None, options: Mapping[str, str]) -> None:
        settings = from_xml(general)
        self._rate = float(settings.findtext("General/Frequency") or "nan")
        names = [name.text or "" for name in settings.findall("The_3D/Label/Name")]
        self._labels = Labels(names, options.get("person"))
        self._in_lab, self._held = options.get("forces") == "lab", Held()
        self._plates: dict[int, tuple[LivePlate, float]] = {}
        self._metres = 0.001
        if forces is not None:
            self._read_plates(from_xml(forces))

    @property
    def components(self) -> list[str]:
        return ["3d", "force"] if self._plates else ["3d"]

    def _read_plates(self, settings: etree._Element) -> None:
        self._metres = metres_in(settings.findtext("Force/Unit_Length") or "", "QTM") or 0.001
        for k, plate in enumerate(settings.findall("Force/Plate"), 1):
            number = int(plate.findtext("Plate_ID") or plate.findtext("Force_Plate_Index") or k)
            corners = [
                [float(plate.findtext(f"Location/Corner{corner}/{axis}") or 0) for axis in "XYZ"]
                for corner in (1, 2, 3)
            ]
            self._plates[number] = (
                LivePlate(f"plate {number}", self._metres * np.array(corners)),
                float(plate.findtext("Frequency") or "nan"),
            )

    def packet(self, data: Any, arrived: float, complain: Callable[[str], None]) -> Packet:
        """`data` is the client's `QRTPacket`."""
        found = data.get_3d_markers()
        if found is None:
            raise ValueError("it has no markers")
        markers = self._labels.markers(np.array(found[1], float).reshape(-1, 3) / 1000)
        time, loads = data.timestamp / 1e6, []
        forces = data.get_force() if self._plates else None
        given = {plate.id: samples for plate, samples in forces[1]} if forces else {}
        for number, (plate, frequency) in self._plates.items():
            samples = given.get(number) or [None]
            # In step with the cameras, a frame's first sample is taken with its picture.
            in_step = abs(len(samples) * self._rate - frequency) < 1
            sample = self._held.sample(number, time, samples[0 if in_step else -1])
            try:
                loads.append(UNKNOWN if sample is None else self._load(plate, sample, markers))
            except OffPlateError as error:
                complain(f"{error} If QTM gives forces in the lab's axes, add ?forces=lab.")
                loads.append(UNKNOWN)
        rate = self._rate if 0 < self._rate < math.inf else None
        return Packet(
            arrived=arrived,
            time=time,
            number=data.framenumber,
            rate=rate,
            markers=markers,
            loads=loads,
        )

    def _load(self, plate: LivePlate, sample: Floats, markers: Mapping[str, Floats]) -> Load:
        sample[np.isinf(sample)] = np.nan
        force, moment, point = sample.reshape(3, 3) * [[1], [1], [self._metres]]
        if self._in_lab:
            force, moment, point = np.array([force, moment, point - plate.centre]) @ plate.axes.T
        if np.isnan(point[:2]).any() and abs(force[2]) <= LOADED:
            return plate.load(force, np.zeros(3), markers)
        # Going by the centre of pressure, the depth at which moments are taken does not matter.
        about_surface = np.array([point[1] * force[2], -point[0] * force[2], moment[2]])
        return plate.load(force, about_surface, markers)
