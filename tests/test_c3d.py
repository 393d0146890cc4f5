"""Markers, EMG, events and mass in C3D files, and files that are damaged."""

import contextlib

import ezc3d
import numpy as np
import pytest

from myostage import MyostageError
from myostage.signals.trial import Event

from helpers.c3d import DEC, INTEL, MIPS, load_unturned, plate, write_c3d, write_plate

NOISE = np.random.default_rng(0).normal(size=200)


def cloud(names, frames=20):
    rng = np.random.default_rng(1)
    return [(name, rng.uniform(100, 1000, (frames, 3)).round(1)) for name in names]


def body(prefix, count=12):
    return [f"{prefix}M{k}" for k in range(count)]


@pytest.fixture
def read(tmp_path):
    def read(markers=None, *args, person=None, length_unit=None, **options):
        path = tmp_path / "marche à pied 步.dat"
        write_c3d(path, markers or cloud("ABC"), *args, **options)
        return load_unturned(path, person=person, length_unit=length_unit)

    return read


@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
@pytest.mark.parametrize("scale", [-1.0, 0.1])
def test_every_way_of_storing_numbers_gives_the_same(read, processor, scale):
    markers = cloud(["r asis", "Knöchel", b"Hanche \xe9"])
    markers[0][1][3:6], markers[1][1][-1] = np.nan, 0
    counts = np.rint(100 * NOISE)
    trial = read(markers, {"EMG1": counts}, scale=scale, processor=processor, rate=59.94, first=7)
    expected = np.stack([x for _, x in markers], axis=1) / 1000
    expected[-1, 1] = np.nan
    assert (trial.markers.names, trial.rate) == (["r asis", "Knöchel", "Hanche é"], 59.94)
    np.testing.assert_allclose(trial.markers.values, expected, atol=1e-6)
    np.testing.assert_allclose(trial.time, np.arange(6, 26) / 59.94)
    np.testing.assert_allclose(trial.emg["EMG1"], counts)
    np.testing.assert_allclose(trial.emg.time[::10], trial.time)


@pytest.mark.parametrize(
    ("size", "stated", "given"),
    [(1, "m", None), (100, "cm", None), (1, None, None), (1000, "", None), (1, "mm", "m")],
)
def test_units_are_stated_guessed_or_overruled(read, size, stated, given):
    markers = [(name, x * size / 1000) for name, x in cloud("ABC")]
    trial = read(markers, None, {"POINT:UNITS": stated}, length_unit=given)
    np.testing.assert_allclose(trial.markers["A"], cloud("A")[0][1] / 1000, rtol=1e-6)
    assert bool(trial.notes) == (not stated)


@pytest.mark.parametrize(
    "key",
    [
        "POINT:USED",
        "POINT:SCALE",
        "POINT:RATE",
        "POINT:FRAMES",
        "ANALOG:USED",
        "ANALOG:RATE",
        "ANALOG:SCALE",
        "ANALOG:OFFSET",
        "ANALOG:GEN_SCALE",
    ],
)
def test_a_parameter_that_the_header_makes_up_for_may_be_missing(read, key):
    trial = read(None, {"EMG1": NOISE}, {key: None})
    np.testing.assert_allclose(trial.markers["A"], cloud("A")[0][1] / 1000, rtol=1e-6)
    np.testing.assert_allclose(trial.emg["EMG1"], NOISE, rtol=1e-6)


def test_labels_go_on_after_255(read):
    markers, analogs = cloud(body("", 300)), {f"EMG{k}": NOISE + k for k in range(300)}
    trial = read(markers, analogs)
    np.testing.assert_allclose(trial.markers["M299"], markers[299][1] / 1000, rtol=1e-6)
    np.testing.assert_allclose(trial.emg["EMG299"], NOISE + 299, rtol=1e-6)


@pytest.mark.parametrize(
    "given",
    [
        {},
        {"POINT:FRAMES": 70_000.0},
        {"POINT:FRAMES": 70_000 - 65_536, "POINT:LONG_FRAMES": 70_000.0},
        {"TRIAL:ACTUAL_START_FIELD": [1, 0], "TRIAL:ACTUAL_END_FIELD": [70_000 - 65_536, 1]},
    ],
)
def test_a_file_too_long_for_its_header_is_read_whole(read, given):
    markers, counts = cloud("AB", 70_000), np.arange(140_000)
    trial = read(markers, {"EMG": counts}, given)
    np.testing.assert_allclose(trial.markers["B"], markers[1][1] / 1000, rtol=1e-6)
    np.testing.assert_array_equal(trial.emg["EMG"], counts)


