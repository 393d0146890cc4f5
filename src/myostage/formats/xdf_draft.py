"""Gathers samples into XDF's streams, and gives them out as whole chunks."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from myostage.formats import xdf_chunks as xdf
from myostage.support.arrays import Floats


@dataclass
class _Stream:
    number: int
    dtype: str | None  # None for text
    stamps: list[Floats] = field(default_factory=list)
    rows: list[Any] = field(default_factory=list)
    count: int = 0
    first: float = 0.0
    last: float = 0.0


class Draft:
    """A stream's channels are fixed, so other channels under the same name start a new one."""

    def __init__(self, header: Mapping[str, str]) -> None:
        self._streams: dict[tuple[Any, ...], _Stream] = {}
        info = xdf.as_xml({"version": "1.0", **header})
        self._ready = [xdf.MAGIC, xdf.chunk(xdf.FILE_HEADER, info)]

    def take(self, last: bool) -> bytes:
        """What to append to the file."""
        for stream in self._streams.values():
            self._ready += _drained(stream)
        if self._ready:
            self._ready.append(xdf.boundary())
        if last:
            self._ready += [_footer(stream) for stream in self._streams.values()]
        content, self._ready = b"".join(self._ready), []
        return content

    def _stream(
        self, key: tuple[Any, ...], dtype: str | None, describe: Callable[[], list[dict[str, str]]]
    ) -> _Stream:
        """`key` is the name, the type, the source, and whatever decides the channels."""
        if key not in self._streams:
            (name, kind, source, *_), described = key, describe()
            info = {"name": name, "type": kind, "channel_count": len(described)}
            # With a nominal rate, readers would smooth the stamps across dropped frames.
            info |= {"nominal_srate": 0, "source_id": source}
            info["channel_format"] = {None: "string", "f4": "float32", "f8": "double64"}[dtype]
            info["desc"] = {"channels": {"channel": described}}
            stream = self._streams[key] = _Stream(len(self._streams) + 1, dtype)
            same_clock = struct.pack("<dd", 0.0, 0.0)
            self._ready.append(xdf.chunk(xdf.HEADER, xdf.as_xml(info), stream.number))
            self._ready.append(xdf.chunk(xdf.OFFSET, same_clock, stream.number))
        return self._streams[key]

    def numbers(
        self,
        key: tuple[Any, ...],
        stamps: ArrayLike,
        values: ArrayLike,
        describe: Callable[[], list[dict[str, str]]],
        dtype: str = "f8",
    ) -> None:
        stamps = np.array(stamps, float).reshape(-1)
        if np.size(values):
            rows = np.asarray(values, dtype).reshape(len(stamps), -1)
            stream = self._stream(key, dtype, describe)
            stream.stamps.append(stamps)
            stream.rows.append(rows)

    def text(self, name: str, kind: str, source: str, stamp: float, text: str) -> None:
        stream = self._stream((name, kind, source), None, lambda: [{"label": name}])
        stream.stamps.append(np.array([stamp], float))
        stream.rows.append(str(text))


def _drained(stream: _Stream) -> list[bytes]:
    if not stream.stamps:
        return []
    stamps, rows = np.concatenate(stream.stamps), stream.rows
    stream.stamps, stream.rows = [], []
    stream.first = stream.first if stream.count else float(stamps[0])
    stream.count, stream.last = stream.count + len(stamps), float(stamps[-1])
    if stream.dtype is None:
        return [xdf.texts(stream.number, stamps.tolist(), rows)]
    return [xdf.numbers(stream.number, stamps, np.concatenate(rows))]


def _footer(stream: _Stream) -> bytes:
    info = {"first_timestamp": stream.first, "last_timestamp": stream.last}
    return xdf.chunk(xdf.FOOTER, xdf.as_xml(info | {"sample_count": stream.count}), stream.number)
