"""What inverse kinematics minimises, and its derivatives.

    cost = sum(w |p - t|^2) / 2 + sum(k (q - q0)^2) / 2

over markers at p on the model, measured at t, and over coordinate tasks. As in OpenSim, the marker
weights w are scaled to add up to one and the task weights k are not.
"""

from typing import Any

from myostage.kernels.jit import inlined, kernel
from myostage.kernels.kinematics import place
from myostage.kernels.layout import Fit, Pose, Tree
from myostage.kernels.vectors import (
    ZERO,
    Vec,
    accumulate,
    add,
    along,
    axes,
    cross,
    dot,
    put,
    rotate,
    scale,
    sub,
    to_world,
    vec,
)
from myostage.support.arrays import Floats


@kernel
def cost_at(tree: Tree, pose: Pose, fit: Fit, q: Floats) -> float:
    """Place the model and its markers at q."""
    place(tree, pose, q, False)
    total = 0.0
    for m in range(len(fit.markers)):
        marker = fit.markers[m]
        p = to_world(pose.links[marker.link], vec(marker.position))
        put(marker.world, p)
        if marker.weight > 0.0:
            r = sub(p, vec(marker.target))
            total += marker.weight * dot(r, r)
    for c in range(len(q)):
        total += fit.goals[c].weight * (pose.coordinates[c].value - fit.goals[c].target) ** 2
    return 0.5 * total


@inlined
def _add_sums(
    to: Any, w: float, p: Vec, t: Vec, tensor: tuple[Vec, Vec, Vec], force: Vec, moment: Vec
) -> None:
    to.weight += w
    accumulate(to.p, p)
    accumulate(to.t, t)
    accumulate(to.x, tensor[0])
    accumulate(to.y, tensor[1])
    accumulate(to.z, tensor[2])
    accumulate(to.force, force)
    accumulate(to.moment, moment)


@inlined
def _clear_sums(sums: Any) -> None:
    sums.weight = 0.0
    put(sums.p, ZERO)
    put(sums.t, ZERO)
    put(sums.x, ZERO)
    put(sums.y, ZERO)
    put(sums.z, ZERO)
    put(sums.force, ZERO)
    put(sums.moment, ZERO)


@kernel
def gather(tree: Tree, pose: Pose, fit: Fit, exact: bool) -> None:
    """Sum the markers beyond each link, and fill in the gradient, at the last `cost_at`.

    Unless `exact`, p stands in for t in the sums, which turns Newton's Hessian into Gauss-Newton's.
    """
    for i in range(len(fit.sums)):
        _clear_sums(fit.sums[i])
    for m in range(len(fit.markers)):
        marker = fit.markers[m]
        w = marker.weight
        if w > 0.0:
            p = vec(marker.world)
            pull = scale(w, sub(p, vec(marker.target)))
            t, wp = vec(marker.target) if exact else p, scale(w, p)
            tensor = (scale(t[0], wp), scale(t[1], wp), scale(t[2], wp))
            _add_sums(fit.sums[marker.link], w, wp, scale(w, t), tensor, pull, cross(p, pull))
    for c in range(len(fit.goals)):
        fit.goals[c].gradient = fit.goals[c].bend = 0.0
    for c in range(len(fit.goals)):
        goal, state = fit.goals[c], pose.coordinates[c]
        leader = fit.goals[tree.coordinates[c].leader]
        leader.gradient += goal.weight * (state.value - goal.target) * state.gain
        leader.bend += goal.weight * state.gain * state.gain
    for i in range(len(tree.links) - 1, 0, -1):
        s, frame = fit.sums[i], pose.links[i]
        if s.weight > 0.0:
            force, moment = vec(s.force), vec(s.moment)
            effort = dot(vec(frame.w), moment) + dot(vec(frame.v), force)
            fit.goals[frame.leader].gradient += frame.gain * effort
            if exact:
                fit.goals[frame.leader].bend += frame.bend * effort
            parent = fit.sums[tree.links[i].parent]
            _add_sums(parent, s.weight, vec(s.p), vec(s.t), axes(s), force, moment)


@kernel
def assign_slots(tree: Tree, pose: Pose, fit: Fit, root_only: bool) -> int:
    """Number the free coordinates that the cost depends on, root first, and count them."""
    for c in range(len(fit.goals)):
        fit.goals[c].slot = -1
    n = 0
    for i in range(1, len(tree.links)):
        c = pose.links[i].leader
        goal, coordinate = fit.goals[c], tree.coordinates[c]
        matters = fit.sums[i].weight > 0.0 or goal.bend > 0.0
        if matters and goal.slot < 0 and coordinate.free and (coordinate.root or not root_only):
            goal.slot = n
            fit.unknowns[n] = c
            n += 1
    return n


@kernel
def assemble(tree: Tree, pose: Pose, fit: Fit, n: int) -> None:
    """The Hessian over the n slots, built like a mass matrix from composite bodies.

    If joint j moves a marker at u, and joint i with twist (w, v) is j or an ancestor of it, their
    second derivative is w . sum(t x u) + v . sum(u), which the sums give in constant time.
    """
    h = fit.hessian
    for a in range(n):
        for b in range(a):
            h[a, b] = 0.0
        h[a, a] = fit.goals[fit.unknowns[a]].bend
    for j in range(1, len(tree.links)):
        s, frame = fit.sums[j], pose.links[j]
        a = fit.goals[frame.leader].slot
        if a < 0 or s.weight == 0.0:
            continue
        w, v = scale(frame.gain, vec(frame.w)), scale(frame.gain, vec(frame.v))
        linear = along(cross(w, vec(s.p)), s.weight, v)
        trace = s.x[0] + s.y[1] + s.z[2]
        angular = add(sub(scale(trace, w), rotate(axes(s), w)), cross(vec(s.t), v))
        i = j
        while i > 0:
            above = pose.links[i]
            b = fit.goals[above.leader].slot
            if b >= 0:
                term = above.gain * (dot(vec(above.w), angular) + dot(vec(above.v), linear))
                h[max(a, b), min(a, b)] += 2.0 * term if a == b and i != j else term
            i = tree.links[i].parent
