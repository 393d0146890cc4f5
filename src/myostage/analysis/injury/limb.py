"""The joints that an injury bears on, and the forces that can act on them: no reserves."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from myostage.analysis.feet import Feet
from myostage.analysis.injury.course import Chart
from myostage.analysis.injury.yielding import give_way
from myostage.kernels.frames import PATHS
from myostage.model.anatomy import split_side
from myostage.model.force_laws import Schutte
from myostage.model.injury.movements import movement_names, of_the_hand
from myostage.model.model import Parts
from myostage.model.passive import PassiveForces
from myostage.support.arrays import Bools, Floats, Ints

# A relaxed muscle's drag at its top speed, as a share of its maximum force. It is an estimate that
# gives a wrist and an ankle the order of damping that is measured in people.
_VISCOSITY = 0.02
_STOP = 10.0  # the most that a joint's end of range holds, over its muscles' strength
_AT_THE_END = 0.01  # rad
_SLIGHT, _STRONG = 0.002, 50.0  # a slight moment is this share of strength, up to so many N m
_BLAMELESS = 1e-3
_NUDGE = 1e-4  # m


class Forces(NamedTuple):
    """One instant. Moments are about the limb's joints, on the chart."""

    x: Floats  # where those joints are
    demand: Floats  # what the motion and its loads take
    arms: Floats  # (muscles, joints)
    active: Floats  # (muscles,) N at full activation, in health
    passive: Floats


