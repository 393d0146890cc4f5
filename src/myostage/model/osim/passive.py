"""The passive force of each kind of OpenSim muscle."""

from myostage.model import force_laws, passive
from myostage.model.force_laws import ForceLaw
from myostage.model.osim.functions import function_in
from myostage.model.osim.old_thelen import thelen_tendon
from myostage.model.passive import PassiveLaw
from myostage.support.xmltree import Node


def passive_law(node: Node, law: ForceLaw) -> PassiveLaw | None:
    """A muscle whose file gives no curve, and whose kind has no formula, gets Thelen's."""
    if isinstance(law, force_laws.Thelen):
        return passive.Exponential(
            node.positive("KshapePassive", 5.0), node.positive("FmaxMuscleStrain", 0.6)
        )
    if isinstance(law, force_laws.DeGroote):
        strain = node.positive("passive_fiber_strain_at_one_norm_force", 0.6)
        ignored = node.flag("ignore_passive_fiber_force", False)
        return None if ignored else passive.Exponential(4.0, strain, 0.2)
    if isinstance(law, force_laws.Millard):
        return _millard(node.child("FiberForceLengthCurve") or node)
    curve = function_in(node, "passive_force_length_curve")
    if isinstance(law, force_laws.Schutte):
        curve = law.passive_curve
    return passive.Given(curve) if curve else passive.Exponential()


def tendon_law(node: Node, law: ForceLaw) -> PassiveLaw | None:
    if isinstance(law, force_laws.Schutte):
        return passive.Given(law.tendon_curve)
    if isinstance(law, force_laws.Thelen):
        return passive.Given(thelen_tendon(node.positive("FmaxTendonStrain", 0.04)))
    if node.flag("ignore_tendon_compliance", False):
        return None
    if isinstance(law, force_laws.DeGroote):
        return passive.DeGrooteTendon(node.positive("tendon_strain_at_one_norm_force", 0.049))
    if isinstance(law, force_laws.Millard):
        curve = node.child("TendonForceLengthCurve") or node
        return passive.MillardTendon(curve.positive("strain_at_one_norm_force", 0.049))
    return None


def _millard(curve: Node) -> PassiveLaw:
    slack = curve.number("strain_at_zero_force", 0.0)
    strain = curve.number("strain_at_one_norm_force", 0.7)
    if strain <= slack:
        raise curve.error("has a passive force that is full before it starts. Order its strains.")
    stiffness = curve.positive("stiffness_at_one_norm_force", 2 / (strain - slack))
    low = curve.number("stiffness_at_low_force", 0.2)
    return passive.Bezier(slack, strain, low, stiffness, curve.number("curviness", 0.75))
