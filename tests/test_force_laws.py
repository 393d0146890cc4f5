"""Each kind of muscle's force at full activation, against OpenSim's."""

import re

import numpy as np
import opensim
import pytest

from helpers import osim

KINDS = {
    "Thelen2003Muscle": {"KshapeActive": 0.5, "Af": 0.3, "Flen": 1.8},
    "Millard2012EquilibriumMuscle": {
        "min_norm_active_fiber_length": 0.25,
        "max_norm_active_fiber_length": 1.9,
        "shallow_ascending_slope": 0.75,
        "isometric_slope": 7,
        "max_eccentric_velocity_force_multiplier": 1.6,
        "concentric_curviness": 0.3,
    },
    "DeGrooteFregly2016Muscle": {"active_force_width_scale": 1.5},
    "RigidTendonMuscle": {"max_contraction_velocity": 6},
    "Schutte1993Muscle_Deprecated": {"max_contraction_velocity": 6},
    "Thelen2003Muscle_Deprecated": {
        "KshapeActive": 0.4,
        "KshapePassive": 5,
        "FmaxMuscleStrain": 0.5,
        "FmaxTendonStrain": 0.045,
    },
}


def muscle_on_a_slider(kind, pennation, settings, path):
    model = opensim.Model()
    body = osim.add_body(model, "block")
    joint = opensim.SliderJoint("rail", model.getGround(), body)
    osim.name_coordinates(joint, ["length"])
    model.addJoint(joint)

    def make():
        return opensim.Muscle.safeDownCast(opensim.OpenSimObject.newInstanceOfType(kind))

    points = [(model.getGround(), (0, 0, 0)), (body, (0, 0, 0))]
    muscle = osim.add_muscle(model, "muscle", points, 1000.0, 0.1, 0.2, make)
    muscle.set_pennation_angle_at_optimal(pennation)
    opensim.OpenSimObject.setSerializeAllDefaults(bool(settings))
    text = osim.save(model, path).read_text()
    opensim.OpenSimObject.setSerializeAllDefaults(False)
    text = re.sub("<optimal_force>.*</optimal_force>", "", text)
    for tag, value in settings.items():
        text, found = re.subn(f"<{tag}>.*</{tag}>", f"<{tag}>{value}</{tag}>", text)
        assert found
    path.write_text(text)
    return osim.Pair(path)


@pytest.mark.parametrize("own_curves", [False, True])
@pytest.mark.parametrize("pennation", [0.0, 0.4])
@pytest.mark.parametrize("kind", KINDS)
def test_force_by_length_and_speed_is_opensims(kind, pennation, own_curves, tmp_path):
    settings = KINDS[kind] if own_curves else {}
    pair = muscle_on_a_slider(kind, pennation, settings, tmp_path / "m.osim")
    solver, random = pair.parts.solver(), np.random.default_rng(0)
    assert pair.parts.spec.muscles[0].floor == pair.muscles[0].getMinControl()
    for length, speed in random.uniform([0.23, -0.55], [0.36, 0.9], (60, 2)):
        pair.coordinates["length"].setSpeedValue(pair.state, speed)
        pair.set({"length": length})
        theirs = pair.muscles[0].calcInextensibleTendonActiveFiberForce(pair.state, 1.0)
        solver.solve(np.array([[[length]], [[speed]], [[0.0]]]))
        assert solver.paths.muscles["capacity"][0] == pytest.approx(theirs, abs=4)
