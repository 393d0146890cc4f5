"""Edits a model's XML in memory. What is added takes its owner's line, for error messages."""

from collections.abc import Iterable

from lxml import etree

from myostage.support.xmltree import Node

_LAST_LINE = 65535  # that libxml2 stores; from there on it asks an element's neighbours


def add(owner: Node, tag: str, text: str = "", name: str = "") -> Node:
    element = etree.SubElement(owner.element, tag, {"name": name} if name else {})
    element.text = text
    # The stubs give this attribute no proper type.
    element.sourceline = min(owner.element.sourceline or 0, _LAST_LINE)  # type: ignore
    return owner.wrap(element)


def holder(owner: Node, *tags: str) -> Node:
    """The element at a path, which is made if it is not there."""
    for tag in tags:
        found = owner.find_all(tag)
        owner = found[0] if found else add(owner, tag)
    return owner


def move(nodes: Iterable[Node], to: Node) -> None:
    to.element.extend(node.element for node in nodes)


def remove(node: Node) -> None:
    parent = node.element.getparent()
    if parent is not None:
        parent.remove(node.element)


def written(numbers: Iterable[float]) -> str:
    return " ".join(repr(float(number)) for number in numbers)


def add_frame(owner: Node, name: str, parent: str, translation: str, orientation: str) -> Node:
    frame = add(owner, "PhysicalOffsetFrame", name=name)
    add(frame, "socket_parent", parent)
    add(frame, "translation", translation)
    add(frame, "orientation", orientation)
    return frame
