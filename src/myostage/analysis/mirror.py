"""A pose seen in a mirror that stands in the body's midline."""

import numpy as np
from scipy.spatial.transform import Rotation

from myostage.analysis.anatomy import body_frames, neutral_pose
from myostage.analysis.retarget import completed
from myostage.model.anatomy import split_side
from myostage.model.model import Model, parts_of
from myostage.support.arrays import Floats

# What a mirror across Z does to a shift, and then to a turn.
_REFLECTED = np.array([1, 1, -1, -1, -1, 1])
_NUDGE = 0.05


class Mirror:
    """Coordinate c's image is `signs[c]` times coordinate `twins[c]`.

    `sides[c]` is "right", "left" or "". One on the midline is its own twin, and one whose twin the
    model lacks has -1. `q` is (frames, coordinates), over all of the model's.
    """

    def __init__(self, model: Model) -> None:
        self._parts = parts = parts_of(model)
        split = [split_side(name) for name in parts.names]
        index = {each: c for c, each in enumerate(split)}
        other = {"right": "left", "left": "right", "": ""}
        self.sides = [side for _, side in split]
        self.twins = np.array([index.get((stem, other[side]), -1) for stem, side in split], int)
        # Models differ in which of their left axes are reversed, so each is tried.
        q = np.vstack([np.zeros(len(split)), _NUDGE * np.eye(len(split))]) + neutral_pose(parts)
        origins, axes = body_frames(parts, q, [body.name for body in parts.spec.bodies])
        turns = Rotation.from_matrix((axes[1:] @ axes[0].swapaxes(1, 2)).reshape(-1, 3, 3))
        turned = turns.as_rotvec().reshape(origins[1:].shape)
        effects = np.concatenate([origins[1:] - origins[0], turned], axis=2).sum(axis=1)
        alike = (effects * _REFLECTED * effects[self.twins]).sum(axis=1)
        self.signs = np.where(alike < -0.01 * _NUDGE**2, -1.0, 1.0)

    def flipped(self, q: Floats) -> Floats:
        """The whole body's image: the sides change places, and the trunk leans the other way."""
        return self._image(q, [c for c, twin in enumerate(self.twins) if twin >= 0])

    def onto(self, side: str, q: Floats) -> Floats:
        """With the limbs of `side` ("right" or "left") moving as the image of the other side's."""
        chosen = [c for c, own in enumerate(self.sides) if own == side and self.twins[c] >= 0]
        return self._image(q, chosen)

    def _image(self, q: Floats, columns: list[int]) -> Floats:
        image = q.copy()
        image[:, columns] = self.signs[columns] * q[:, self.twins[columns]]
        return completed(self._parts, image)
