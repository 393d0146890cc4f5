"""Chooses the reader for a model."""

from pathlib import Path

from myostage.model.model import Model
from myostage.model.osim.reader import read_osim
from myostage.support.errors import MyostageError
from myostage.support.files import PathLike
from myostage.support.xmltree import read_xml

BUILT_IN = "myofullbody"


def load_model(path_or_name: PathLike | None = None) -> Model:
    """Load an OpenSim `.osim` or MuJoCo `.xml` model or, with no argument, the built-in body."""
    # MuJoCo is imported only when it is needed, because that takes a fifth of a second.
    if path_or_name is None or path_or_name == BUILT_IN:
        from myostage.model.builtin import read_builtin

        return Model(read_builtin())
    path = Path(path_or_name)
    root = read_xml(path, f"an .osim or MJCF model, or the name {BUILT_IN}")
    if root.tag in ("OpenSimDocument", "Model"):
        return Model(read_osim(root))
    if root.tag == "mujoco":
        from myostage.model.mjcf import read_mjcf

        return Model(read_mjcf(path))
    raise MyostageError(f"{path}: this XML holds <{root.tag}>, not an OpenSim or MuJoCo model.")
