"""A C3D file's parameters and samples, as ezc3d reads them."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from myostage.support.arrays import Floats


def is_c3d(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(512)
    except OSError:
        return False
    return start[1:2] == b"P" and b"\0" in start and 0 < start[0] < 32


@dataclass
class C3dFile:
    path: Path
    parameters: dict[str, Any]  # by "GROUP:NAME", in capitals
    rate: float
    start: float  # s
    points: Floats  # (frames, points, 3) in the file's unit
    analogs: Floats  # (samples, channels)
    header_events: list[tuple[str, float]]

    @property
    def analog_time(self) -> Floats:
        samples = len(self.analogs)
        return self.start + np.arange(samples) * (len(self.points) / max(samples, 1) / self.rate)

    def texts(self, key: str, length: int = 0) -> list[str]:
        """A list of text with its continuations (LABELS2 ...), filled up to `length`."""
        found: list[str] = []
        for part in count(1):
            value = self.parameters.get(key if part == 1 else f"{key}{part}")
            if not isinstance(value, list):
                break
            found += [text.strip() for text in value]
        return [*found, *[""] * length][:length] if length else found

    def numbers(self, key: str) -> Floats:
        """Flat, in the file's order. Empty if there are none."""
        value = self.parameters.get(key)
        if not isinstance(value, np.ndarray):
            return np.zeros(0)
        return value.astype(float).ravel(order="F")


def open_c3d(path: Path) -> C3dFile:
    import ezc3d

    file = ezc3d.c3d(str(path))
    parameters = {
        f"{group}:{name}".upper(): each["value"]
        for group, members in file["parameters"].items()
        for name, each in members.items()
        if "value" in each
    }
    header, events = file["header"]["points"], file["header"]["events"]
    return C3dFile(
        path,
        parameters,
        header["frame_rate"],
        header["first_frame"] / header["frame_rate"],
        np.ascontiguousarray(file["data"]["points"][:3].T),
        file["data"]["analogs"][0].T,
        [e for e in zip(events["events_label"], events["events_time"]) if e[0]],
    )
