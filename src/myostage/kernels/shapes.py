"""The drawn shape of a muscle: a row of rings along its path, enclosing a constant volume.

A ring has a centre, a radius and two axes across the path. The mesh joins regular polygons of
`SIDES` corners on consecutive rings. The first rings are the tendon of origin, the next the belly,
and the rest the tendon of insertion. Tendons keep their length, so the belly takes up every change
in the path's, and thickens as it shortens. Nothing depends on earlier frames.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from myostage.kernels.balls import quaternion
from myostage.kernels.jit import entry, inlined, kernel
from myostage.kernels.layout import Paths, Pose, Records
from myostage.kernels.paths import on_surface
from myostage.kernels.vectors import (
    Vec,
    add,
    along,
    axes,
    cross,
    dot,
    norm,
    put,
    rotate,
    scale,
    sub,
    unit,
    vec,
)
from myostage.support.arrays import Floats, Ints

RINGS, SIDES = 24, 10
BELLY_START, BELLY_END = 2, 15  # rings
POSITION_UNIT, RADIUS_UNIT = 1e-4, 5e-6  # m, in packed rings
ARC_STEPS = 4
_AREA = 0.5 * SIDES * math.sin(math.tau / SIDES)  # of the polygon in a unit circle

_VEC = ("f8", (3,))
BUILD = np.dtype(
    [
        ("volume", "f8"),  # of the whole mesh
        ("tendon_radius", "f8"),
        ("tendon_length", "f8"),  # of both together
        ("origin_share", "f8"),  # of that, before the belly
        ("heading", _VEC),  # the first ring's axis at rest, and one across it, in the origin's link
        ("across", _VEC),
    ],
    align=True,
)
RING = np.dtype([("centre", _VEC), ("x", _VEC), ("y", _VEC), ("z", _VEC), ("radius", "f8")])
CORNER = np.dtype([("position", _VEC), ("distance", "f8")])


class Shapes(NamedTuple):
    builds: Records  # (muscles,)
    profile: Floats  # (RINGS,) the belly's cross-section, as a share of its greatest
    rings: Records  # (muscles, RINGS), or one row for all to share; z runs along the path
    line: Records  # working space for one path


@inlined
def _extend(line: Records, count: int, p: Vec) -> int:
    put(line[count].position, p)
    last = line[count - 1]
    line[count].distance = last.distance + norm(sub(p, vec(last.position))) if count else 0.0
    return count + 1


@kernel
def _trace(nodes: Records, count: int, line: Records) -> int:
    """The path as a polyline. An arc becomes the cubic that is tangent to the path at its ends."""
    corners = _extend(line, 0, vec(nodes[0].position))
    for k in range(count - 1):
        a, b = vec(nodes[k].position), vec(nodes[k + 1].position)
        if on_surface(nodes, k):
            reach = nodes[k].arc / 2.8
            out = along(a, reach, unit(sub(a, vec(nodes[k - 1].position))))
            back = along(b, reach, unit(sub(b, vec(nodes[k + 2].position))))
            for step in range(1, ARC_STEPS):
                s, r = step / ARC_STEPS, 1.0 - step / ARC_STEPS
                near = along(scale(r**3, a), 3.0 * r * r * s, out)
                corners = _extend(line, corners, along(along(near, 3 * r * s * s, back), s**3, b))
        corners = _extend(line, corners, b)
    return corners


@inlined
def _space_rings(build: Any, line: Records, corners: int, rings: Records) -> float:
    """Put the centres on the path, and return the belly's length."""
    length: float = line[corners - 1].distance
    # A smooth maximum: where the path gets very short, the tendons give way.
    wanted, least = length - build.tendon_length, 0.3 * length
    belly: float = 0.5 * (wanted + least + math.hypot(wanted - least, 0.05 * length))
    before = build.origin_share * (length - belly)
    after, k = length - belly - before, 0
    for i in range(RINGS):
        distance = (
            before * (min(i, BELLY_START) / BELLY_START)
            + belly
            * ((min(max(i, BELLY_START), BELLY_END) - BELLY_START) / (BELLY_END - BELLY_START))
            + after * (max(i - BELLY_END, 0) / (RINGS - 1 - BELLY_END))
        )
        while k < corners - 2 and line[k + 1].distance < distance:
            k += 1
        a, b = line[k], line[k + 1]
        share = (distance - a.distance) / max(b.distance - a.distance, 1e-12)
        put(rings[i].centre, along(vec(a.position), share, sub(vec(b.position), vec(a.position))))
    # A belly cannot turn the sharp corners that a line does.
    for _ in range(2):
        previous = vec(rings[BELLY_START].centre)
        for i in range(BELLY_START + 1, BELLY_END):
            here = vec(rings[i].centre)
            put(
                rings[i].centre,
                along(scale(0.5, here), 0.25, add(previous, vec(rings[i + 1].centre))),
            )
            previous = here
    return belly


