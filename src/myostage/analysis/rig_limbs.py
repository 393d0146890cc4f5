"""Finds the limbs of a BVH rig from its shape, helped by its names where they say anything."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from myostage.formats.bvh import Rig
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed

_LEG = re.compile(r"(?i)leg|thigh|knee|foot|femur|shin|calf")
_ENDS = {"leg": r"(?i)foot|ankle|talus", "arm": r"(?i)hand|wrist|lunate"}
_HELPER = re.compile(r"(?i)twist|roll")


@dataclass
class Limbs:
    """Joint numbers. A limb is its upper, middle and end joint: hip, knee and ankle, for a leg."""

    pelvis: int
    chest: int | None
    head: int | None
    legs: list[list[int]]  # right, then left
    arms: list[list[int]]  # the same, or none
    sides_named: bool  # if not, each pair is in no known order


def side_of(name: str) -> str | None:
    """Reads LeftArm, lThigh, LHipJoint, thigh.L and lfemur, but not LowerBack or Root."""
    name = name.rpartition(":")[2]
    lower = r"(?i)^([lr])(femur|hip|thigh|up|clav|collar|humer|sh|arm|leg|tibia|knee|foot)"
    patterns = (r"(?i)(l)eft", r"(?i)(r)ight", r"(?i)(?:^|[^a-z])([lr])(?:$|[^a-z])", lower)
    for pattern in (*patterns, r"^([lrLR])[A-Z][a-z]", r"[a-z]([LR])$"):
        if match := re.search(pattern, name):
            return match[1].lower()
    return None


class _Tree:
    def __init__(self, rig: Rig) -> None:
        self.names, self.parents = rig.names, rig.parents
        self.lengths: Floats = np.median(np.linalg.norm(rig.translations, axis=2), axis=0)
        self.children: list[list[int]] = [[] for _ in rig.names]
        self.reach, self.size = self.lengths.copy(), np.ones(len(rig.names), int)
        for j in range(len(rig.names) - 1, 0, -1):
            p = rig.parents[j]
            self.children[p].insert(0, j)
            self.reach[p] = max(self.reach[p], self.lengths[p] + self.reach[j])
            self.size[p] += self.size[j]

    def chain(self, j: int) -> list[int]:
        """From a joint down its longest branch."""
        chain = [j]
        while below := self.children[chain[-1]]:
            chain.append(max(below, key=lambda k: self.reach[k]))
        return chain

    def ancestors(self, j: int) -> list[int]:
        found = []
        while j >= 0:
            found.append(j)
            j = self.parents[j]
        return found

    def twins(self) -> list[tuple[int, int]]:
        """The two longest pairs of branches that mirror one another, the longer first."""
        pairs = []
        for a, b in (pair for below in self.children for pair in combinations(below, 2)):
            sides = {side_of(self.names[a]), side_of(self.names[b])}
            unlike = abs(self.reach[a] - self.reach[b]) / max(self.reach[a], self.reach[b], 1e-12)
            alike = sides == {None} and self.size[a] == self.size[b] and unlike < 0.1
            if (alike or (sides == {"r", "l"} and unlike < 0.3)) and len(self.chain(a)) > 2:
                pairs.append((2 * unlike - 1, a, b))
        pairs.sort(key=lambda pair: pair[0] * self.reach[pair[1]])
        chosen: list[tuple[int, int]] = []
        for _, a, b in pairs:
            taken = {j for pair in chosen for j in pair}
            long = not chosen or self.reach[a] > 0.35 * self.reach[chosen[0][0]]
            if long and not taken & {*self.ancestors(a), b}:
                chosen.append((a, b))
        return chosen[:2]

    def limb(self, top: int, kind: str) -> list[int] | None:
        """The three joints at the ends of a branch's two long bones."""
        chain = self.chain(top)
        along = dict(zip(chain, np.cumsum(self.lengths[chain]), strict=True))
        chain = [j for j in chain if not _HELPER.search(self.names[j])]
        ends = [j for j in chain if re.search(_ENDS[kind], self.names[j])]
        # Joints that all but coincide are one joint, which turns as the last of them does.
        groups: list[list[int]] = []
        for j in chain:
            if groups and along[j] - along[groups[-1][-1]] < 0.04 * self.reach[top]:
                groups[-1].append(j)
            else:
                groups.append([j])
        last = next((k for k, group in enumerate(groups) if ends and ends[0] in group), 0)
        if last >= 2:
            return [groups[last - 2][-1], groups[last - 1][0], ends[0]]
        bones = np.diff([along[group[0]] for group in groups])
        fitting = [k for k in range(len(bones) - 1) if 0.6 < bones[k + 1] / bones[k] < 1.25]
        if not fitting:
            return None
        k = max(fitting, key=lambda k: bones[k] + bones[k + 1])
        return [groups[k][-1], groups[k + 1][0], groups[k + 2][0]]

    def is_named_leg(self, top: int) -> bool:
        return any(_LEG.search(self.names[j]) for j in self.chain(top))

    def side(self, top: int) -> str | None:
        return next(filter(None, (side_of(self.names[j]) for j in self.chain(top))), None)


def find_limbs(rig: Rig, what: str) -> Limbs:
    tree = _Tree(rig)
    # Failing names, the legs are the pair that forks nearer to the root.
    pairs = sorted(
        tree.twins(), key=lambda p: (not tree.is_named_leg(p[0]), len(tree.ancestors(p[0])))
    )
    pairs = [(b, a) if tree.side(a) == "l" else (a, b) for a, b in pairs]
    has_legs = len(pairs) == 2 or (len(pairs) == 1 and tree.is_named_leg(pairs[0][0]))
    legs = [limb for top in pairs[0] if (limb := tree.limb(top, "leg"))] if has_legs else []
    if len(legs) < 2:
        raise MyostageError(
            f"{what}: no pair of legs with hip, knee and ankle was found among the joints "
            f"{listed(filter(None, rig.names))}. Give the motion of a whole human figure."
        )
    arms = [limb for pair in pairs[1:] for top in pair if (limb := tree.limb(top, "arm"))]
    heads = [j for j, name in enumerate(rig.names) if re.search(r"(?i)(head|skull)$", name)]
    chest = None
    if len(arms) == 2:
        chest = rig.parents[pairs[1][0]]
        necks = [j for j in tree.children[chest] if j not in pairs[1] and rig.names[j]]
        if necks and not heads:
            neck = tree.chain(max(necks, key=lambda j: tree.reach[j]))
            heads = [j for j in neck if rig.names[j]][-1:]
    named = all(tree.side(top) for pair in pairs for top in pair)
    pelvis, head = rig.parents[pairs[0][0]], heads[0] if heads else None
    return Limbs(pelvis, chest, head, legs, arms if len(arms) == 2 else [], named)
