"""Writes C3D files byte by byte from the format's description, so that ezc3d has no part in it."""

import struct

import numpy as np

import myostage

INTEL, DEC, MIPS = 84, 85, 86


def _floats(values, processor):
    values = np.asarray(values, "<f4").ravel()
    if processor == DEC:
        return (4 * values + 0).view("<u2").reshape(-1, 2)[:, ::-1].tobytes()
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


TIME = np.arange(2000) / 1000
SENSOR = np.array([0.004, -0.003, 0.04])  # from the middle of the surface, in the plate's axes
SPACING = 0.12, 0.2  # of a Kistler plate's sensors
CENTRE = np.array([0.9, -0.4, 0.0])
AXES = np.array([[0.6, 0.8, 0], [0.8, -0.6, 0], [0, 0, -1]])  # rows: the plate's x, y and z
CORNERS = CENTRE + [[0.2, 0.3, 0], [-0.2, 0.3, 0], [-0.2, -0.3, 0], [0.2, -0.3, 0]] @ AXES
CALIBRATION = np.diag([100, 110, 400, 9e4, 8e4, 4e4]) @ (np.eye(6) + 0.02 * np.tri(6, k=-1))


def step():
    """Force, centre of pressure and free torque in the lab, of a step from 0.7 to 1.3 s."""
    phase = np.clip((TIME - 0.7) / 0.6, 0, 1)[:, None]
    load = np.sin(np.pi * phase).round(12)
    force = load * ([-120, 30, 700] + phase * [240, 0, 0])
    return force, CENTRE + ([0.05, -0.15, 0] + phase * [0.04, 0.26, 0]) @ AXES, load * [0, 0, 3.0]


def walker(speed=1.5):
    """Markers in millimetres, which pass over the plate at 1 s."""
    path = CENTRE + np.outer(speed * (TIME[::10] - 1), [1, 0, 0])
    return {f"M{k}": 1000 * (path + np.array([0.02 * k, 0.01, 0.05 + 0.3 * k])) for k in range(4)}


def plate(kind, load=None, sensor=SENSOR):
    """The channels (samples, 6 or 8) and parameters of a plate under a load, in N and mm."""
    force, point, torque = load or step()
    force, point, torque = force @ AXES.T, (point - CENTRE) @ AXES.T, torque @ AXES.T
    sensor = sensor * [0, 0, 1] if kind in (1, 3) else sensor
    wrench = np.hstack([force, 1000 * (np.cross(point - sensor, force) + torque)])
    channels, origin = wrench, -1000 * sensor
    if kind == 1:
        channels = np.hstack([force, 1000 * point[:, :2], 1000 * torque[:, 2:]])
    if kind == 3:
        # Any forces at the four sensors that add up to the wrench will do.
        places = 1000 * np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) * [*SPACING, 0]
        sums = np.hstack([np.vstack([np.eye(3), np.cross(at, np.eye(3)).T]) for at in places])
        x, y, z = (wrench @ np.linalg.pinv(sums).T).reshape(-1, 4, 3).T
        channels = np.column_stack([x[0] + x[1], x[2] + x[3], y[0] + y[3], y[1] + y[2], *z])
        origin[:2] = places[0, :2]
    parameters = {
        "FORCE_PLATFORM:USED": 1,
        "FORCE_PLATFORM:TYPE": [kind],
        "FORCE_PLATFORM:ZERO": [0, 0],
        "FORCE_PLATFORM:CORNERS": 1000 * CORNERS[None],
        "FORCE_PLATFORM:ORIGIN": origin[None],
        "FORCE_PLATFORM:CHANNEL": 1 + np.arange(channels.shape[1])[None],
        "FORCE_PLATFORM:CAL_MATRIX": CALIBRATION.T[None],
    }
    return (wrench @ np.linalg.inv(CALIBRATION).T if kind == 4 else channels), parameters


def write_plate(path, channels, parameters, markers=None, **options):
    analogs = {f"A{k}": column for k, column in enumerate(channels.T)}
    return write_c3d(path, markers or walker(), analogs, parameters, **options)


def load_unturned(path, **options):
    return myostage.load_trial(path, up="y", forward="x", **options)