@inlined
def _carry(x: Vec, z: Vec, new_z: Vec) -> Vec:
    """Turn x by the least rotation that takes z to new_z, which adds no twist."""
    return along(x, -dot(x, new_z), scale(1.0 / max(1.0 + dot(z, new_z), 1e-9), add(z, new_z)))


@inlined
def turn_rings(build: Any, link: Any, rings: Records) -> None:
    x, z = rotate(axes(link), vec(build.across)), rotate(axes(link), vec(build.heading))
    for i in range(RINGS):
        ahead = sub(vec(rings[min(i + 1, RINGS - 1)].centre), vec(rings[max(i - 1, 0)].centre))
        # A branch, and no blend with z, so that a ring need not wait for the last one's root.
        new_z = z
        if dot(ahead, ahead) > 1e-14:
            new_z = unit(ahead)
        x, z = _carry(x, z, new_z), new_z
        put(rings[i].x, x)
        put(rings[i].y, cross(z, x))
        put(rings[i].z, z)


@inlined
def _fill(build: Any, profile: Floats, belly: float, rings: Records) -> None:
    """Give the rings a spindle's radii."""
    greatest = build.volume / (0.5 * _AREA * max(belly, 1e-6))
    for i in range(1, RINGS - 1):
        rings[i].radius = math.sqrt(build.tendon_radius**2 + greatest * profile[i])


@inlined
def hold_volume(build: Any, rings: Records) -> None:
    """Scale all the radii to the muscle's volume.

    Between two rings, the section's axes change linearly, which the sum integrates exactly.
    """
    volume = 0.0
    for i in range(RINGS - 1):
        a, b = rings[i], rings[i + 1]
        mixed = add(cross(vec(a.x), vec(b.y)), cross(vec(b.x), vec(a.y)))
        section = along(scale(a.radius**2, vec(a.z)), b.radius**2, vec(b.z))
        section = along(section, 0.5 * a.radius * b.radius, mixed)
        volume += dot(section, sub(vec(b.centre), vec(a.centre))) * (_AREA / 3.0)
    factor = math.sqrt(build.volume / max(volume, 0.1 * build.volume))
    for i in range(RINGS):
        rings[i].radius *= factor


@inlined
def _whole(value: float) -> int:
    return int(min(max(value + 32768.5, 1.0), 65535.0)) - 32768


@inlined
def pack(rings: Records, origin: Floats, packed: Ints) -> None:
    for i in range(RINGS):
        ring = rings[i]
        s, u = quaternion(vec(ring.x), vec(ring.y), vec(ring.z))
        for k in range(3):
            packed[i, k] = _whole((ring.centre[k] - origin[k]) / POSITION_UNIT)
            packed[i, 4 + k] = _whole(8000.0 * u[k])
        packed[i, 3], packed[i, 7] = _whole(ring.radius / RADIUS_UNIT), _whole(8000.0 * s)


@entry
def shape_muscles(pose: Pose, paths: Paths, shapes: Shapes, origin: Floats, packed: Ints) -> None:
    """Fill `shapes.rings` for the paths last laid, and pack them for a viewer.

    `packed` (muscles, RINGS, 8), of 16 bits, holds each ring's centre from `origin`, its radius,
    and its axes as a quaternion (x, y, z, w) that is not of unit length.
    """
    for m in range(len(shapes.builds)):
        build, rings, nodes = shapes.builds[m], shapes.rings[m % len(shapes.rings)], paths.nodes[m]
        corners = _trace(nodes, paths.muscles[m].nodes, shapes.line)
        belly = _space_rings(build, shapes.line, corners, rings)
        turn_rings(build, pose.links[nodes[0].link], rings)
        _fill(build, shapes.profile, belly, rings)
        hold_volume(build, rings)
        pack(rings, origin, packed[m])
