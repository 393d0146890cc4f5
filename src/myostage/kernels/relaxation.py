"""Pushes drawn muscles out of bones and out of each other, by position-based relaxation.

Each ring of `kernels.shapes` has an offset across its path and a gain on its radius. They start
from values that were relaxed in one pose, and take a fixed number of Jacobi steps over fixed lists
of neighbours. So a shape is a continuous function of the pose, and owes nothing to earlier frames.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from myostage.kernels.jit import entry, inlined, kernel
from myostage.kernels.layout import Paths, Pose, Records
from myostage.kernels.shapes import RINGS, Shapes, hold_volume, pack, turn_rings
from myostage.kernels.vectors import (
    ZERO,
    Vec,
    accumulate,
    add,
    along,
    axes,
    dot,
    norm,
    put,
    rotate,
    scale,
    sub,
    unrotate,
    vec,
)
from myostage.support.arrays import Floats, Ints

_VEC = ("f8", (3,))
START = np.dtype(
    [
        ("offset", "f8", (2,)),  # along the ring's own axes
        ("gain", "f8"),
        ("slack", "f8"),  # how much further it may move for being far from a via point
        ("tuck", "f8", (2,)),  # a steady push and squeeze in each step, as from a fascia
        ("pinch", "f8"),
    ]
)
BEAD = np.dtype(
    [
        ("centre", _VEC),
        ("radius", "f8"),
        ("push", _VEC),  # the sum over its contacts of weight x the way out
        ("weight", "f8"),
        ("squeeze", "f8"),  # the sum of weight x depth
        ("offset", _VEC),
        ("gain", "f8"),
    ]
)
# A ring and the nearest ring of another muscle, both counted through all muscles.
PAIR = np.dtype([("ring", "i4"), ("other", "i4"), ("share", "f4"), ("first", "i4")])
NEAR_BONE = np.dtype([("ring", "i4"), ("field", "i4")])
FIELD = np.dtype([("link", "i8"), ("corner", _VEC), ("shape", "i8", (3,)), ("first", "i8")])
CELL = 0.005  # m

# A contact's weight is full at a quarter of its greatest depth, and a bone's counts for three.
_ONSET, _BONE = 4.0, 3.0
_INERTIA = 0.3  # the weight of staying put
_SOFTNESS = 0.3  # of two radii; centres closer than this push each other less
# Shares taken in a step: of the way out and back to the path, and of the depth and back to size.
_MOVE, _RETURN, _SQUEEZE, _SWELL = 0.8, 0.05, 0.06, 0.1
_SMOOTH = 0.4
_THINNEST = 0.65  # the least gain
_PLAY = 0.5  # of its radius; how far a ring at a via point may move
_THREADINGS, _WELL_INSIDE = 2, 0.6  # passes over the via points, and a share of the radius


class Relaxation(NamedTuple):
    starts: Records  # (muscles x RINGS,)
    beads: Records  # the same; working space
    pairs: Records
    near_bones: Records
    fields: Records  # one for each link that has bones
    cells: Floats  # (cells, 4): the distance from the bones' surface, and its gradient


@inlined
def _between(a: Any, b: Any, share: float) -> Vec:
    return along(vec(a), share, sub(vec(b), vec(a)))


@inlined
def _across(ring: Any, by: Any) -> Vec:
    return along(scale(by[0], vec(ring.x)), by[1], vec(ring.y))


@kernel
def _find_nearest(rings: Records, pairs: Records) -> None:
    """Slide each pair's second end along its muscle, to where it faces the first."""
    for pair in pairs:
        j = pair.other
        span = sub(vec(rings[j + 1].centre), vec(rings[j - 1].centre))
        apart = sub(vec(rings[pair.ring].centre), vec(rings[j].centre))
        slide = min(max(2.0 * dot(apart, span) / (dot(span, span) + 1e-12), -3.0), 3.0)
        place = min(max(j % RINGS + slide, 0.0), RINGS - 1.001)
        pair.first, pair.share = j - j % RINGS + int(place), place - int(place)


