"""The layers: how much overlap relaxation removes, how well the skin fits, and what both cost.

Everything is measured on the triangle meshes, by rays. The kernel knows only rings and grids.
"""

import time
from typing import Any

import mujoco
import numpy as np

from myostage.analysis.layers.body import Layers
from myostage.analysis.layers.poses import holding
from myostage.analysis.layers.tailoring import make_skin
from myostage.analysis.routine import demo_routine
from myostage.bench.timing import median_seconds
from myostage.model.builtin import stock_mujoco_model
from myostage.model.loading import load_model
from myostage.model.meshes import rays
from myostage.model.model import parts_of
from myostage.model.shapes import MuscleShapes, triangles
from myostage.model.spec import Surface
from myostage.support.arrays import Floats

_RAYS_APART = 0.005  # m
ROWS = {
    "in_bone_before_l": "muscle in bone (l)",
    "in_bone_after_l": "the same, relaxed",
    "in_muscle_before_l": "muscle in other muscle (l)",
    "in_muscle_after_l": "the same, relaxed",
    "volume_error_percent": "worst error in a muscle's volume (%)",
    "through_skin_percent": "most muscle vertices outside the skin (%)",
    "least_skin_l": "least volume of the skin (l)",
    "most_skin_l": "greatest",
    "mass_kg": "the body's mass (kg)",
    "shapes_over_mj_forward": "relaxed shapes for a frame, in mj_forward",
    "build_s": "making the layers, with no cache (s)",
}


def _together(surfaces: list[Surface]) -> Surface:
    starts = np.cumsum([0, *(len(each.vertices) for each in surfaces)])
    return Surface(
        np.vstack([each.vertices for each in surfaces]),
        np.vstack([each.triangles + start for each, start in zip(surfaces, starts, strict=False)]),
    )


def overlaps(muscles: list[Surface], bones: list[Surface]) -> tuple[float, float]:
    """Cubic metres of muscle that lie in bone, and that lie where another muscle already is."""
    flesh = _together(muscles)
    whole = _together([flesh, *bones])
    low, high = flesh.vertices.min(axis=0), flesh.vertices.max(axis=0)
    lines = np.mgrid[low[1] : high[1] : _RAYS_APART, low[2] : high[2] : _RAYS_APART]
    ray, triangle, x, way = rays.crossings(whole, lines.reshape(2, -1).T, _RAYS_APART)
    order = np.lexsort([x, ray])
    way, is_muscle = way[order], triangle[order] < len(flesh.triangles)
    # The meshes are closed, so both counts are back at zero where one ray gives way to the next.
    in_muscles, in_bones = np.cumsum(way * is_muscle)[:-1], np.cumsum(way * ~is_muscle)[:-1]
    volumes = np.diff(x[order]) * _RAYS_APART**2
    return (
        float(volumes @ (np.maximum(in_muscles, 0) * (in_bones > 0))),
        float(volumes @ np.maximum(in_muscles - 1, 0)),
    )


def fit_figures(layers: Layers, poses: Floats) -> dict[str, float]:
    """Overlaps are means over the poses, and the rest are the worst in any."""
    parts = parts_of(layers.model)
    plain, tube, rows = MuscleShapes(parts), triangles(), []
    for q in poses:
        solver = holding(parts, q)
        found = layers.surfaces_at(solver)
        plain.shape(solver, np.zeros(3))
        before = [Surface(rings.reshape(-1, 3), tube) for rings in plain.vertices()]
        after, bones = list(found.muscles.values()), list(found.bones.values())
        volumes = np.array([rays.volume(each) for each in after])
        rows.append(
            [
                *overlaps(before, bones),
                *overlaps(after, bones),
                np.abs(volumes / plain.volumes - 1).max(),
                1 - rays.contains(found.skin, _together(after).vertices).mean(),
                rays.volume(found.skin),
            ]
        )
    table = np.array(rows)
    names = ("in_bone_before_l", "in_muscle_before_l", "in_bone_after_l", "in_muscle_after_l")
    return dict(zip(names, (1000 * table[:, :4].mean(axis=0)).tolist(), strict=True)) | {
        "volume_error_percent": 100 * float(table[:, 4].max()),
        "through_skin_percent": 100 * float(table[:, 5].max()),
        "least_skin_l": 1000 * float(table[:, 6].min()),
        "most_skin_l": 1000 * float(table[:, 6].max()),
        "mass_kg": parts.mass,
    }


def layer_figures() -> dict[str, Any]:
    model = load_model()
    layers, parts, angles = Layers(model), parts_of(model), demo_routine(model).motion.angles
    figures = fit_figures(layers, angles[::60])
    start = time.perf_counter()
    fresh = Layers(model, layers.bones)
    make_skin(parts, fresh.bones, fresh.shapes)
    seconds = time.perf_counter() - start
    solvers, peer = [holding(parts, q) for q in angles[::100]], stock_mujoco_model()
    data, origin = mujoco.MjData(peer), np.zeros(3)
    times = median_seconds(
        {
            "ours": lambda: [layers.shapes.shape(solver, origin) for solver in solvers],
            "theirs": lambda: [mujoco.mj_forward(peer, data) for _ in solvers],
        },
        rounds=25,
    )
    return figures | {"build_s": seconds, "shapes_over_mj_forward": times["ours"] / times["theirs"]}
