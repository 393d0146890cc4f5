"""The force plates of a C3D file, of types 1 to 4.

A plate's own axes have x from its second corner to its first, y from its fourth to its first, and
z into the floor. Its channels hold the force on the subject, in those axes.
"""

import re
from dataclasses import replace
from itertools import product

import numpy as np

from myostage.formats.c3d_layout import Layout, Parameters
from myostage.formats.plates import Plate, push_on_subject, remove_baseline
from myostage.formats.points import METRES
from myostage.signals.series import Series
from myostage.signals.trial import LoadRecord
from myostage.support.arrays import Floats

_CHANNELS = {1: 6, 2: 6, 3: 8, 4: 6}
_EDGE = 0.03  # m by which a sound centre of pressure may stray over the edge
_LARGEST_CORRECTION = 0.05  # m; Kistler's are a few millimetres


class _UnusableError(Exception):
    """Why a plate is left out."""


def c3d_plates(
    layout: Layout, analogs: Series, markers: Series, metres: float, notes: list[str]
) -> list[LoadRecord]:
    """`metres` is the length of the markers' unit. A plate that cannot be used only gets a note."""
    given, records = layout.parameters, []
    first, last = given.numbers("FORCE_PLATFORM:ZERO", 2).tolist()
    zero = layout.start + (max(first, 1) - 1) / layout.rate, layout.start + last / layout.rate
    for k in range(min(given.count("FORCE_PLATFORM:USED") or 0, 255)):
        own: list[str] = []
        try:
            plate = _plate(given, k, analogs, markers, metres, zero, own)
        except _UnusableError as reason:
            notes.append(f"Plate {k + 1} of {layout.path.name} is left out: {reason}.")
            continue
        records.append(plate.record())
        notes += own
    return records


def _part(given: Parameters, name: str, k: int, size: int) -> Floats:
    """One plate's share of a parameter."""
    values = given.numbers(f"FORCE_PLATFORM:{name}", (k + 1) * size)[k * size :]
    if np.isnan(values).any():
        raise _UnusableError(f"FORCE_PLATFORM:{name} has no values for it")
    return values


def _plate(
    given: Parameters,
    k: int,
    analogs: Series,
    markers: Series,
    metres: float,
    zero: tuple[float, float],
    notes: list[str],
) -> Plate:
    kind = int(_part(given, "TYPE", k, 1)[0])
    if kind not in _CHANNELS:
        raise _UnusableError(f"it is of type {kind}, and only types 1 to 4 are read")
    corners = _part(given, "CORNERS", k, 12).reshape(4, 3) * metres
    axes, origin = _axes(corners), _part(given, "ORIGIN", k, 3) * metres
    signals, units = _signals(given, k, kind, analogs)
    # ORIGIN runs from the sensor up to the middle of the surface. Many makers store the reverse.
    origin = -origin if origin[2] > 0 else origin
    if kind == 3:
        (force, moment), unit = _from_sensors(signals, np.abs(origin[:2])), 1.0
        origin[:2] = 0
    else:
        force, moment = signals[:, :3], signals[:, 3:]
        unit = _length_in(units[3]) or metres
    if kind == 1:  # the centre of pressure and the free torque
        point = np.nan_to_num(moment) * [1, 1, 0]
        twist = np.nan_to_num(moment) * [0, 0, (_length_in(units[5]) or metres) / unit]
        moment, origin = np.cross(point, force) + twist, origin * [1, 1, 0]
    name, centre = f"plate {k + 1}", corners.mean(axis=0)
    plate = Plate(name, analogs.time, force @ axes, unit * moment @ axes, centre, axes, corners)
    remove_baseline(plate, markers, notes, zero)
    measured = plate.moment @ axes[2]
    plate = _about_centre(plate, origin, unit, kind, notes)
    _drop_dead_twist(plate, measured, notes)
    if kind == 3:
        _correct_pressure_centres(plate, given.numbers("FORCE_PLATFORM:FPCOPPOLY")[12 * k :], notes)
    push_on_subject(plate, markers, notes)
    return plate


def _axes(corners: Floats) -> Floats:
    x, y = corners[0] - corners[1], corners[0] - corners[3]
    z = np.cross(x, y)
    skew = np.linalg.norm(corners[0] - x - y - corners[2])
    if not 0.003 < np.linalg.norm(z) < 20 or skew > 0.1:
        raise _UnusableError("its corners do not run round a rectangle of a plate's size")
    return np.array([axis / np.linalg.norm(axis) for axis in (x, np.cross(z, x), z)])


def _signals(given: Parameters, k: int, kind: int, analogs: Series) -> tuple[Floats, list[str]]:
    """The plate's calibrated channels, and their units."""
    table, count = given.values.get("FORCE_PLATFORM:CHANNEL"), _CHANNELS[kind]
    width = table.shape[-1] if isinstance(table, np.ndarray) and table.ndim > 1 else count
    columns = [int(channel) - 1 for channel in _part(given, "CHANNEL", k, width)[:count]]
    if len(set(columns)) < count or not all(0 <= c < len(analogs.names) for c in columns):
        raise _UnusableError(f"it needs {count} analog channels, which the file does not have")
    signals = analogs.values[:, columns].astype(float)
    if np.isnan(signals[:, : 3 if kind == 1 else count]).any(axis=1).all():
        raise _UnusableError("its channels have no values, or no scale")
    all_units = given.texts("ANALOG:UNITS", len(analogs.names))
    units = [all_units[column] for column in columns]
    matrices = given.values.get("FORCE_PLATFORM:CAL_MATRIX")
    if kind != 4 or (units[2] == "N" and not np.any(given.numbers("FORCE_PLATFORM:CAL_MATRIX"))):
        return signals, units
    # Beside plates of other types, the matrices may be stored larger than 6 by 6.
    rows, width = (
        matrices.shape[-2:] if isinstance(matrices, np.ndarray) and matrices.ndim > 1 else (6, 6)
    )
    matrix = _part(given, "CAL_MATRIX", k, rows * width).reshape(rows, width)[:6, :6]
    if matrix.shape != (6, 6) or not matrix.any(axis=0).all():
        raise _UnusableError("its calibration matrix is empty")
    by_row = given.texts("FORCE_PLATFORM:MATRIX_STORE", 1)[0].upper() == "BYROW"
    return signals @ (matrix.T if by_row else matrix), units