@inlined
def _press(bead: Any, weight: float, depth: float, way: Vec) -> None:
    accumulate(bead.push, scale(weight * depth, way))
    bead.weight += weight
    bead.squeeze += weight * depth


@kernel
def _meet_muscles(beads: Records, pairs: Records) -> None:
    for pair in pairs:
        bead, a, b, share = beads[pair.ring], beads[pair.first], beads[pair.first + 1], pair.share
        apart = sub(vec(bead.centre), _between(a.centre, b.centre, share))
        other = a.radius + share * (b.radius - a.radius)
        reach, squared = bead.radius + other, dot(apart, apart)
        if squared < reach * reach:
            # Softened, since two centres that cross have no way apart.
            soft = math.sqrt(squared + (_SOFTNESS * reach) ** 2)
            depth = reach - math.sqrt(squared)
            # The thinner muscle gives way. A contact's weight grows from nothing, so none pops.
            yields = other * other / (other * other + bead.radius**2)
            weight = yields * min(_ONSET * depth / reach, 1.0)
            _press(bead, weight, depth, scale(1.0 / soft, apart))


@kernel
def _meet_bones(pose: Pose, state: Relaxation) -> None:
    cells = state.cells
    for near in state.near_bones:
        bead, field = state.beads[near.ring], state.fields[near.field]
        link = pose.links[field.link]
        local = unrotate(axes(link), sub(vec(bead.centre), vec(link.origin)))
        x, y, z = scale(1.0 / CELL, sub(local, vec(field.corner)))
        nx, ny, nz = field.shape[0], field.shape[1], field.shape[2]
        if not (0 <= x < nx - 1 and 0 <= y < ny - 1 and 0 <= z < nz - 1):
            continue
        first = field.first + (int(x) * ny + int(y)) * nz + int(z)
        if cells[first, 0] > bead.radius + 2 * CELL:
            continue
        x, y, z = x - int(x), y - int(y), z - int(z)
        distance, way = 0.0, ZERO
        for corner in range(8):
            i, j, k = corner >> 2, (corner >> 1) & 1, corner & 1
            share = (x if i else 1 - x) * (y if j else 1 - y) * (z if k else 1 - z)
            c = first + (i * ny + j) * nz + k
            distance += share * cells[c, 0]
            way = along(way, share, (cells[c, 1], cells[c, 2], cells[c, 3]))
        depth = bead.radius - distance
        if depth > 0:
            weight = _BONE * min(_ONSET * depth / (bead.radius + CELL), 1.0)
            _press(bead, weight, depth, rotate(axes(link), way))


@kernel
def _step(rings: Records, beads: Records, starts: Records) -> None:
    """Move and squeeze one muscle's rings by what presses on them."""
    for i in range(1, RINGS - 1):
        bead, z = beads[i], vec(rings[i].z)
        rate = 1.0 / (_INERTIA + bead.weight)
        push = along(vec(bead.push), -dot(vec(bead.push), z), z)
        accumulate(bead.offset, scale(_MOVE * rate, push))
        accumulate(bead.offset, _across(rings[i], starts[i].tuck))
        bead.gain -= starts[i].pinch
        bead.gain += _SWELL * (1.0 - bead.gain) - _SQUEEZE * rate * bead.squeeze / rings[i].radius
    offset, gain, held, wanted = ZERO, beads[1].gain, 1e-30, 1e-30
    for i in range(1, RINGS - 1):
        # Its neighbours draw each ring into line with them.
        bead, after = beads[i], beads[i + 1]
        mean = scale(0.5, add(offset, vec(after.offset)))
        mean_gain = 0.5 * (gain + (after.gain if i < RINGS - 2 else bead.gain))
        offset, gain = vec(bead.offset), bead.gain
        put(bead.offset, along(scale(1.0 - _SMOOTH - _RETURN, offset), _SMOOTH, mean))
        bead.gain = min(max(gain + _SMOOTH * (mean_gain - gain), _THINNEST), 1 / _THINNEST)
        wanted += rings[i].radius ** 2
        held += (bead.gain * rings[i].radius) ** 2
    factor = math.sqrt(wanted / held)
    for i in range(1, RINGS - 1):
        bead = beads[i]
        bead.gain *= factor
        # A via point stays inside the muscle, which may bow out between one and the next.
        most = _PLAY * bead.gain * rings[i].radius + starts[i].slack
        put(bead.offset, scale(most / max(norm(vec(bead.offset)), most), vec(bead.offset)))


