"""Other labs' own files, with no set-up. Run with -s to see the figures."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import myostage
from myostage.analysis.emg import compare
from myostage.formats.orientation import turned
from myostage.formats.storage import read_storage, write_storage
from myostage.formats.trc import write_trc

from helpers import people
from helpers.people import LEG_ANGLES, degrees_apart
from helpers.trials import rms


@pytest.fixture(scope="module")
def folder(data):
    return data / "trials" / "walk"


def analysed(model, folder, **options):
    trial = myostage.load_trial(folder / "markers.trc", forces=folder / "grf.mot", **options)
    return myostage.analyze(model, trial, static=myostage.load_trial(folder / "static.trc"))


@pytest.fixture(scope="module")
def walk(body, folder):
    return analysed(body, folder, emg=folder / "emg.anc")


@pytest.fixture(scope="module")
def scaled(folder):
    files = {"loads": folder / "loads.xml", "ik_setup": folder / "ik_setup.xml"}
    model = myostage.load_model(folder / "model.osim")
    trial = myostage.load_trial(folder / "markers.trc", emg=folder / "emg.anc", **files)
    return model, trial, myostage.analyze(model, trial)


def against_opensim(result, folder):
    angles, moments = (
        read_storage(folder / "opensim" / n, "").series for n in ("ik.mot", "id.sto")
    )
    time = result.angles.time
    off = [rms(np.degrees(result.angles[name]) - angles[name]) for name in LEG_ANGLES]
    shares = [
        rms(np.interp(moments.time, time, result.moments[name]) - theirs) / np.abs(theirs).max()
        for name in LEG_ANGLES
        for theirs in [moments[f"{name}_moment"]]
    ]
    print(result.model, "degrees", np.round(off, 1), "of peak", np.round(shares, 3))
    return np.array(off), np.array(shares)


def test_the_built_in_body_gives_opensims_walk_and_its_calfs_emg(walk, scaled, folder):
    off, shares = against_opensim(walk, folder)
    assert (off < [8, 8, 5, 5, 5, 5]).all()
    assert shares.max() < 0.15
    assert walk.model.mass == pytest.approx(85.07, rel=0.02)
    theirs = read_storage(folder / "opensim" / "activation.sto", "").series
    time = walk.activations.time
    ours = compare(scaled[1].emg, walk.activations, (time > 0.445) & (time < 1.805), 0)
    for a, b in zip(ours, compare(scaled[1].emg, theirs, theirs.time > 0, 0), strict=True):
        print(a.name, *(round(each.summary()["correlation"], 2) for each in (a, b)))
    for emg in (walk.summary["emg"], {each.name: each.summary() for each in ours}):
        assert emg["GAS"]["correlation"] > 0.8
        assert emg["SOL"]["correlation"] > 0.65


def test_a_generic_osim_gives_opensims_walk(data, folder):
    result = analysed(myostage.load_model(data / "models/rajagopal2016_generic.osim"), folder)
    off, shares = against_opensim(result, folder)
    assert (off < [8, 8, 5, 5, 5, 5]).all()
    assert shares.max() < 0.15
    assert result.summary["marker_rms_m"] < 0.02


@pytest.mark.parametrize("name", ["gait2392_v20303", "gait10dof_v30000", "hamner2010"])
def test_other_generic_models_take_a_c3d(data, name):
    model = myostage.load_model(data / "models" / f"{name}.osim")
    trial, static = (
        myostage.load_trial(data / f"c3d/rehazenter_{n}.c3d") for n in ("walk", "static")
    )
    summary = myostage.analyze(model, trial, static=static).summary
    print(name, summary["marker_rms_m"], summary["residual_force_share"])
    assert summary["marker_rms_m"] < 0.02
    assert summary["residual_force_share"] < 0.05


@pytest.mark.parametrize("name", ["rehazenter_walk", "vicon_walk", "qualisys", "bts"])
def test_a_c3d_walk_needs_no_set_up(body, data, name):
    result = myostage.analyze(body, myostage.load_trial(data / "c3d" / f"{name}.c3d"))
    summary = result.summary
    print(name, [summary[key] for key in ("mass_kg", "marker_rms_m", "residual_force_share")])
    assert summary["marker_rms_m"] < 0.02
    assert not any("swapped" in note for note in summary["notes"])
    for side in "rl":
        assert 40 < np.degrees(np.nanmax(result.angles[f"knee_angle_{side}"])) < 75
        push_off = -np.nanmin(result.moments[f"ankle_angle_{side}"]) / summary["mass_kg"]
        assert 0.9 < push_off < 2.1  # N m a kilogram, as in any textbook
    if name == "rehazenter_walk":
        assert summary["mass_kg"] == pytest.approx(67)
        assert summary["residual_force_share"] < 0.05
        weighed = myostage.fit_subject(
            body, replace(myostage.load_trial(data / "c3d" / f"{name}.c3d"), mass=None)
        )
        print("weighed", weighed.mass)
        assert weighed.mass == pytest.approx(67, rel=0.03)


def test_keypoints_give_muscle_forces_that_are_labelled(body, data):
    trial = myostage.load_trial(data / "markerless" / "Pose2Sim_markers.trc")
    result = myostage.analyze(body, trial, mass=69)
    assert result.summary["ground_forces"] == "estimated"
    assert any("rest on estimated ground forces" in note for note in result.summary["notes"])
    assert np.isfinite(result.forces["vaslat_r"]).all()
    assert max(result.forces[f"soleus_{side}"].max() for side in "rl") > 100


@pytest.mark.parametrize(
    ("tip", "heading", "metres"), [(90, 180, True), (0, 57, False), (90, -90, False)]
)
def test_axes_units_and_direction_make_no_difference(
    body, walk, folder, tmp_path, tip, heading, metres
):
    turn = Rotation.from_euler("yx", [heading, tip], degrees=True).as_matrix()
    for name in ("static", "markers"):
        trial = turned(myostage.load_trial(folder / f"{name}.trc", up="y", forward="x"), turn)
        markers = myostage.Series(
            trial.time, trial.markers.names, trial.markers.values / (1000 if metres else 1)
        )
        write_trc(path := tmp_path / f"{name}.trc", markers, trial.rate)
        path.write_text(path.read_text().replace("\tmm\t", "\tm\t" if metres else "\tmm\t"))
    forces = read_storage(folder / "grf.mot", "").series
    values = (forces.values.reshape(len(forces.time), -1, 3) @ turn.T).reshape(forces.values.shape)
    write_storage(tmp_path / "grf.mot", "forces", forces.time, forces.names, values)
    result = analysed(body, tmp_path)
    assert degrees_apart(result.angles, walk.angles).max() < 0.05
    assert max(rms(result.moments[n] - walk.moments[n]) for n in LEG_ANGLES) < 0.2
    assert np.nanmax(rms(result.activations.values - walk.activations.values, 0)) < 0.005


def test_hidden_markers_leave_angles_within_a_degree(scaled):
    model, trial, clean = scaled
    names = [
        c["name"] for c in model.info()["coordinates"] if c["unit"] == "rad" and not c["locked"]
    ]
    errors = np.array(
        [
            degrees_apart(
                myostage.analyze(model, people.with_bursts(trial, seed)).angles, clean.angles, names
            )
            for seed in range(20)
        ]
    )
    worst = np.sort(errors.max(axis=1))
    print(
        "all angles",
        rms(errors, 1).max(),
        "by angle",
        rms(errors, 0).max(),
        "worst",
        worst.round(2),
    )
    assert rms(errors, 0).max() < 1
    assert rms(errors, 1).max() < 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("R.ASIS", "L.ASIS"),
        ("R.Knee", "R.TH3"),
        ("L.Heel", "L.Toe"),
        ("R.Elbow", "R.Wrist"),
        ("R.TH1", "R.TH2"),
        ("R.Ankle", "L.Ankle"),
    ],
)
def test_swapped_labels_are_named(scaled, walk, a, b):
    model, trial, _ = scaled
    for each, rows in ((model, slice(None)), (walk.model, slice(None)), (model, slice(80, 120))):
        tracking = trial.tracking if each is model else type(trial.tracking)()
        result = myostage.analyze(
            each, replace(people.swapped(trial, a, b, rows), tracking=tracking)
        )
        (note,) = [note for note in result.summary["notes"] if "swapped " in note]
        assert {a, b} <= set(note.split())
