"""The meshes that MuJoCo would show on a model's bodies."""

from typing import Any

import mujoco
import numpy as np

from myostage.model.mjcf_muscles import Seats, mujoco_frame
from myostage.model.spec import MeshSpec, Surface
from myostage.support.arrays import Bools

_LAST_SHOWN_GROUP = 2


def read_meshes(model: Any, seats: Seats) -> list[MeshSpec]:
    bodies = model.geom_bodyid
    shown = (model.geom_type == mujoco.mjtGeom.mjGEOM_MESH) & ~_scenery(model)[bodies]
    shown &= (model.geom_group <= _LAST_SHOWN_GROUP) & (model.geom_rgba[:, 3] > 0)
    shown &= np.append(model.mat_rgba[:, 3], 1.0)[model.geom_matid] > 0
    # A mesh that collides is a rough copy wherever its body also has one that is only for show.
    collides = (model.geom_contype | model.geom_conaffinity) != 0
    shown &= ~(collides & np.isin(bodies, bodies[shown & ~collides]))
    meshes = []
    for g in np.flatnonzero(shown):
        body, seat = seats[bodies[g]]
        frame = seat @ mujoco_frame(model.geom_quat[g], model.geom_pos[g])
        meshes.append(MeshSpec(body, frame, _surface(model, model.geom_dataid[g])))
    return meshes


def _scenery(model: Any) -> Bools:
    """For each body, whether it is the world, or in a tree with no joint and no tendon."""
    sites = model.wrap_objid[model.wrap_type == mujoco.mjtWrap.mjWRAP_SITE]
    working = model.body_rootid[np.concatenate([model.jnt_bodyid, model.site_bodyid[sites]])]
    return ~np.isin(model.body_rootid, working[working > 0])


def _surface(model: Any, mesh: int) -> Surface:
    """Copies, because a view would keep the whole compiled model in memory."""
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    triangles = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
    return Surface(vertices.copy(), triangles.copy())
