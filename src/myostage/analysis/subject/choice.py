"""Whether a model needs fitting to a trial, or is the subject's already."""

from dataclasses import replace

import numpy as np

from myostage.analysis.subject.fitting import fit_subject, unchanged
from myostage.analysis.subject.holding import held_anew
from myostage.analysis.subject.mass import check_mass
from myostage.analysis.tracker import Tracker
from myostage.model.labels import usable
from myostage.model.model import Model, Parts, parts_of
from myostage.model.subject import Subject, generic_of
from myostage.signals.trial import EQUAL_TRACKING, Trial
from myostage.support.errors import MyostageError

_EXACT = 0.003  # m RMS; no person fits a generic model this well
_SAME_MASS = 0.02


def subject_for(
    model: Model, trial: Trial, static: Trial | None, mass: float | None, scale: bool | None
) -> Model:
    """The model to analyse with. One that is not scaled still takes a `mass` that is given."""
    check_mass(mass)
    parts = parts_of(model)
    if static is not None and scale is False:
        raise MyostageError("A static trial is only used for scaling. Leave it out, or scale.")
    if scale or static is not None or (scale is None and is_generic(parts, trial, mass)):
        if mass is None and isinstance(model, Subject):
            mass = model.mass
        return fit_subject(model, trial, static=static, mass=mass)
    if isinstance(model, Subject):
        model = held_anew(model, trial)
    if mass is None:
        return model
    fit = parts_of(model).spec.subject or unchanged(model, mass, "--mass")
    notes = [*fit.notes, f"The model keeps its size, and has {mass:.1f} kg from --mass."]
    return Subject(generic_of(model), replace(fit, mass_kg=mass, mass_from="--mass", notes=notes))


def is_generic(parts: Parts, trial: Trial, mass: float | None) -> bool:
    if trial.markers is None or not parts.floats or parts.spec.subject is not None:
        return False
    labels = {trial.meanings.get(name, name).casefold() for name in usable(trial.markers.names)}
    shared = len(labels & {name.casefold() for name in parts.spec.markers})
    if not shared or 2 * shared < min(len(labels), len(parts.spec.markers)):
        return True
    if parts.spec.source is None:
        return not _fits_exactly(parts, trial)
    # A set-up for inverse kinematics belongs to a model that OpenSim has scaled.
    if trial.tracking.marker_weights is not None:
        return False
    return mass is not None or abs((trial.mass or parts.mass) / parts.mass - 1) > _SAME_MASS


def _fits_exactly(parts: Parts, trial: Trial) -> bool:
    assert trial.markers is not None
    tracker = Tracker(parts, trial.markers.names, EQUAL_TRACKING, trial.name)
    some = trial.markers.values[:: max(len(trial.time) // 3, 1)]
    positions = np.ascontiguousarray(
        some[:, [*map(trial.markers.names.index, tracker.sources)]], float
    )
    errors = tracker.track(np.zeros(len(positions)), positions)[1]
    return bool(np.isfinite(errors).any() and np.nanmedian(errors) < _EXACT)