def test_repeated_labels_are_joined_completed_or_told_apart(read):
    markers = cloud(["RHEE", "RHEE", "RTOE", "RTOE", "Left", "Left", "*7", ""])
    whole = markers[0][1].copy()
    markers[0][1][10:], markers[1][1][:10], markers[1][1][10:] = np.nan, np.nan, whole[10:]
    trial = read(markers, None, {"POINT:DESCRIPTIONS": [""] * 4 + ["Left heel", "Left toe"]})
    assert trial.markers.names == ["RHEE", "RTOE", "RTOE#2", "Left heel", "Left toe"]
    np.testing.assert_allclose(trial.markers["RHEE"], whole / 1000, rtol=1e-6)


def test_model_outputs_are_not_markers(read):
    real = ["LTOE", "LTIA", "RHJC", "R_InferiorAngle"]
    stored = ["PELO", "PELA", "PELL", "PELP", "LKneeAngles", "RHipMoment", "LNormalisedGRF"]
    stored += ["CentreOfMass", "LKJC", "Tilt"]
    given = {"POINT:MODELED_MARKERS": ["Al:LKJC"], "POINT:ANGLES": ["Tilt"]}
    trial = read(cloud([f"Al:{name}" for name in stored + real]), None, given)
    assert trial.markers.names == real


def test_one_person_is_chosen_among_props_and_asked_for_among_people(read):
    trial = read(cloud([*body("Cane:", 4), *body("Al:"), "Extra"]))
    assert trial.markers.names == [*body(""), "Extra"]
    assert "Cane left out" in trial.notes[0]
    clusters = body("Thigh:", 4) + body("Shank:", 4)
    assert read(cloud(clusters)).markers.names == clusters
    assert read(
        cloud(body("Al_")), None, {"SUBJECTS:LABEL_PREFIXES": ["Al_"]}
    ).markers.names == body("")
    pair = cloud(body("Al:") + body("Bo:"))
    with pytest.raises(MyostageError, match=r"Al and Bo.*--person"):
        read(pair)
    with pytest.raises(MyostageError, match="no person named 'Bob'"):
        read(pair, person="Bob")
    given = {"EVENT:TIMES": [[0, 0.05], [0, 0.1]], "EVENT:LABELS": ["RHS", "LHS"]}
    given |= {"EVENT:SUBJECTS": ["Al", "Bo"], "PROCESSING:Bodymass": 70.0}
    trial = read(pair, None, given, person="bo")
    np.testing.assert_allclose(trial.markers["M0"], pair[12][1] / 1000, rtol=1e-6)
    assert (trial.events, trial.mass) == ([Event(0.1, "strike", "l")], None)


def test_emg_is_told_from_other_channels_and_given_in_volts(read):
    channels = [  # label, description, unit, and the name that it should get
        ("EMG 3", "", "V", "EMG 3"),
        ("Voltage.R_TA", "Analog::Voltage", "V", "R_TA"),
        ("Adductor Magnus", "", "mV", "Adductor Magnus"),
        ("Wade", "", "\u00b5V", "Wade"),
        ("A5", "Right vastus medialis", "V", "Right vastus medialis"),
        ("Sensor 1.IM EMG1", "Delsys Trigno", "V", "Sensor 1.IM EMG1"),
        ("Sensor 1.ACCX1", "Delsys Trigno EMG", "V", None),
        ("R Soleus Gyro X", "", "deg/s", None),
        ("EMG Sync", "", "V", None),
        ("Fz3", "", "mV", None),
        ("Channel_08", "", "mV", None),
        ("Light gate", "", "V", None),
    ]
    labels, descriptions, units, names = map(list, zip(*channels, strict=True))
    analogs = dict.fromkeys(labels, NOISE) | {"EMG 4": 0 * NOISE + 2}
    trial = read(None, analogs, {"ANALOG:DESCRIPTIONS": descriptions, "ANALOG:UNITS": units})
    assert trial.emg.names == [name for name in names if name]
    np.testing.assert_allclose(trial.emg.values[0] / NOISE[0], [1, 1, 1e-3, 1e-6, 1, 1], 1e-6)
    assert "EMG 4" in trial.notes[0]


