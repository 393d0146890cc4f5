"""OpenSim's function elements."""

import numpy as np

from myostage.model import functions
from myostage.model.functions import Function
from myostage.support.xmltree import Node

_SPLINES = ("SimmSpline", "NaturalCubicSpline", "natCubicSpline")


def function_in(owner: Node, name: str) -> Function | None:
    """A function property, which is written as <name><Kind/></name> or as <Kind name="name"/>."""
    found = owner.find_all(f"{name}/*") or owner.find_all(f"*[@name='{name}']")
    if not found and owner.tag in owner.defaults and owner.element is not owner.defaults[owner.tag]:
        return function_in(owner.wrap(owner.defaults[owner.tag]), name)
    return read_function(found[0]) if found else None


def read_function(node: Node) -> Function:
    if node.tag == "Constant":
        return functions.polynomial([node.number("value", 0.0)])
    if node.tag == "LinearFunction":
        return functions.polynomial(node.numbers("coefficients", (1.0, 0.0))[::-1])
    if node.tag == "PolynomialFunction":
        return functions.polynomial(node.numbers("coefficients")[::-1])
    if node.tag == "MultiplierFunction":
        inner = function_in(node, "function")
        if inner is None:
            raise node.error("holds no function. Add one.")
        return inner.scaled(node.number("scale", 1.0))
    if node.tag in _SPLINES:
        return functions.simm_spline(*_knots(node, 2))
    if node.tag == "PiecewiseLinearFunction":
        return functions.piecewise_linear(*_knots(node, 2))
    if node.tag == "GCVSpline" and node.number("error_variance", 0.0) == 0:
        half_order = int(node.positive("half_order"))
        return functions.natural_spline(*_knots(node, 2 * half_order), half_order)
    raise node.error(
        "is a kind of function that is not supported. Use a Constant, LinearFunction, "
        "PolynomialFunction, PiecewiseLinearFunction, SimmSpline or unsmoothed GCVSpline."
    )


def _knots(node: Node, least: int) -> tuple[tuple[float, ...], tuple[float, ...]]:
    x, y = node.numbers("x"), node.numbers("y")
    if len(x) != len(y) or len(x) < least or (np.diff(x) <= 0).any():
        raise node.error(
            f"has {len(x)} values of x and {len(y)} of y. Give as many of each, at least {least}, "
            "with x rising."
        )
    return x, y
