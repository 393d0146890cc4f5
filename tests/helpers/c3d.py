"""Writes C3D files byte by byte from the format's description, so that ezc3d has no part in it."""

import struct

import numpy as np

INTEL, DEC, MIPS = 84, 85, 86


def _floats(values, processor):
    values = np.asarray(values, "<f4").ravel()
    if processor == DEC:
        return (4 * values).view("<u2").reshape(-1, 2)[:, ::-1].tobytes()
    return values.astype(">f4" if processor == MIPS else "<f4").tobytes()


def _words(values, processor):
    words = np.rint(np.ravel(values)).astype(np.int64) & 0xFFFF
    return words.astype(">u2" if processor == MIPS else "<u2").tobytes()


def _value(value, processor):
    """Type, dimensions and bytes. An array's last axis is the file's first dimension."""
    if isinstance(value, str | bytes):
        text = value.encode() if isinstance(value, str) else value
        return -1, [len(text)], text
    if isinstance(value, list) and all(isinstance(each, str | bytes) for each in value):
        texts = [each.encode() if isinstance(each, str) else each for each in value]
        width = max(map(len, texts), default=0)
        return -1, [width, len(texts)], b"".join(text.ljust(width) for text in texts)
    value = np.asarray(value)
    if value.dtype.kind == "i":
        return 2, value.shape[::-1], _words(value, processor)
    return 4, value.shape[::-1], _floats(value, processor)


def _section(parameters, processor):
    groups = list(dict.fromkeys(key.split(":")[0] for key in parameters))
    records = [(-k, name, b"\0") for k, name in enumerate(groups, 1)]
    for key, value in parameters.items():
        kind, shape, content = _value(value, processor)
        body = struct.pack("bB", kind, len(shape)) + bytes(shape) + content + b"\0"
        records.append((groups.index(key.split(":")[0]) + 1, key.split(":")[1], body))
    return b"".join(
        struct.pack("bb", len(name), group)
        + name.encode()
        + _words(len(body) + 2, processor)
        + body
        for group, name, body in records
    )


def _split(key, values):
    """Lists go on in LABELS2, LABELS3 and so on, after 255 items."""
    starts = range(0, max(len(values), 1), 255)
    return {f"{key}{k // 255 + 1 if k else ''}": values[k : k + 255] for k in starts}


def write_c3d(
    path,
    markers,
    analogs=None,
    parameters=None,
    *,
    rate=100.0,
    first=1,
    scale=-1.0,
    processor=INTEL,
    events=(),
):
    """`markers` and `analogs` are dicts, or lists of pairs, of names and samples as stored.

    A marker's NaN is stored as a leftover position with a negative residual. A positive `scale`
    stores integers. `parameters` adds to the usual ones, or with None removes one.
    """
    markers, analogs = (
        list(x.items() if isinstance(x, dict) else x or ()) for x in (markers, analogs)
    )
    frames = len(markers[0][1]) if markers else len(analogs[0][1]) // 10
    points = np.zeros((frames, len(markers), 4))
    for m, (_, positions) in enumerate(markers):
        points[:, m, :3] = np.asarray(positions) / max(scale, 0) if scale > 0 else positions
    points[np.isnan(points).any(axis=2)] = 7, 8, 9, -1
    samples = np.column_stack([x for _, x in analogs]) if analogs else np.zeros((frames, 0))
    ratio, last = len(samples) // frames, first + frames - 1
    given = {
        "POINT:USED": len(markers),
        "POINT:SCALE": scale,
        "POINT:RATE": rate,
        "POINT:DATA_START": 0,
        "POINT:FRAMES": min(frames, 65535),
        "POINT:UNITS": "mm",
        **_split("POINT:LABELS", [name for name, _ in markers]),
        "ANALOG:USED": len(analogs),
        "ANALOG:RATE": rate * ratio,
        "ANALOG:GEN_SCALE": 1.0,
        **_split("ANALOG:LABELS", [name for name, _ in analogs]),
        **_split("ANALOG:SCALE", np.ones(len(analogs))),
        **_split("ANALOG:OFFSET", np.zeros(len(analogs), int)),
        **(parameters or {}),
    }
    given = {key: value for key, value in given.items() if value is not None}
    blocks = (len(_section(given, processor)) + 6) // 512 + 1
    if "POINT:DATA_START" in given:
        given["POINT:DATA_START"] = blocks + 2
    header = bytearray(512)
    header[:24] = (
        b"\2P"
        + _words([len(markers), ratio * len(analogs), first, min(last, 65535), 0], processor)
        + _floats(scale, processor)
        + _words([blocks + 2, ratio], processor)
        + _floats(rate, processor)
    )
    header[298:302] = _words([12345, len(events)], processor)
    for k, (label, time) in enumerate(events):
        header[304 + 4 * k : 308 + 4 * k] = _floats(time, processor)
        header[396 + 4 * k : 400 + 4 * k] = label.encode().ljust(4)
    section = (bytes([1, 80, blocks, processor]) + _section(given, processor)).ljust(
        512 * blocks, b"\0"
    )
    rows = np.hstack([points.reshape(frames, -1), samples.reshape(frames, -1)])
    data = (_floats if scale < 0 else _words)(rows, processor)
    path.write_bytes(header + section + data + bytes(-len(data) % 512))
    return path
