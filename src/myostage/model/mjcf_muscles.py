"""MuJoCo's muscle actuators and their spatial tendons."""

from typing import Any, TypeAlias

import mujoco
import numpy as np

from myostage.kernels import layout
from myostage.model import force_laws, passive, transforms
from myostage.model.spec import MuscleSpec, PointSpec, Station, WrapSpec
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError

Seats: TypeAlias = list[tuple[str, Floats]]


def read_muscles(model: Any, seats: Seats, where: str) -> tuple[list[MuscleSpec], list[str]]:
    """The muscles, and a description of each other actuator."""
    muscles, others = [], []
    for a in range(model.nu):
        name = model.actuator(a).name or f"actuator{a}"
        if model.actuator_gaintype[a] == mujoco.mjtGain.mjGAIN_MUSCLE:
            muscles.append(_muscle(model, a, name, seats, f"{where}: the muscle {name!r}"))
        else:
            others.append(f"actuator {name!r}")
    return muscles, others


def site_station(model: Any, site: int, seats: Seats) -> Station:
    body, seat = seats[model.site_bodyid[site]]
    return Station(body, transforms.apply(seat, model.site_pos[site]))


def _muscle(model: Any, a: int, name: str, seats: Seats, label: str) -> MuscleSpec:
    if model.actuator_trntype[a] != mujoco.mjtTrn.mjTRN_TENDON or model.actuator_gear[a, 0] != 1:
        raise MyostageError(f"{label} is not supported. Put it on a spatial tendon, with gear 1.")
    points, wraps = _path(model, model.actuator_trnid[a, 0], seats, label)
    low, high, _, _, shortest, longest, speed, _, eccentric = model.actuator_gainprm[a, :9]
    start, end = model.actuator_lengthrange[a]
    if not (end > start and high > low):
        raise MyostageError(f"{label} has an empty range or lengthrange. Give it both.")
    fibre = float((end - start) / (high - low))
    floor, ceiling = model.actuator_ctrlrange[a] if model.actuator_ctrllimited[a] else (0, 1)
    return MuscleSpec(
        name,
        points,
        wraps,
        force_laws.MuJoCo(float(shortest), float(longest), float(eccentric)),
        max_force=_force(model, a, model.actuator_gainprm[a].tolist()),
        fibre_length=fibre,
        slack_length=float(start - low * fibre),
        pennation=0.0,
        top_speed=float(speed),
        floor=float(np.clip(floor, 0, 1)),
        ceiling=float(np.clip(ceiling, 0, 1)),
        passive=_passive(model, a),
    )


def _passive(model: Any, a: int) -> passive.Parabola | None:
    if model.actuator_biastype[a] != mujoco.mjtBias.mjBIAS_MUSCLE:
        return None
    own, active = model.actuator_biasprm[a].tolist(), model.actuator_gainprm[a].tolist()
    slope = (own[1] - own[0]) / (active[1] - active[0])
    gain = own[7] * _force(model, a, own) / max(_force(model, a, active), 1e-15)
    return passive.Parabola(own[5], gain, slope, own[0] - slope * active[0])


def _force(model: Any, a: int, settings: list[float]) -> float:
    force, scale = settings[2:4]
    return float(force if force >= 0 else scale / max(model.actuator_acc0[a], 1e-15))


def _path(
    model: Any, tendon: int, seats: Seats, label: str
) -> tuple[list[PointSpec], list[WrapSpec]]:
    points: list[PointSpec] = []
    wraps: list[WrapSpec] = []
    first = model.tendon_adr[tendon]
    for k in range(first, first + model.tendon_num[tendon]):
        kind = mujoco.mjtWrap(int(model.wrap_type[k]))
        if kind == mujoco.mjtWrap.mjWRAP_SITE:
            station = site_station(model, model.wrap_objid[k], seats)
            points.append(PointSpec(station.body, station.position))
        elif kind in (mujoco.mjtWrap.mjWRAP_SPHERE, mujoco.mjtWrap.mjWRAP_CYLINDER):
            wraps.append(_wrap(model, k, len(points) - 1, seats))
        else:
            what = "a pulley" if kind == mujoco.mjtWrap.mjWRAP_PULLEY else "a fixed tendon"
            raise MyostageError(f"{label} uses {what}, which is not supported. Use a plain path.")
    return points, wraps


def _wrap(model: Any, k: int, after_point: int, seats: Seats) -> WrapSpec:
    geom, site = model.wrap_objid[k], round(model.wrap_prm[k])
    body, seat = seats[model.geom_bodyid[geom]]
    frame = seat @ mujoco_frame(model.geom_quat[geom], model.geom_pos[geom])
    sphere = model.wrap_type[k] == mujoco.mjtWrap.mjWRAP_SPHERE
    kind = layout.MUJOCO_SPHERE if sphere else layout.MUJOCO_CYLINDER
    size = (float(model.geom_size[geom, 0]), 0.0, 0.0)
    side = site_station(model, site, seats) if site >= 0 else None
    return WrapSpec(kind, body, frame, size, after_point, after_point + 1, side_site=side)


def mujoco_frame(quaternion: Floats, position: Floats) -> Floats:
    rotation = np.zeros(9)
    mujoco.mju_quat2Mat(rotation, quaternion)
    return transforms.transform(rotation.reshape(3, 3), position)
