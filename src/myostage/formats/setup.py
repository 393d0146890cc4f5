"""What OpenSim's set-up files have in common."""

from pathlib import Path

from myostage.support.errors import MyostageError, listed
from myostage.support.files import find_beside
from myostage.support.xmltree import Node, read_xml


def read_setup(path: Path, tags: tuple[str, ...], expected: str) -> Node:
    """The file's main element, which must be one of `tags`."""
    root = read_xml(path, expected)
    candidates = list(root) if root.tag == "OpenSimDocument" else [root]
    for node in candidates:
        if node.tag in tags:
            return node
    found = listed(f"<{node.tag}>" for node in candidates) or "nothing"
    raise MyostageError(f"{path}: this holds {found}, not <{tags[0]}>. Give {expected}.")


def named_file(setup: Node, tag: str, fix: str) -> Path:
    """The data file that a property names."""
    name = setup.text(tag)
    if not name:
        raise setup.error(f"names no <{tag}>. {fix}")
    found = find_beside(setup.path, name)
    if found is None:
        raise setup.error(f"names {name}, which is neither there nor beside this file. {fix}")
    return found
