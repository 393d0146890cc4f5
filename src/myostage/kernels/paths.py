"""Muscle paths: their lengths, lengthening speeds and moment arms.

A path is laid as a list of nodes: its active points, and two for each surface that it touches.
"""

import math
from typing import Any

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.kinematics import evaluate
from myostage.kernels.layout import (
    MUJOCO_CYLINDER,
    MUJOCO_SPHERE,
    OPENSIM_CYLINDER,
    OPENSIM_ELLIPSOID,
    OPENSIM_SPHERE,
    Muscles,
    Paths,
    Pose,
    Records,
    Tree,
)
from myostage.kernels.vectors import (
    ZERO,
    Vec,
    along,
    axes,
    cross,
    dot,
    norm,
    put,
    rotate,
    scale,
    sub,
    to_world,
    unrotate,
    vec,
)
from myostage.kernels.wrap_circle import BENT, CUTS, MISSES, STARTS_INSIDE, Contact
from myostage.kernels.wrap_ellipsoid import opensim_ellipsoid
from myostage.kernels.wrap_mujoco import mujoco_cylinder, mujoco_sphere
from myostage.kernels.wrap_opensim import opensim_cylinder, opensim_sphere, opensim_torus
from myostage.support.arrays import Floats

_SETTLED = 0.0005  # m; OpenSim stops sweeping a path's wraps when its length changes by less
_SWITCH_MARGIN = 1e-5


@inlined
def _lay_points(tree: Tree, pose: Pose, muscles: Muscles, muscle: Any, nodes: Records) -> int:
    count = 0
    for k in range(muscle.first_point, muscle.first_point + muscle.points):
        point = muscles.points[k]
        if point.switch >= 0:
            q = pose.coordinates[point.switch].value
            if not point.lower - _SWITCH_MARGIN <= q <= point.upper + _SWITCH_MARGIN:
                continue
        position = vec(point.position)
        for j in range(point.first_mover, point.first_mover + point.movers):
            mover = muscles.movers[j]
            q = min(max(pose.coordinates[mover.coordinate].value, mover.lower), mover.upper)
            shift = evaluate(tree.pieces, mover.first, mover.count, q)[0]
            position = along(position, shift, vec(mover.direction))
        node = nodes[count]
        put(node.position, to_world(pose.links[point.link], position))
        node.link, node.body, node.point, node.wrap = point.link, point.body, k, -1
        count += 1
    return count


@inlined
def _to_surface(wrap: Any, frame: Any, p: Vec) -> Vec:
    on_link = unrotate(axes(frame), sub(p, vec(frame.origin)))
    return unrotate(axes(wrap), sub(on_link, vec(wrap.origin)))


@inlined
def _touch(links: Records, wrap: Any, p: Vec, q: Vec, several: bool) -> Contact:
    size = vec(wrap.size)
    if wrap.kind == OPENSIM_CYLINDER:
        return opensim_cylinder(p, q, size[0], size[1], wrap.axis, wrap.sign, several)
    if wrap.kind == MUJOCO_CYLINDER or wrap.kind == MUJOCO_SPHERE:
        site = to_world(links[wrap.side_link], vec(wrap.side_position))
        side = _to_surface(wrap, links[wrap.link], site)
        if wrap.kind == MUJOCO_SPHERE:
            return mujoco_sphere(p, q, size[0], wrap.sided, side)
        return mujoco_cylinder(p, q, size[0], wrap.sided, side)
    if wrap.kind == OPENSIM_SPHERE:
        return opensim_sphere(p, q, size[0], wrap.axis, wrap.sign)
    if wrap.kind == OPENSIM_ELLIPSOID:
        return opensim_ellipsoid(p, q, size, wrap.axis, wrap.sign, wrap.method)
    return opensim_torus(p, q, size[0], size[1], wrap.axis, wrap.sign, several)


