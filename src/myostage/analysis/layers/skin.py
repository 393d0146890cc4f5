"""A skin and the fat under it, and how they follow a pose."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from myostage.support.arrays import Floats, Ints

FAT = 0.010  # m; the thickness that a skin is made with
FAT_RANGE = (0.002, 0.04)


@dataclass(frozen=True)
class Skin:
    """Vertices are in the world, in the pose that it was made in."""

    lean: Floats  # (n, 3): the inner surface of the fat
    outward: Floats  # (n, 3): the skin is at lean + thickness * outward
    normals: Floats
    triangles: Ints
    links: Ints  # (n, 4), the weightiest first
    weights: Floats  # (n, 4)
    frames: Floats  # (links, 4, 3) in that pose
    paint: Floats  # (n, 4): mm inside the top, the shorts, the shoes and the hair
    face: Floats  # (n, 3): mm, where the template's head would have it

    def posed(self, frames: Floats, thickness: float) -> Floats:
        """The vertices, by blending the links' motions as dual quaternions. Viewers do the same."""
        turns = frames[:, 1:].swapaxes(1, 2) @ self.frames[:, 1:]
        shifts = frames[:, 0] - np.einsum("lij,lj->li", turns, self.frames[:, 0])
        real = Rotation.from_matrix(turns).as_quat()
        u, s = real[:, :3], real[:, 3:]
        dual = np.hstack([s * shifts + np.cross(shifts, u), -(shifts * u).sum(1, keepdims=True)])
        agree = np.where(real @ real.T < 0, -1, 1)[self.links[:, :1], self.links]
        mixed = np.einsum("nk,nkj->nj", self.weights * agree, np.hstack([real, dual])[self.links])
        mixed /= np.linalg.norm(mixed[:, :4], axis=1, keepdims=True)
        u, s, v, t = np.split(mixed, [3, 4, 7], axis=1)
        p = self.lean + thickness * self.outward
        moved: Floats = p + 2 * np.cross(u, np.cross(u, p) + s * p) + s * v - t * u + np.cross(u, v)
        return moved