@kernel
def _place(rings: Records, beads: Records) -> None:
    for i in range(len(rings)):
        bead = beads[i]
        put(bead.centre, add(vec(rings[i].centre), vec(bead.offset)))
        put(bead.push, ZERO)
        bead.radius, bead.weight, bead.squeeze = bead.gain * rings[i].radius, 0.0, 0.0


@inlined
def _gap(rings: Records, i: int, point: Vec) -> tuple[float, Vec]:
    """The share of the way from a ring to the next that is nearest a point, and on to the point."""
    start = vec(rings[i].centre)
    span, apart = sub(vec(rings[i + 1].centre), start), sub(point, start)
    share = min(max(dot(apart, span) / (dot(span, span) + 1e-12), 0.0), 1.0)
    return share, along(apart, -share, span)


@kernel
def _thread(rings: Records, beads: Records, point: Vec) -> None:
    """Draw a muscle over a via point that is not well inside it. The ends stay where they are."""
    least = math.inf
    for i in range(RINGS - 1):
        share, gap = _gap(rings, i, point)
        far = norm(gap)
        radius = rings[i].radius + share * (rings[i + 1].radius - rings[i].radius)
        beads[i].squeeze = far - _WELL_INSIDE * radius
        least = min(least, beads[i].squeeze)
    if least <= 0:
        return
    # Stretches that are nearly as close share the pull, so that it never leaps between them.
    total = 0.0
    for i in range(RINGS):
        beads[i].weight = max(2.0 - beads[i].squeeze / least, 0.0) if i < RINGS - 1 else 0.0
        total += beads[i].weight
        put(beads[i].push, ZERO)
    for i in range(RINGS - 1):
        if beads[i].weight > 0:
            share, gap = _gap(rings, i, point)
            pull = least * beads[i].weight / (total * norm(gap) * (share**2 + (1.0 - share) ** 2))
            accumulate(beads[i].push, scale(pull * (1.0 - share), gap))
            accumulate(beads[i + 1].push, scale(pull * share, gap))
    for i in range(1, RINGS - 1):
        accumulate(rings[i].centre, vec(beads[i].push))


@entry
def relax(
    pose: Pose,
    paths: Paths,
    shapes: Shapes,
    rings: Records,
    state: Relaxation,
    steps: int,
    origin: Floats,
    packed: Ints,
) -> None:
    """Relax the rings that `shape_muscles` left, and pack them. `rings` is a flat view of them."""
    beads, starts = state.beads, state.starts
    for i in range(len(rings)):
        put(beads[i].offset, _across(rings[i], starts[i].offset))
        beads[i].gain = starts[i].gain
    _find_nearest(rings, state.pairs)
    _place(rings, beads)
    for _ in range(steps):
        _meet_muscles(beads, state.pairs)
        _meet_bones(pose, state)
        for i in range(0, len(rings), RINGS):
            _step(rings[i : i + RINGS], beads[i : i + RINGS], starts[i : i + RINGS])
        _place(rings, beads)
    for i in range(len(rings)):
        put(rings[i].centre, vec(beads[i].centre))
        rings[i].radius = beads[i].radius
    for m in range(len(shapes.builds)):
        for _ in range(_THREADINGS):
            for node in paths.nodes[m, 1 : paths.muscles[m].nodes - 1]:
                if node.point >= 0:
                    _thread(shapes.rings[m], beads[m * RINGS :], vec(node.position))
        turn_rings(shapes.builds[m], pose.links[paths.nodes[m, 0].link], shapes.rings[m])
        hold_volume(shapes.builds[m], shapes.rings[m])
        pack(shapes.rings[m], origin, packed[m])