@inlined
def on_surface(nodes: Records, k: int) -> bool:
    """Whether the path runs over a surface from node k to the next."""
    return bool(nodes[k].wrap >= 0 and nodes[k].wrap == nodes[k + 1].wrap)


@inlined
def _lift_off(nodes: Records, count: int, w: int) -> int:
    """Remove wrap w's nodes."""
    for k in range(count):
        if nodes[k].wrap == w:
            for j in range(k, count - 2):
                nodes[j] = nodes[j + 2]
            return count - 2
    return count


@kernel
def _wrap(
    links: Records, wraps: Records, w: int, nodes: Records, count: int, several: bool
) -> tuple[int, int]:
    """Lay the path over wrap w. Returns the number of nodes, and how the last stretch met it."""
    wrap = wraps[w]
    frame = links[wrap.link]
    start, end = count, 0
    for k in range(count):
        if wrap.first_point <= nodes[k].point <= wrap.last_point:
            start, end = min(start, k), k
    status, after, least = MISSES, -1, math.inf
    arrives, leaves, length = ZERO, ZERO, 0.0
    for k in range(start, end):
        if on_surface(nodes, k):
            continue
        p = _to_surface(wrap, frame, vec(nodes[k].position))
        q = _to_surface(wrap, frame, vec(nodes[k + 1].position))
        status, a, b, arc = _touch(links, wrap, p, q, several)
        if status == CUTS:
            after, arrives, leaves, length = k, a, b, arc
            break
        if status == BENT:
            detour = norm(sub(a, p)) + arc + norm(sub(q, b)) - norm(sub(q, p))
            if detour < least:
                least, after, arrives, leaves, length = detour, k, a, b, arc
    if after < 0:
        return count, status
    for k in range(count - 1, after, -1):
        nodes[k + 2] = nodes[k]
    for k in range(after + 1, after + 3):
        node = nodes[k]
        put(node.position, to_world(frame, to_world(wrap, leaves if k > after + 1 else arrives)))
        node.link, node.body, node.point, node.wrap, node.arc = wrap.link, wrap.body, -1, w, length
    return count + 2, status


@inlined
def _first_position(paths: Paths, nodes: Records, k: int) -> Vec:
    """Where node k was at the end of the first sweep in which it existed."""
    node = nodes[k]
    if node.wrap < 0:
        return vec(node.position)
    first = paths.first_contacts[node.wrap, 1 if on_surface(nodes, k - 1) else 0]
    if not first.known:
        first.known = True
        put(first.position, vec(node.position))
    return vec(first.position)


@inlined
def _length(paths: Paths, nodes: Records, count: int) -> float:
    total, here = 0.0, _first_position(paths, nodes, 0)
    for k in range(count - 1):
        there = _first_position(paths, nodes, k + 1)
        total += nodes[k].arc if on_surface(nodes, k) else norm(sub(there, here))
        here = there
    return total


@inlined
def _lay_wraps(
    pose: Pose, muscles: Muscles, muscle: Any, paths: Paths, nodes: Records, count: int
) -> int:
    """Wrap each surface in turn, between the others' contacts, until the length settles.

    OpenSim then measures the arcs as they ended up, but takes each straight stretch's length and
    direction from the tangent points as they first fell. That can be millimetres from the true
    length, and is followed here.
    """
    several = muscle.sweeps > 1
    previous, swapped, blocked = math.inf, False, False
    for sweep in range(muscle.sweeps):
        for k in range(muscle.wraps):
            w = muscle.first_wrap + (1 - k if swapped and k < 2 else k)
            if sweep > 0:
                count = _lift_off(nodes, count, w)
            elif several:
                paths.first_contacts[w, 0].known = paths.first_contacts[w, 1].known = False
            count, status = _wrap(pose.links, muscles.wraps, w, nodes, count, several)
            if sweep == 0 and k < 2:
                blocked = status == MISSES if k == 0 else blocked and status == STARTS_INSIDE
        if several:
            length = _length(paths, nodes, count)
            if abs(length - previous) < _SETTLED:
                break
            # If the first was missed and the second held a point, OpenSim tries them the other way.
            previous, swapped = length, blocked
    return count


