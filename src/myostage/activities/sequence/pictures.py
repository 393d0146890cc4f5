"""A movement's picture: the first pose as a ghost, the last one solid, and an arrow between."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from myostage.activities.sequence.catalogue import View
from myostage.activities.sequence.movement import Body
from myostage.activities.sequence.raster import rasterise
from myostage.activities.sequence.scenery import Anatomy, Surface, joined
from myostage.model.anatomy import split_side
from myostage.support.arrays import Bools, Floats

SIZE = (640, 480)
_FINE = 2  # pixels drawn for each one kept, both ways
_CANVAS = (SIZE[0] * _FINE, SIZE[1] * _FINE)
_PAPER, _INK, _ARROW = (255, 255, 255), (70, 52, 48), (16, 92, 200)
_GHOST, _GHOST_EDGE, _STILL = (0.72, 0.84, 0.97), (120, 160, 210), (0.88, 0.88, 0.89)
_MOVING = np.array([0.90, 0.36, 0.24])  # in a close-up, for the bones that go farthest
_LIGHT = np.array([-0.35, -0.55, 0.76])
_CLOSE_UP = 0.33  # m; in a smaller view, tendons would hide the fingers
_SAMPLES = 25


class _Camera(NamedTuple):
    axes: Floats  # rows: across the picture, down it, and towards the eye
    centre: Floats
    scale: float  # pixels a metre

    def project(self, points: Floats) -> Floats:
        middle = np.array([*_CANVAS, 0]) / 2
        seen: Floats = (points @ self.axes.T - self.centre) * self.scale + middle
        return seen


def _axes(bearing: float, height: float) -> Floats:
    b, h = math.radians(bearing), math.radians(height)
    eye = np.array([math.cos(b) * math.cos(h), math.sin(h), math.sin(b) * math.cos(h)])
    across = np.array([math.sin(b), 0, -math.cos(b)])
    return np.array([across, np.cross(across, eye), eye])


class Painter:
    def __init__(self, body: Body) -> None:
        self._anatomy, self._parts = Anatomy(body.model), body.parts

    def picture(self, q: Floats, view: View | None = None) -> Image.Image:
        """For angles (frames, coordinates). Without a view, the one that shows most is chosen."""
        anatomy = self._anatomy
        q = q[np.linspace(0, len(q) - 1, _SAMPLES).astype(int)]
        frames = np.array([anatomy.frames(row) for row in q])
        # How far each link has gone, with a turn counted as the travel of a point 10 cm out.
        travel = np.linalg.norm(frames - frames[0], axis=3) @ np.array([1, 0.05, 0.05, 0.05])
        # A movement that comes back is shown at its farthest.
        last = _SAMPLES - 1 if view else max(int(np.argmax(travel.max(axis=1))), 1)
        q, moves = q[: last + 1], travel[last] >= 0.14 * travel[last].max()
        before, after, active = anatomy.bones(q[0]), anatomy.bones(q[-1]), moves[anatomy.links]
        gone = np.linalg.norm(after.points - before.points, axis=1)
        link = (
            self._parts.skeleton.seats[view.pointer][0]
            if view
            else int(anatomy.links[np.argmax(gone)])
        )
        path = anatomy.tip(link, q)
        axes = _axes(view.bearing, view.height) if view else _best_axes(path)
        active = active if active.any() else ~active
        shown = np.vstack([before.points[active], after.points[active]])
        props = []
        if view and view.prop:
            props.append(anatomy.prop(view.prop, q[view.prop_at]))
        framed = [shown, *(prop.points for prop in props)]
        if view and view.including:
            framed.append(
                after.points[anatomy.links == self._parts.skeleton.seats[view.including][0]]
            )
        camera = _framing(axes, np.vstack(framed))
        if _CANVAS[1] / camera.scale > _CLOSE_UP:
            (flesh, ends), (old, _) = anatomy.muscles(q[-1]), anatomy.muscles(q[0])
            before, after = joined(before, old), joined(after, flesh)
            active = np.concatenate([active, moves[ends]])
            context = np.ones(len(active), bool)
        else:
            # Only the limb itself, and not what happens to lie behind it.
            context = self._limb(link)[anatomy.links]
            before, after = (
                s._replace(points=s.points + 0.0012 * s.normals) for s in (before, after)
            )
            warmth = np.clip(1.6 * gone / max(gone.max(), 1e-9) - 0.1, 0, 1)[:, None]
            after = after._replace(colours=after.colours + warmth * (_MOVING - after.colours))
            active = context
        after = after._replace(colours=np.where(active[:, None], after.colours, _STILL))
        ghost = before._replace(colours=np.broadcast_to(_GHOST, before.colours.shape))
        image = Image.new("RGB", _CANVAS, _PAPER)
        behind = _layer(image, camera, after.only(context & ~active), (175, 175, 180), 0.45)
        _layer(image, camera, ghost.only(active), _GHOST_EDGE, 0.3)
        _layer(image, camera, joined(after.only(active), *props), _INK, 0.6, behind)
        if view and view.prop == "seat":
            path = path + np.array([0.75, 0.25, 0])  # clear of the body
        _arrow(image, camera.project(path)[:, :2], camera.project(shown.mean(axis=0))[:2])
        return image.reduce(_FINE)

    def _limb(self, link: int) -> Bools:
        """The links of the limb that has this one. On the midline, all of them."""
        parts, top = self._parts, 0
        sides = [split_side(parts.names[c])[1] for c in parts.tree.links["coordinate"]]
        parents = parts.tree.links["parent"]
        while link > 0 and sides[link]:
            link, top = parents[link], link
        within: Bools = np.arange(len(parents)) == top
        for k in range(top + 1, len(parents)):
            within[k] = within[parents[k]]
        return within


def _best_axes(path: Floats) -> Floats:
    """From the moving side or the front, whichever shows the path longer."""
    side = 1 if path[:, 2].mean() >= 0 else -1
    views = [_axes(side * b, h) for b, h in ((90, 5), (0, 5), (45, 10), (20, 45))]
    return max(views, key=lambda axes: float(np.linalg.norm(np.ptp(path @ axes[:2].T, axis=0))))


def _framing(axes: Floats, points: Floats) -> _Camera:
    seen = points @ axes.T
    low, high = seen.min(axis=0), seen.max(axis=0)
    # Enough of the rest of the body to tell what this part is.
    extent = (high - low)[:2] * 1.12 + min(
        0.06 + 0.25 * max(float((high - low)[:2].max()) - 0.2, 0), 0.2
    )
    return _Camera(axes, (low + high) / 2, float((np.array(_CANVAS) / extent).min()))


def _layer(
    image: Image.Image,
    camera: _Camera,
    surface: Surface,
    edge: tuple[int, int, int],
    contrast: float,
    behind: Floats | None = None,
) -> Floats:
    """Paint a lit and outlined surface, wherever it is nearer than `behind`. Returns its depth."""
    light = np.abs(surface.normals @ (_LIGHT @ camera.axes))[:, None]
    lit = surface.colours * (1 - contrast + contrast * light) * 270
    colour, depth = rasterise(camera.project(surface.points), lit, surface.triangles, _CANVAS)
    drawn = np.isfinite(depth) if behind is None else depth > behind
    # A line where the surface ends, or passes in front of itself.
    level, steps = np.where(drawn, depth, -1e6), np.zeros(depth.shape, bool)
    cliff = max(0.02 * camera.scale * min(1.0, 1200 / camera.scale), 12.0)
    steps[1:] = np.abs(np.diff(level, axis=0)) > cliff
    steps[:, 1:] |= np.abs(np.diff(level, axis=1)) > cliff
    image.paste(Image.fromarray(colour.clip(0, 255).astype(np.uint8)), mask=Image.fromarray(drawn))
    lines = Image.fromarray(steps).convert("L").filter(ImageFilter.BoxBlur(1))
    image.paste(edge, mask=lines.point(lambda value: min(2 * value, 255)))
    return depth


def _arrow(image: Image.Image, path: Floats, middle: Floats) -> None:
    """Along a path in pixels, set a little outside the body, and long enough to be seen."""
    width, head = 11 * _FINE, 36 * _FINE
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])
    if along[-1] < 2:
        return
    even = np.linspace(0.04, 0.96, 60) * along[-1]
    points = np.column_stack([np.interp(even, along, path[:, k]) for k in range(2)])
    grow = max(1.0, 2.6 * head / along[-1])
    outward = points[30] - middle
    points = points[30] + grow * (points - points[30])
    points += 2 * width * outward / max(float(np.linalg.norm(outward)), 1)
    margin = 0.6 * head
    points += np.maximum(margin - points.min(axis=0), 0)
    points -= np.maximum(points.max(axis=0) + margin - _CANVAS, 0)
    far = np.flatnonzero(np.linalg.norm(points - points[-1], axis=1) > head)
    neck = points[far[-1] if len(far) else 0]
    ahead = points[-1] - neck
    wing = 0.48 * np.array([-ahead[1], ahead[0]])
    shaft = [(x, y) for x, y in points[: far[-1] + 2 if len(far) else 2]]
    point = [(x, y) for x, y in (points[-1], neck + wing, neck - wing, points[-1], neck + wing)]
    draw = ImageDraw.Draw(image)
    for colour, rim in ((_PAPER, 6 * _FINE), (_ARROW, 0)):
        draw.line(shaft, colour, width + rim, joint="curve")
        draw.line(point, colour, rim + 1, joint="curve")
        draw.polygon(point, colour)


def pause_picture() -> Image.Image:
    image, (x, y) = Image.new("RGB", _CANVAS, _PAPER), np.array(_CANVAS) / 2
    draw = ImageDraw.Draw(image)
    draw.ellipse((x - 340, y - 340, x + 340, y + 340), (226, 236, 250))
    for left in (x - 135, x + 35):
        draw.rounded_rectangle((left, y - 170, left + 100, y + 170), 24, _ARROW)
    return image.reduce(_FINE)
