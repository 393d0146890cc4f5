"""The model that a live recording names, and the motion of one that has no markers."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from myostage.analysis.effort import with_effort
from myostage.analysis.given_angles import given_angles
from myostage.analysis.hbm_muscles import lines_by_muscle
from myostage.analysis.motion import Motion
from myostage.analysis.retarget import completed
from myostage.formats.xdf import XdfFile
from myostage.formats.xdf_tables import held, recorded
from myostage.formats.xdf_trial import about
from myostage.model.loading import load_model, subject_of
from myostage.model.model import Model, parts_of
from myostage.signals.series import Series
from myostage.signals.trial import Trial
from myostage.support.errors import MyostageError
from myostage.support.files import find_beside


def recorded_model(path: Path, built_in: Callable[[], Model], notes: list[str]) -> Model | None:
    used = about(XdfFile(path))
    if used is None:
        return None
    try:
        if used.subject is not None:
            return subject_of(used.subject, path)
        if used.model_file is None:
            return built_in()
        if found := find_beside(path, used.model_file):
            return load_model(found)
        notes.append(f"The recording used the model {used.model_file}, which is no longer there.")
    except MyostageError as error:
        notes.append(f"The recording's model could not be used. {error}")
    return None


def recorded_motion(path: Path, model: Model, trial: Trial) -> Motion:
    """`trial` holds the angles. The muscles are as the stage showed them."""
    file, parts, notes = XdfFile(path), parts_of(model), list(trial.notes)
    q, _ = given_angles(parts, trial, slice(None), notes)
    motion = Motion(trial.name, model, trial.time, completed(parts, q), notes=notes)
    angles = recorded(file, "angles")
    assert angles is not None

    def table(name: str, kind: str = "Result") -> Series | None:
        found = recorded(file, name, kind)
        if found is None or np.isnan(found.values).all():
            return None
        return Series(trial.time, found.names, held(found, angles.time[0] + trial.time))

    motion.moments, motion.forces = table("moments"), table("forces")
    motion.activations = table("action lines", "ActionLines")
    if motion.activations is None:
        motion.activations = table("activations")
    else:
        motion.lines = {
            muscle: kept
            for muscle, lines in lines_by_muscle(model.muscle_names).items()
            if (kept := [line for line in lines if line in motion.activations])
        }
    return with_effort(motion)