@inlined
def _pull_across(tree: Tree, pose: Pose, start: Any, end: Any, u: Vec, arms: Floats) -> float:
    """Add the moment arms of a unit pull, from node `start` along u to node `end`.

    Only the joints between their links feel it. Returns how fast the nodes part along u.
    """
    a, b = start.link, end.link
    m_a, m_b = cross(vec(start.position), u), cross(vec(end.position), u)
    one, other = pose.links[a], pose.links[b]
    speed = dot(vec(other.spin), m_b) - dot(vec(one.spin), m_a)
    speed += dot(sub(vec(other.drift), vec(one.drift)), u)
    while a != b:
        i, sign, m = (a, 1.0, m_a) if a > b else (b, -1.0, m_b)
        link, frame = tree.links[i], pose.links[i]
        arms[frame.leader] += sign * frame.gain * (dot(vec(frame.w), m) + dot(vec(frame.v), u))
        if link.ball >= 0 and tree.balls[link.ball].last == i:
            about_centre = sub(m, cross(vec(frame.origin), u))
            for k in range(3):
                arms[len(pose.coordinates) + 3 * link.ball + k] += sign * about_centre[k]
        a, b = (link.parent, b) if a > b else (a, link.parent)
    return speed


@kernel
def _pull_mover(
    tree: Tree, pose: Pose, muscles: Muscles, k: int, u: Vec, arms: Floats, works: bool
) -> float:
    """The same for point k's own travel over its link, when it is pulled along u.

    As in OpenSim, a pull from another point of the same body adds speed but no moment arm.
    """
    point, speed = muscles.points[k], 0.0
    for j in range(point.first_mover, point.first_mover + point.movers):
        mover = muscles.movers[j]
        state = pose.coordinates[mover.coordinate]
        slope = evaluate(tree.pieces, mover.first, mover.count, state.value)[1]
        arm = slope * dot(rotate(axes(pose.links[point.link]), vec(mover.direction)), u)
        arms[tree.coordinates[mover.coordinate].leader] += arm * state.gain if works else 0.0
        speed -= arm * state.rate
    return speed


@kernel
def lay_paths(tree: Tree, pose: Pose, muscles: Muscles, paths: Paths) -> None:
    """Every muscle's length, speed and moment arms at `pose`."""
    for i in range(len(muscles.muscles)):
        muscle, nodes, arms = muscles.muscles[i], paths.nodes[i], paths.arms[i]
        count = _lay_points(tree, pose, muscles, muscle, nodes)
        if muscle.wraps > 0:
            count = _lay_wraps(pose, muscles, muscle, paths, nodes, count)
        for k in range(muscle.first_span, muscle.first_span + muscle.spans):
            arms[muscles.spans[k]] = 0.0
        length = speed = 0.0
        for k in range(count - 1):
            one, other = nodes[k], nodes[k + 1]
            if on_surface(nodes, k):
                length += one.arc
                continue
            gap = sub(vec(other.position), vec(one.position))
            if muscle.sweeps > 1:
                gap = sub(_first_position(paths, nodes, k + 1), _first_position(paths, nodes, k))
            distance = norm(gap)
            length += distance
            u = scale(1.0 / max(distance, 1e-12), gap)
            if one.link != other.link:
                speed += _pull_across(tree, pose, one, other, u, arms)
            works = one.body != other.body
            if one.point >= 0 and muscles.points[one.point].movers > 0:
                speed += _pull_mover(tree, pose, muscles, one.point, u, arms, works)
            if other.point >= 0 and muscles.points[other.point].movers > 0:
                speed += _pull_mover(tree, pose, muscles, other.point, scale(-1.0, u), arms, works)
        state = paths.muscles[i]
        state.nodes, state.length, state.speed = count, length, speed
