"""The template's volumes, fitted to a model and given as distances from their surfaces."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from myostage.analysis.anatomy import Figure, body_frames, neutral_pose
from myostage.analysis.layers import template
from myostage.analysis.layers.template import Loft, Rod
from myostage.model.model import Parts
from myostage.model.transforms import X, Z, about
from myostage.support.arrays import Floats, Ints

_MM = 1e-3
_OUT, _AHEAD = 0.33, 0.14  # rad; an arm that cannot move is held clear of the trunk
_LIMBS = ("thigh", "shank", "arm", "elbow", "forearm")


@dataclass
class Seat:
    """Where an anchor is on a model. It takes the template's points to the standing model's."""

    name: str
    link: int
    source: Floats  # mm, on the right side
    origin: Floats
    scale: Floats  # m to the mm, mirrored for the left
    turn: Floats  # from standing to spread: p @ turn + shift
    shift: Floats

    def standing(self, point: object) -> Floats:
        placed: Floats = self.origin + self.scale * (np.asarray(point) - self.source)
        return placed

    def unspread(self, points: Floats) -> Floats:
        return (points - self.shift) @ self.turn.T

    def in_template(self, spread: Floats) -> Floats:
        found: Floats = (self.unspread(spread) - self.origin) / self.scale + self.source
        return found


def find_seats(parts: Parts, spread: Floats) -> dict[str, Seat]:
    """By anchor, with `_r` or `_l` where it has a side. Those that the model lacks are left out."""
    figure = Figure(parts)
    bodies = {body.name: body.name for body in parts.spec.bodies} | figure.bodies
    anchors = {(name, ""): anchor for name, anchor in template.MIDLINE.items()}
    anchors |= {(n, side): a for side in ("_r", "_l") for n, a in template.PAIRED.items()}
    size = _size(figure)
    # A part of a body, such as one arm, has a mass that says nothing of its build.
    whole = {"trunk", "thigh_r", "thigh_l"} <= set(figure.bodies)
    girth = float(np.clip(np.sqrt(parts.mass / template.MASS / size), 0.7 * size, 1.35 * size))
    girth = girth if whole else size
    scales = parts.spec.subject.scales if parts.spec.subject else {}
    poses, seats = np.array([neutral_pose(parts), spread]), dict[str, Seat]()
    for (name, side), anchor in anchors.items():
        source, body = np.array(anchor.origin, float), bodies.get(name + side)
        parent = seats.get(f"{anchor.parent}{side}") or seats.get(str(anchor.parent))
        stout = name in _LIMBS or (name in template.MIDLINE and name != "head") or name == "scapula"
        own = np.array(scales.get(body or "", [size] * 3))
        scale = np.array([girth, size, girth]) if stout else own
        if name == "head":
            # Heads differ less than bodies do, and a face should keep its proportions.
            scale = np.full(3, own.max() if body in scales else size**0.5)
        scale = scale * (_MM, _MM, -_MM if side == "_l" else _MM)
        if body is None or (name == "head" and "trunk" not in seats):
            if parent:
                scale = parent.scale if parent.name == "wrist" or name[0].isdigit() else scale
                # A parent on the midline is not mirrored for the left, as a limb's is.
                origin = parent.standing(source * (1, 1, np.sign(scale[2] * parent.scale[2])))
                turn, shift = parent.turn, parent.shift
                if name == "arm":
                    # A model with no arms carries their mass in its trunk. They hang still.
                    turn = about(X, _OUT * np.sign(scale[2])) @ about(Z, -_AHEAD) @ turn
                    shift = shift + origin @ (parent.turn - turn)
                seats[name + side] = Seat(name, parent.link, source, origin, scale, turn, shift)
            continue
        origins, axes = (each[:, 0] for each in body_frames(parts, poses, [body]))
        turn, origin = axes[0] @ axes[1].T, origins[0]
        shift = origins[1] - origin @ turn
        if pair := {"pelvis": "thigh", "trunk": "arm"}.get(name):
            if {f"{pair}_r", f"{pair}_l"} <= set(figure.origins):
                origin = (figure.origins[f"{pair}_r"] + figure.origins[f"{pair}_l"]) / 2
            elif "pelvis" in seats:
                origin = seats["pelvis"].standing(source)
            else:
                continue
        link = parts.skeleton.seats[body][0]
        seats[name + side] = Seat(name, link, source, origin, scale, turn, shift)
    if "head" in seats:
        # Not every model has its head's origin at the base of the skull.
        usual = seats["trunk"].standing(seats["head"].source)
        if np.linalg.norm(usual - seats["head"].origin) > 0.035 * size:
            seats["head"].origin = usual
    return seats


def _size(figure: Figure) -> float:
    """Against the template's, by a leg or else an upper arm."""
    for segments, length in ((("thigh_r", "shank_r"), template.LEG), (("arm_r",), 290.0)):
        spans = [span for each in segments if (span := figure.span(each)) is not None]
        if len(spans) == len(segments) and (total := np.linalg.norm(spans, axis=1).sum()) > 0.05:
            return float(total / (length * _MM))
    return 1.0


class Filler:
    """One volume, in the spread pose. `box` holds it."""

    def __init__(self, seats: list[Seat], blend: float, low: Floats, high: Floats) -> None:
        self.seats, self.blend, self._seat = seats, blend * _MM, seats[-1]
        corners = np.stack(np.meshgrid(*zip(low, high, strict=True)), -1).reshape(-1, 3)
        corners = corners @ self._seat.turn + self._seat.shift
        self.box = np.array([corners.min(axis=0), corners.max(axis=0)])

    def distance(self, points: Floats) -> Floats:
        """Negative inside. It is close to the true distance near the surface."""
        raise NotImplementedError

    def seat_of(self, points: Floats) -> Ints:
        """Which of `seats` the skin at each point follows."""
        return np.zeros(len(points), int)


