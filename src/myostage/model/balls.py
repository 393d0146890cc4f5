"""Finds the joints that are really one rotation: three angles about a single point."""

from dataclasses import dataclass

import numpy as np

from myostage.kernels.layout import Records
from myostage.model.spec import ModelSpec, Motion
from myostage.support.arrays import Floats

_NEGLIGIBLE_MASS = 0.02  # kg; models put a token mass on the bodies between a joint's axes
_SAMPLES = np.array([-0.9, 0.2, 1.1])


@dataclass(frozen=True)
class Ball:
    first: int  # links
    last: int
    coordinates: tuple[int, int, int]
    polar: bool  # plane of elevation, elevation, the plane undone, then rotation
    drives_more: bool  # its coordinates move other things too, such as the shoulder girdle


def find_balls(
    spec: ModelSpec,
    coordinates: Records,
    links: Records,
    motions: dict[int, Motion],
    used: set[int],
) -> list[Ball]:
    """`used` holds the links that carry markers or muscles."""
    leaders = coordinates["leader"][links["coordinate"]]
    leaders[0] = -1
    names = [coordinate.name for coordinate in spec.coordinates]
    movers = {
        int(coordinates["leader"][names.index(mover.coordinate)])
        for muscle in spec.muscles
        for point in muscle.points
        for mover in point.movers
    }
    gains = {link: _gain(spec, motion) for link, motion in motions.items()}
    balls: list[Ball] = []
    first = 1
    while first < len(links):
        for size in (4, 3):
            run = list(range(first, first + size))
            if not _is_one_joint(links, run, used) or not all(gains[link] for link in run):
                continue
            own = [int(leader) for leader in leaders[run]]
            polar = size == 4 and own[0] == own[2] and gains[first] == -gains[first + 2]
            three = list(dict.fromkeys(own))
            more = int(np.isin(leaders, own).sum()) > size or bool(movers & set(own))
            free = len(three) == 3 and coordinates["free"][three].all()
            if free and (polar or (size == 3 and not more)):
                balls.append(Ball(first, run[-1], (three[0], three[1], three[2]), polar, more))
                first = run[-1]
                break
        first += 1
    return balls


def _is_one_joint(links: Records, run: list[int], used: set[int]) -> bool:
    """Whether these links are hinges through one point, with nothing hung between them."""
    if run[-1] >= len(links) or links["slides"][run].any():
        return False
    return all(
        np.flatnonzero(links["parent"] == link).tolist() == [link + 1]
        and np.abs(links["origin"][link + 1]).max() < 1e-9
        and links["mass"][link] <= _NEGLIGIBLE_MASS
        and link not in used
        for link in run[:-1]
    )


def _gain(spec: ModelSpec, motion: Motion) -> int:
    """1 or -1 if the motion simply follows its independent coordinate, and otherwise 0."""
    couplings = {coupling.dependent: coupling for coupling in spec.couplings}

    def value_of(name: str) -> Floats:
        coupling = couplings.get(name)
        return _SAMPLES if coupling is None else coupling.function(value_of(coupling.source))

    slopes = np.diff(motion.function(value_of(motion.coordinate))) / np.diff(_SAMPLES)
    return next((gain for gain in (1, -1) if np.abs(slopes - gain).max() < 1e-4), 0)