def test_events_of_every_style_are_put_on_the_markers_clock(read):
    labels = ["Foot Strike", "Foot Off", "Foot Strike2", "LHS", "R_TO", "eRHS", "Go", "LHS", "RHS"]
    given = {
        "EVENT:USED": 8,
        "EVENT:LABELS": labels,
        "EVENT:CONTEXTS": ["Right", "Left", "Left", "", "", "", "General"],
        "EVENT:TIMES": [[1, 0.01 * k] for k in range(1, 8)] + [[0, 3.0], [1, 0.1]],
    }
    trial = read(None, None, given, first=6001, events=[("LTO", 60.125), ("LHS", 60.5)])
    assert [(round(e.time - trial.time[0], 3), e.label, e.side) for e in trial.events] == [
        (0.01, "strike", "r"),
        (0.02, "off", "l"),
        (0.03, "strike", "l"),
        (0.04, "strike", "l"),
        (0.05, "off", "r"),
        (0.06, "strike", "r"),
        (0.07, "Go", None),
        (0.125, "off", "l"),
    ]
    assert "2 events lie outside" in trial.notes[0]


@pytest.mark.parametrize(
    ("given", "mass"),
    [
        ({"PROCESSING:Bodymass": [71.5]}, 71.5),
        ({"SUBJECT:WEIGHT": "71,5"}, 71.5),
        ({"SUBJECT:LABELS": ["age", "weight"], "SUBJECT:VALUES": [30.0, 67.0]}, 67),
        ({"SUBJECT:LABELS": ["weight"], "SUBJECT:VALUES": [100.0], "SUBJECT:UNITS": "lb"}, 45.3592),
        ({"PROCESSING:Bodymass": [0.0]}, None),
        ({"PROCESSING:Bodymass": [1.0]}, None),
        ({"SUBJECT:WEIGHT": 700.0}, None),
    ],
)
def test_a_plausible_mass_is_taken(read, given, mass):
    assert read(None, None, given).mass == mass


def test_a_file_with_no_markers_says_so_and_can_give_emg(tmp_path):
    emg = write_c3d(tmp_path / "emg.c3d", {}, {"Ch1": NOISE, "Sync": NOISE})
    with pytest.raises(MyostageError, match="no labelled markers"):
        load_unturned(emg)
    trial = load_unturned(write_c3d(tmp_path / "walk.c3d", cloud("ABC")), emg=emg)
    assert trial.emg.names == ["Ch1"]
    np.testing.assert_allclose(trial.emg["Ch1"], NOISE, rtol=1e-6)


def test_a_file_cut_anywhere_in_its_frames_is_refused(tmp_path):
    path = write_plate(tmp_path / "walk.c3d", *plate(2))
    content = path.read_bytes()
    for size in [0, 1, 2, 30, 512, 515, 900, *range(1536, len(content) - 512, 1499)]:
        path.write_bytes(content[:size])
        with pytest.raises(MyostageError, match=r"truncated|empty"):
            load_unturned(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [1, 2, 3, 4])
def test_random_damage_gives_a_trial_or_a_clear_error(tmp_path, kind):
    path, rng = write_plate(tmp_path / "walk.c3d", *plate(kind)), np.random.default_rng(kind)
    content, read = np.fromfile(path, np.uint8), 0
    for reach in [(0, 24), (512, 1400), (2, len(content))] * 25:
        changed, count = content.copy(), 1 + (reach[1] - reach[0]) // 300
        changed[rng.integers(*reach, count)] = rng.integers(256, size=count)
        changed.tofile(path)
        with contextlib.suppress(MyostageError):
            trial = load_unturned(path)
            assert len(trial.time) == 200 or trial.notes
            read += 1
    assert read > 25


@pytest.mark.parametrize(
    ("name", "emg", "events", "mass"),
    [
        ("bts", 8, 0, None),
        ("qualisys", 16, 7, None),
        ("rehazenter_static", 0, 0, None),
        ("rehazenter_walk", 8, 7, 67),
        ("vicon_walk", 16, 0, None),
    ],
)
def test_real_files_give_what_ezc3d_reads_by_itself(data, name, emg, events, mass):
    path = data / "c3d" / f"{name}.c3d"
    trial, theirs = load_unturned(path), ezc3d.c3d(str(path))
    assert trial.markers.names == theirs["parameters"]["POINT"]["LABELS"]["value"]
    np.testing.assert_allclose(trial.markers.values, theirs["data"]["points"][:3].T / 1000)
    assert (len(list(trial.emg or ())), len(trial.events), trial.mass) == (emg, events, mass)
    for record in trial.loads if events else ():
        landing = record.time[np.argmax(record.force[:, 2] > 20)]
        assert min(abs(e.time - landing) for e in trial.events if e.label == "strike") < 0.04
