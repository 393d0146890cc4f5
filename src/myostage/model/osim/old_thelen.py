"""The curves of OpenSim's first Thelen muscle, which it rates as it does a Schutte muscle."""

import numpy as np

from myostage.model import force_laws
from myostage.model.functions import Function, piecewise_linear
from myostage.support.xmltree import Node

_TOE_FORCE, _TOE_SHAPE = 1 / 3, 3.0


def old_thelen(node: Node) -> force_laws.Schutte:
    """Thelen (2003), equations 3 to 5."""
    length = np.linspace(0, 3, 601)
    active = np.exp(-((length - 1) ** 2) / node.positive("KshapeActive", 0.5))
    shape = node.positive("KshapePassive", 4.0)
    beyond = shape * ((length - 1) / node.positive("FmaxMuscleStrain", 0.6) - 1)
    passive = np.exp(np.minimum(beyond, 0)) + np.maximum(beyond, 0)
    return force_laws.Schutte(
        piecewise_linear(length.tolist(), active.tolist()),
        piecewise_linear(length.tolist(), passive.tolist()),
        thelen_tendon(node.positive("FmaxTendonStrain", 0.033)),
    )


def thelen_tendon(at_full_force: float) -> Function:
    """Force against strain."""
    toe = np.linspace(0, 1, 41)
    strain = [*(0.609 * at_full_force * toe), 1.609 * at_full_force]
    tendon = [*(_TOE_FORCE * np.expm1(_TOE_SHAPE * toe) / np.expm1(_TOE_SHAPE)), _TOE_FORCE + 1.712]
    return piecewise_linear(strain, tendon)