class _Rod(Filler):
    def __init__(self, rod: Rod, seat: Seat) -> None:
        self._ends = seat.standing([rod.start[:3], rod.end[:3]])
        self._radii = np.array([rod.start[3], rod.end[3]])
        self._unit = np.abs(seat.scale) * rod.stretch
        reach = self._radii.max() * self._unit
        super().__init__([seat], rod.blend, self._ends.min(0) - reach, self._ends.max(0) + reach)

    def distance(self, points: Floats) -> Floats:
        p = (self._seat.unspread(points) - self._ends[0]) / self._unit
        axis = (self._ends[1] - self._ends[0]) / self._unit
        t = np.clip(p @ axis / max(axis @ axis, 1e-9), 0, 1)
        p -= t[:, None] * axis
        far = np.linalg.norm(p, axis=1) + 1e-9
        slope = (np.linalg.norm(p / self._unit, axis=1) + 1e-9 / self._unit.min()) / far
        found: Floats = (far - self._radii[0] - t * np.diff(self._radii)) / slope
        return found


class _Loft(Filler):
    def __init__(self, loft: Loft, seats: list[Seat], rows: Floats) -> None:
        self._loft, self._order = loft, [loft.axis, 1 - loft.axis, 2]
        middles = np.column_stack([rows[:, 0], rows[:, 1:3].mean(axis=1), rows[:, 3]])
        middles = middles[:, self._order]
        centres = np.array([s.standing(m) for s, m in zip(seats, middles, strict=True)])
        # Between two joints, a row takes its share of both their displacements.
        joints = sorted({s.source[loft.axis]: s for s in seats}.items())
        if len(joints) > 1:
            places = [place for place, _ in joints]
            shares = np.array([np.interp(rows[:, 0], places, e) for e in np.eye(len(joints))])
            centres = np.einsum("jr,jrk->rk", shares, [s.standing(middles) for _, s in joints])
        centres = centres[:, self._order]
        scales = np.abs([seat.scale for seat in seats])[:, self._order]
        halves = scales[:, 1:] * np.column_stack([(rows[:, 2] - rows[:, 1]) / 2, rows[:, 4]])
        self._places = np.maximum.accumulate(centres[:, 0]) + 1e-4 * np.arange(len(rows))
        self._sections = PchipInterpolator(self._places, np.hstack([centres[:, 1:], halves]))
        self._domes = scales[[0, -1], 0] * loft.domes
        low = [self._places[0] - self._domes[0], *(centres[:, 1:] - halves).min(axis=0)]
        high = [self._places[-1] + self._domes[1], *(centres[:, 1:] + halves).max(axis=0)]
        super().__init__(seats, loft.blend, np.array(low)[self._order], np.array(high)[self._order])

    def distance(self, points: Floats) -> Floats:
        p = self._seat.unspread(points)[:, self._order]
        along = np.clip(p[:, 0], self._places[0], self._places[-1])
        sections, power = self._sections(along), self._loft.squareness
        u, v = (np.abs(p[:, 1:] - sections[:, :2]) / sections[:, 2:]).T
        dome = np.where(p[:, 0] < along, *self._domes)
        w = (p[:, 0] - along) / dome
        level = np.sqrt((u**power + v**power) ** (2 / power) + w * w)
        slope = (u / sections[:, 2]) ** 2 + (v / sections[:, 3]) ** 2 + (w / dome) ** 2
        found: Floats = (level - 1) * np.sqrt((u * u + v * v + w * w + 1e-12) / (slope + 1e-9))
        return found

    def seat_of(self, points: Floats) -> Ints:
        along = self._seat.unspread(points)[:, self._loft.axis]
        return np.maximum(np.searchsorted(self._places, along) - 1, 0)


def fit_fillers(seats: dict[str, Seat]) -> list[tuple[int, Filler]]:
    """In the order that they are joined, each with its side: 1 right, -1 left and 0 neither."""
    fitted: list[tuple[int, Filler]] = []
    for sign, side in ((0, ""), (1, "_r"), (-1, "_l")):
        own = {name: seats.get(name + side) for name in template.PAIRED}
        for name in template.MIDLINE:
            if seat := seats.get(name):
                mirrored = seat.scale * (1, 1, sign or 1)
                own[name] = replace(seat, scale=mirrored)
        for shape in template.SIDE if sign else template.MIDDLE:
            if isinstance(shape, Rod):
                if seat := own.get(shape.anchor):
                    fitted.append((sign, _Rod(shape, seat)))
                continue
            rows = [(seat, row[1:]) for row in shape.rows if (seat := own.get(row[0]))]
            if len(rows) > 1:
                table = np.array([row for _, row in rows], float)
                fitted.append((sign, _Loft(shape, [seat for seat, _ in rows], table)))
    return fitted


def distances(points: Floats, fillers: list[Filler]) -> Floats:
    """(fillers, points), and infinite for a hollow or far away."""
    found = np.full((len(fillers), len(points)), np.inf)
    for row, filler in zip(found, fillers, strict=True):
        near = ((points > filler.box[0] - 0.05) & (points < filler.box[1] + 0.05)).all(axis=1)
        if filler.blend > 0:
            row[near] = filler.distance(points[near])
    return found
