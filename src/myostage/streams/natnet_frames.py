"""NatNet's descriptions and frames, as our packets."""

import math
import re
import struct
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from myostage.signals.trial import Load
from myostage.streams.lab_links import Labels
from myostage.streams.lab_plates import UNKNOWN, Held, LivePlate, OffPlateError
from myostage.streams.packets import Packet
from myostage.support.arrays import Floats

HEAD = struct.Struct("<HH")  # a message's kind, and its size without this
CONNECT, SERVER_INFO, REQUEST, RESPONSE, ASK_DESCRIPTIONS, DESCRIPTIONS, _, FRAME = range(8)
CHANNELS = ("Fx", "Fy", "Fz", "Mx", "My", "Mz")
_UNITS = np.array([1.0, 0.0254, 0.01, 0.001])  # m; makers measure their plates in any of these


class Buffer:
    """In place of the client's own, which believes any count and misreads two fields."""

    def __init__(self, data: bytes) -> None:
        self.data, self.pointer = data, 0
        self._after_matrix = False

    def read(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self.data, self.pointer)
        self.pointer += struct.calcsize(f"<{layout}")
        return values

    def read_string(self, max_length: int = 0, static_length: bool = False) -> str:
        start, end = self.pointer, self.data.index(b"\0", self.pointer)
        self.pointer = start + max_length if static_length else end + 1
        return self.data[start:end].decode("utf-8", "replace")

    def read_float32_array(self, count: int) -> tuple[Any, ...]:
        values = self.read(f"{count}f")
        if self._after_matrix and count == 9:
            # The client reads three of a plate's corners, and Motive sends four. After three, the
            # third field would be the number of channels, as which no coordinate could pass.
            channels = struct.unpack_from("<I", self.data, self.pointer + 8)[0]
            self.pointer += 0 if 0 < channels <= 64 else 12
        self._after_matrix = count == 144
        return values

    def read_uint16(self) -> Any:
        return self.read("H")[0]

    def read_uint32(self) -> Any:
        return self.read("I")[0]

    def read_uint64(self) -> Any:
        return self.read("Q")[0]  # the client reads a C long, which on Windows has four bytes

    def read_float32(self) -> Any:
        return self.read("f")[0]

    def read_float64(self) -> Any:
        return self.read("d")[0]


class _Plate:
    def __init__(self, described: Any) -> None:
        self.plate = LivePlate(f"plate {described.id_num}", np.array(described.corners, float))
        names = [re.sub(r"[^a-z]", "", name.lower())[-2:] for name in described.channel_list]
        if described.channel_data_type or not {each.lower() for each in CHANNELS} <= set(names):
            raise ValueError(f"{self.plate.name} does not give calibrated Fx, Fy, Fz, Mx, My, Mz")
        self.channels = [names.index(each.lower()) for each in CHANNELS]
        stated, origin = described.width + described.length, np.array(described.position, float)
        unit = 1.0
        if 0 < stated < math.inf:
            unit = _UNITS[np.abs(np.log(_UNITS * stated / (2 * self.plate.half.sum()))).argmin()]
        if not (np.abs(unit * origin) < 1).all():
            raise ValueError(f"{self.plate.name} has its sensor a metre or more away")
        # From the sensor up to the middle of the surface. Many makers give the reverse.
        self._origin = unit * (-origin if origin[2] > 0 else origin)

    def load(self, sample: Floats, markers: Mapping[str, Floats]) -> Load:
        if not np.isfinite(sample).all():
            return UNKNOWN
        (fx, fy, fz), (x, y, z) = sample[:3].tolist(), self._origin.tolist()
        shift = [fy * z - fz * y, fz * x - fx * z, fx * y - fy * x]
        return self.plate.load(sample[:3], sample[3:] + shift, markers)


class Decoder:
    def __init__(self, descriptions: Any, options: Mapping[str, str]) -> None:
        """`descriptions` is the client's `DataDescriptions`."""
        sets = {each.name: each.marker_names for each in descriptions.marker_sets}
        if len(sets) > 1:
            sets.pop("all", None)  # it repeats the others
        if not any(sets.values()):
            raise ValueError("no markers are labelled. Stream a marker set or a skeleton")
        self._sizes = {name: len(labels) for name, labels in sets.items() if labels}
        labels = [
            f"{name or '_'}:{re.sub(f'^{re.escape(name)}[_:]', '', label)}"
            for name in self._sizes
            for label in sets[name]
        ]
        self._labels, self._held = Labels(labels, options.get("person")), Held()
        plates = [] if options.get("forces") == "none" else descriptions.force_plates
        self._plates = {each.id_num: _Plate(each) for each in plates if each is not None}

    def packet(
        self, frame: Any, arrived: float, rate: float | None, complain: Callable[[str], None]
    ) -> Packet:
        """`frame` is the client's `DataFrame`."""
        given = {each.model_name: each.marker_pos_list for each in frame.marker_sets}
        # Motive fills in a hidden marker from its skeleton, and says so only in this list.
        hidden = {each.pos for each in frame.labeled_markers or () if (each.param or 0) & 1}
        rows = []
        for name, size in self._sizes.items():
            positions = given.get(name, [(0, 0, 0)] * size)
            if len(positions) != size:
                raise ValueError(f"{name} has {len(positions)} markers, and {size} are named")
            rows += [(0, 0, 0) if position in hidden else position for position in positions]
        markers = self._labels.markers(np.array(rows, float))
        time, loads = frame.suffix.timestamp, []
        if not math.isfinite(time):
            raise ValueError(f"its time is {time}")
        readings = {each.id_num: each.channel_arrays for each in frame.force_plates or ()}
        for number, plate in self._plates.items():
            arrays = readings.get(number)
            # A frame's first sample is taken with its picture.
            first = [arrays[c][0] for c in plate.channels] if arrays and all(arrays) else None
            sample = self._held.sample(number, time, first)
            try:
                loads.append(UNKNOWN if sample is None else plate.load(sample, markers))
            except OffPlateError as error:
                complain(str(error))
                loads.append(UNKNOWN)
        number = frame.prefix.frame_number
        return Packet(
            arrived=arrived, time=time, number=number, rate=rate, markers=markers, loads=loads
        )