class Limb:
    """Joints that muscles tie together, so that a loss at one can be made up for at another."""

    def __init__(self, parts: Parts, rows: Ints, muscles: Ints) -> None:
        self.parts, self.muscles, self.chart = parts, muscles, Chart(parts)
        self.solver, self._axes = parts.skeleton_solver(), parts.muscles.rows[rows]
        n, balls = len(parts.names), parts.skeleton.balls
        self.joints = np.array(
            [a if a < n else balls[(a - n) // 3].coordinates[(a - n) % 3] for a in self._axes]
        )
        specs = [parts.spec.muscles[m] for m in muscles]
        self._passive = PassiveForces(specs)
        # OpenSim rates these by their active and passive force together.
        self._joined = np.array([isinstance(m.law, Schutte) for m in specs])
        table = parts.muscles.muscles[muscles]
        self._ceiling = table["ceiling"]
        self._drag = _VISCOSITY * table["max_force"] / table["top_speed"]
        self._left = parts.damage.active[muscles], parts.damage.passive[muscles]
        own = [parts.spec.coordinates[c] for c in self.joints]
        polar = np.isin(self.joints, [*self.chart.planes, *self.chart.elevations])
        self.range = np.where(
            polar, [[-np.inf], [np.inf]], np.array([(c.lower, c.upper) for c in own]).T
        )
        links = parts.tree.links
        self._below = np.eye(len(links), dtype=bool)  # [i, j]: link i moves with link j
        for i in range(1, len(links)):
            self._below[i] |= self._below[links["parent"][i]]
        self._drives = parts.tree.coordinates["leader"][links["coordinate"], None] == self.joints
        self._drives[0] = False
        self.moves: Bools = np.asarray((self._below @ self._drives).any(axis=1))  # by link
        self.walks = any(self.moves[parts.skeleton.seats[b][0]] for b in Feet(parts).bodies)
        self.walks &= parts.floats
        rest = np.zeros((3, 1, n))
        rest[0] = self.chart.place(parts.values(None))
        still = self.chart.channels(self.solver, rest, 1.0)
        arms = self.look(still, np.zeros(0, np.int64), np.zeros((1, 0, 6))).arms
        moments = table["max_force"][:, None] * arms
        self.strength: Floats = np.maximum(np.linalg.norm(moments, axis=0), 1e-3)
        self.slight = _SLIGHT * np.minimum(self.strength, _STRONG)
        self.spared: Bools = ~np.any(np.abs(arms[self._left[0] < 1]) > 1e-6, axis=0)
        self.fingers = np.array([of_the_hand(c.name) for c in own])
        self.movements = [self._movements(c) for c in self.joints]
        self._last = np.zeros((2, len(self.joints)))

    def _movements(self, c: int) -> tuple[str, ...]:
        coordinate = self.parts.spec.coordinates[c]
        if c in self.chart.planes or c in self.chart.elevations:
            ways = (
                ("abduction", "adduction") if c in self.chart.planes else ("flexion", "extension")
            )
            side = split_side(coordinate.name)[1]
            return tuple(f"Shoulder {way}" + f" ({side})" * bool(side) for way in ways)
        return movement_names(self.parts, c)

    def _slopes(self) -> Floats:
        slopes = self.chart.slopes(self.solver.pose.coordinates["value"])
        return np.asarray(slopes[np.ix_(self.joints, self.joints)])

    def look(self, motion: Floats, links: Ints, wrenches: Floats) -> Forces:
        """Place the limb at one frame, given as for `Solver.solve`."""
        solver, n = self.solver, len(self.parts.names)
        solver.solve(motion, links, wrenches, PATHS)
        # A ball's moments are about the world's axes, and count as they turn its hinges.
        onto, frames = np.eye(len(self.joints)), solver.pose.links
        for r in np.flatnonzero(self._axes >= n):
            ball, axis = (
                self.parts.skeleton.balls[(self._axes[r] - n) // 3],
                (self._axes[r] - n) % 3,
            )
            own = slice(ball.first, ball.last + 1)
            onto[r] = (frames["gain"][own] * frames["w"][own, axis]) @ self._drives[own]
        onto = onto @ self._slopes()
        paths = solver.paths.muscles[self.muscles]
        elastic = self._passive(paths["length"])
        active = np.maximum(paths["capacity"] - self._joined * elastic, 0) * self._ceiling
        return Forces(
            self.chart.place(motion[0, 0, :n])[self.joints],
            solver.demand[self._axes] @ onto,
            solver.paths.arms[self.muscles][:, self._axes] @ onto,
            active,
            np.maximum(elastic + self._drag * paths["speed"], 0),
        )

    def balance(self, forces: Forces, injured: bool) -> tuple[Floats, Floats]:
        """The moments that passive force leaves to be supplied, and each muscle's at full force."""
        active, passive = self._left if injured else (1.0, 1.0)
        needed = forces.demand - (passive * forces.passive) @ forces.arms
        return needed, (active * forces.active)[:, None] * forces.arms

    def stops(self, below: Floats, above: Floats) -> tuple[Floats, Floats]:
        """Columns and gaps for `give_way`, with so much room on either side of each joint."""
        held = _STOP * self.strength
        columns, gaps = (
            np.vstack([np.diag(held), -np.diag(held)]),
            np.r_[held * below, held * above],
        )
        return columns[np.isfinite(gaps)], gaps[np.isfinite(gaps)]

    def lacking(self, forces: Forces, excused: Floats | None = None) -> Floats:
        """The moments that the healthy body lacks or, given those, what the injured one adds."""
        injured = excused is not None
        needed, columns = self.balance(forces, injured)
        room = np.array([forces.x - self.range[0], self.range[1] - forces.x])
        ends = self.stops(*np.where(room < _AT_THE_END, 0.0, np.inf))[0]
        columns = np.vstack([columns, ends])
        last = self._last[int(injured)]
        needed = needed if excused is None else needed - excused
        # Where the lack could be put down to either, it goes to a joint that the injury reaches.
        softness = self.strength * np.where(self.spared & injured, _BLAMELESS, 1.0)
        last[:] = give_way(np.diag(softness), needed, columns, np.zeros(len(columns)), last)
        moments: Floats = -softness * last
        return moments

    def shortfall(self, forces: Forces) -> Floats:
        """The moments that the body lacks for being injured, where they are more than slight."""
        moments = self.lacking(forces, self.lacking(forces))
        return np.where(np.abs(moments) > self.slight, moments, 0.0)

    def twists(self) -> Floats:
        """(links, 6, joints): how each link turns and moves with each joint, as last placed."""
        frames = self.solver.pose.links
        own = np.hstack([frames["w"], frames["v"]]) * frames["gain"][:, None]
        each = (own[:, :, None] * self._drives[:, None]).reshape(len(own), -1)
        twists: Floats = (self._below @ each).reshape(len(own), 6, -1) @ self._slopes()
        return twists

    def resistance(self, forces: Forces, twists: Floats, step: float) -> Floats:
        """The moments that moving each joint within one step takes: inertia, drag and stretch."""
        links, frames = self.parts.tree.links[self.moves], self.solver.pose.links[self.moves]
        axes = np.stack([frames[k] for k in "xyz"], axis=1)
        centres = frames["origin"] + np.einsum("li,lij->lj", links["centre"], axes)
        w, v = twists[self.moves, :3], twists[self.moves, 3:]
        v = (v + np.cross(w, centres[:, :, None], axis=1)) * np.sqrt(links["mass"])[:, None, None]
        w, inertia = axes @ w, links["inertia"][:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
        mass = (v.transpose(0, 2, 1) @ v + w.transpose(0, 2, 1) @ inertia @ w).sum(axis=0)
        length = self.solver.paths.muscles["length"][self.muscles]
        stretch = np.maximum(self._passive(length + _NUDGE) - self._passive(length), 0) / _NUDGE
        along = self._left[1] * (stretch + self._drag / step)
        # A joint that carries no mass must still resist a little.
        least = np.diag(1e-3 * self.strength)
        total: Floats = mass / step**2 + (forces.arms.T * along) @ forces.arms + least
        return total


def injured_limbs(parts: Parts) -> list[Limb]:
    table, entries = parts.muscles.muscles, parts.muscles.entries
    crosses = np.zeros((len(table), len(parts.muscles.rows)), bool)
    crosses[np.repeat(np.arange(len(table)), table["entries"]), entries] = True
    harmed = crosses[parts.damage.active < 1].any(axis=0)
    if not harmed.any():
        return []
    groups = connected_components(crosses.T @ crosses)[1]
    members = [groups == group for group in np.unique(groups[harmed])]
    return [
        Limb(parts, np.flatnonzero(rows), np.flatnonzero(crosses[:, rows].any(axis=1)))
        for rows in members
    ]