def _length_in(unit: str) -> float | None:
    """Metres in the length that is part of a unit such as Nmm or N.m."""
    return METRES.get(re.sub(r"^n|[^a-z]", "", unit.lower()))


def _from_sensors(signals: Floats, spacing: Floats) -> tuple[Floats, Floats]:
    """Kistler's sensors 1 to 4 stand at (a, b), (-a, b), (-a, -b) and (a, -b)."""
    (x12, x34, y14, y23, z1, z2, z3, z4), (a, b) = signals.T, spacing
    if not (a and b):
        raise _UnusableError("FORCE_PLATFORM:ORIGIN does not say where its sensors are")
    force = [x12 + x34, y14 + y23, z1 + z2 + z3 + z4]
    twist = b * (x34 - x12) + a * (y14 - y23)
    moment = [b * (z1 + z2 - z3 - z4), a * (z2 + z3 - z1 - z4), twist]
    return np.column_stack(force), np.column_stack(moment)


def _about_centre(plate: Plate, origin: Floats, unit: float, kind: int, notes: list[str]) -> Plate:
    """Move the moment from the sensor to the middle of the surface.

    Files misstate the moments' unit and ORIGIN's direction. What they state is kept unless it
    puts the centre of pressure off the plate, and another reading puts it on.
    """
    firm = plate.firm() & ~np.isnan(plate.moment).any(axis=1)

    def read(source: Plate, factor: float, sign: int) -> Plate:
        lever = (origin * [sign, sign, 1]) @ plate.axes
        return replace(source, moment=factor * source.moment + np.cross(source.force, lever))

    signs = (0, 1, -1) if kind == 1 else (1, -1, 0)
    if not firm.any():
        return read(plate, 1, signs[0])
    sample = replace(plate, force=plate.force[firm], moment=plate.moment[firm])
    reach = np.abs(sample.pressure_centres()).max()
    if not reach:
        raise _UnusableError("it measured forces but no moments")
    # Hardly anyone keeps within two millimetres of the sensor.
    factors = [1.0] if kind == 3 else [1 / unit, 1.0] if reach < 0.002 else [1.0, 0.001]
    shares = {}
    for factor, sign in product(factors, signs):
        points = plate.centre + read(sample, factor, sign).pressure_centres()
        # A thousandth of any moment would put the centre of pressure on the plate.
        if factor >= 1 or reach > 10:
            shares[factor, sign] = np.mean(plate.beyond(points) < _EDGE)
    best = max(shares.values())
    if best < 0.5:
        raise _UnusableError("its centre of pressure falls off it, so its set-up is wrong")
    factor, sign = next(key for key, share in shares.items() if share > best - 0.2)
    if factor != 1:
        found = "metres" if factor > 1 else "millimetres"
        notes.append(f"Going by their size, the moments of {plate.name} are in newton {found}.")
    if sign != signs[0]:
        done = {1: "applied", -1: "reversed", 0: "ignored"}[sign]
        notes.append(f"The ORIGIN of {plate.name} was {done}, to put its centre of pressure on it.")
    return read(plate, factor, sign)


def _drop_dead_twist(plate: Plate, measured: Floats, notes: list[str]) -> None:
    """If the channel for Mz is dead, the moment of the shear would pass for a free torque."""
    firm = plate.firm() & ~np.isnan(plate.moment).any(axis=1)
    free = plate.record().torque @ plate.axes[2]
    if firm.any() and free[firm].std() > max(10 * measured[firm].std(), 1.0):
        plate.moment = plate.moment - np.outer(free, plate.axes[2])
        notes.append(
            f"The Mz channel of {plate.name} is dead, and would give a free torque of up to "
            f"{np.abs(free[firm]).max():.0f} N m. None is applied."
        )


def _correct_pressure_centres(plate: Plate, terms: Floats, notes: list[str]) -> None:
    """Kistler's polynomial for the bending of the top plate, whose terms are for millimetres."""
    if len(terms) < 12 or not terms[:12].any():
        return
    arm = np.nan_to_num(plate.pressure_centres())
    arm[plate.beyond(plate.centre + arm) > _EDGE] = 0
    x, y = 1000 * plate.axes[:2] @ arm.T
    errors = [
        np.polyval(p[:3], across**2) * along**3 + np.polyval(p[3:], across**2) * along
        for p, along, across in ((terms[:6], x, y), (terms[6:12], y, x))
    ]
    shift = -np.column_stack(errors) @ plate.axes[:2] / 1000
    if np.abs(shift).max() < _LARGEST_CORRECTION:
        plate.moment = plate.moment + np.cross(shift, plate.force)
    else:
        notes.append(f"The FPCOPPOLY of {plate.name} is too large to be right, and is not applied.")
