"""Files as labs really save them give the clean file's data, and bad ones name their fault."""

import re

import numpy as np
import opensim
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import myostage
from myostage import MyostageError
from myostage.formats.storage import read_storage

from helpers import trials


def load(folder):
    return myostage.load_trial(
        folder / "markers.trc", loads=folder / "loads.xml", ik_setup=folder / "ik_setup.xml"
    )


def rewrite(path, change):
    before = path.read_text()
    after = change(before)
    assert after != before
    path.write_bytes(after if isinstance(after, bytes) else after.encode())


def decimal_commas(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text)


def in_metres(text):
    lines = text.replace("\tmm\t", "\tm\t").splitlines()
    rows = [line.split("\t") for line in lines[6:]]
    rows = ["\t".join(row[:2] + [f"{float(x) / 1000:.8f}" for x in row[2:]]) for row in rows]
    return "\n".join(lines[:6] + rows)


ANY_TABLE = {
    "runs of spaces": lambda t: t.replace("\t", "   "),
    "trailing tabs": lambda t: t.replace("\n", "\t\t\n"),
    "padded cells": lambda t: t.replace("\t", "\t  "),
    "decimal commas": decimal_commas,
    "decimal commas and spaces": lambda t: decimal_commas(t).replace("\t", " "),
    "semicolons": lambda t: decimal_commas(t).replace("\t", ";"),
    "commas": lambda t: t.replace("\t", ","),
    "quoted": lambda t: re.sub(r"[^\t\n]+", r'"\g<0>"', t).replace("\t", ","),
    "CRLF": lambda t: t.replace("\n", "\r\n"),
    "CR": lambda t: t.replace("\n", "\r"),
    "BOM": lambda t: t.encode("utf-8-sig"),
    "UTF-16": lambda t: t.encode("utf-16"),
    "Windows-1252 title": lambda t: f"Läufer 3\n{t}".encode("cp1252"),
    "empty rows": lambda t: t.replace("\n", "\n\n\t\t\n"),
    "no last newline": lambda t: t.rstrip(),
    "upper case": lambda t: t.upper(),
}
TRC = ANY_TABLE | {
    "metres": in_metres,
    "seven keys": lambda t: t.replace("\tOrigNumFrames", "").replace("\t1\t101\n", "\t1\n"),
    "labels from X5": lambda t: re.sub(r"\b([XYZ])(\d+)", lambda m: f"{m[1]}{int(m[2]) + 4}", t),
    "no axis labels": lambda t: re.sub(r"\t\tX1.*\n", "", t),
    "too many frames stated": lambda t: t.replace("\t101\t", "\t500\t", 1),
    "too few frames stated": lambda t: t.replace("\t101\t", "\t20\t", 1),
    "wrong marker count": lambda t: t.replace("\t11\tmm", "\t14\tmm"),
    "wrong rate": lambda t: t.replace("100\t100\t", "60\t60\t", 1),
    "no unit": lambda t: t.replace("\tUnits", "").replace("\tmm", ""),
    "one tab between names": lambda t: t.replace("\t\t\t", "\t"),
}
MOT = ANY_TABLE | {
    "old header": lambda t: (
        "name grf\ndatacolumns 10\ndatarows 1001\nrange 0 1\n" + t[t.index("end") :]
    ),
    "no header": lambda t: t[t.index("time") :],
    "claims degrees": lambda t: t.replace("inDegrees=no", "inDegrees=yes"),
    "no inDegrees": lambda t: t.replace("inDegrees=no\n", ""),
}
SETUP = {
    "hyphens in a comment": lambda t: t.replace("<objects>", "<!-- left -- right --><objects>"),
    "bare ampersand": lambda t: t.replace("<objects>", "<notes>Hip & knee</notes><objects>"),
    "attributes run together": lambda t: t.replace('"40000"', '"40000"by="lab"'),
    "padded values": lambda t: re.sub(r">([^<>\n]+)</", r">  \1 \n</", t),
    "UTF-16": lambda t: t.encode("utf-16"),
    "CRLF and BOM": lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
}
ENDLESS = "</IKTaskSet><time_range>-1.#INF0000 1.#INF0000</time_range>"
VARIANTS = (
    {("markers.trc", name): change for name, change in TRC.items()}
    | {("grf.mot", name): change for name, change in MOT.items()}
    | {(f, name): change for f in ("loads.xml", "ik_setup.xml") for name, change in SETUP.items()}
    | {("ik_setup.xml", "Windows infinity"): lambda t: t.replace("</IKTaskSet>", ENDLESS)}
    | {("loads.xml", "Windows path"): lambda t: t.replace("grf.mot", r"C:\Lab data\S1\GRF.mot")}
)


@pytest.mark.parametrize("variant", VARIANTS, ids=": ".join)
def test_a_file_saved_another_way_gives_the_same_result(leg, files, variant):
    expected = myostage.analyze(leg, load(files))
    rewrite(files / variant[0], VARIANTS[variant])
    found = myostage.analyze(leg, load(files))
    np.testing.assert_array_equal(found.angles.time, expected.angles.time)
    np.testing.assert_allclose(found.moments.values, expected.moments.values, atol=1e-6)


@pytest.mark.parametrize("blank", ["", " ", "NaN", "nan", "-1.#IND", "0.000"])
@pytest.mark.parametrize("strip", [False, True])
def test_hidden_markers_are_nan_however_they_are_written(files, blank, strip):
    clean = load(files).markers.values
    lines = (files / "markers.trc").read_text().splitlines()
    for row, marker in ((0, 0), (3, 4), (7, 10)):
        cells = lines[6 + row].split("\t")
        cells[2 + 3 * marker : 5 + 3 * marker] = [blank] * 3
        lines[6 + row] = "\t".join(cells).rstrip() if strip else "\t".join(cells)
        clean[row, marker] = np.nan
    (files / "markers.trc").write_text("\n".join(lines) + "\n")
    np.testing.assert_array_equal(load(files).markers.values, clean)


def test_odd_and_repeated_marker_names_are_kept_apart(files):
    names = {"thigh0": "*60", "thigh1": "Right thigh", "shank2": "shank0"}
    rewrite(files / "markers.trc", lambda t: re.sub("|".join(names), lambda m: names[m[0]], t))
    assert load(files).markers.names[3:9] == [
        "*60",
        "Right thigh",
        "thigh2",
        "shank0",
        "shank1",
        "shank0#2",
    ]


@pytest.mark.parametrize("bad", ["NaN", "1e9", "-346.1"])
def test_an_unloaded_plates_centre_of_pressure_does_not_matter(leg, files, bad):
    def unload(text, point):
        lines = text.splitlines()
        for k in range(200, 400):
            time = lines[k].split("\t")[0]
            lines[k] = "\t".join([time, "0", "0.5", "0", *point, "0", "0", "0"])
        return "\n".join(lines)

    rewrite(files / "grf.mot", lambda t: unload(t, ["0.07", "0", "0.04"]))
    expected = myostage.analyze(leg, load(files)).moments.values
    rewrite(files / "grf.mot", lambda t: unload(t, [bad] * 3))
    np.testing.assert_allclose(
        myostage.analyze(leg, load(files)).moments.values, expected, atol=0.01
    )


@pytest.mark.parametrize("stem", ["ground_{}_", "1_ground_{}_", "ground_{}_r_", "R_ground_{}_"])
@pytest.mark.parametrize("causal", [False, True])
def test_a_force_file_alone_finds_its_plates_and_feet(leg, files, stem, causal):
    expected = myostage.analyze(leg, load(files), causal=causal)
    text = (files / "grf.mot").read_text()
    (files / "f.mot").write_text(
        re.sub("ground_(force|torque)_", lambda m: stem.format(m[1]), text)
    )
    setup = files / "ik_setup.xml"
    trial = myostage.load_trial(files / "markers.trc", forces=files / "f.mot", ik_setup=setup)
    found = myostage.analyze(leg, trial, causal=causal)
    np.testing.assert_allclose(found.moments.values, expected.moments.values, atol=1e-9)
    assert any("Guessed" in note for note in found.summary["notes"])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("markers.trc", lambda t: "", "markers.trc: the file is empty"),
        ("markers.trc", lambda t: t[:90], "truncated"),
        ("markers.trc", lambda t: t[: t.index("\n1\t")], "no data.*truncated"),
        ("markers.trc", lambda t: t[:-100], "line 107.*truncated"),
        ("markers.trc", lambda t: t[:-4], "line 107.*truncated"),
        ("markers.trc", lambda t: t[: t.rindex("\t") + 1], "line 107.*truncated"),
        ("markers.trc", lambda t: t.replace("\t1.00000000\t", "\t1e9\t"), "line 107.*jumps"),
        ("markers.trc", lambda t: b"\x02P\0\0\xff\0" * 99, "binary"),
        ("markers.trc", lambda t: trials.loads_xml(), "XML"),
        ("markers.trc", lambda t: "Dear Sam,\nhere is the data", "starts 'Dear Sam,'"),
        ("markers.trc", lambda t: t.replace("\t0.05000000\t", "\t0.02\t"), "line 12.*must rise"),
        ("markers.trc", lambda t: t.replace("\n9\t", "\n9\tx"), "line 15.*not a number"),
        ("markers.trc", lambda t: t.replace("\tmm\t", "\tinch\t"), "unit of length named 'inch'"),
        ("grf.mot", lambda t: "", "grf.mot: the file is empty"),
        ("grf.mot", lambda t: t[:30], "grf.mot.*truncated"),
        ("grf.mot", lambda t: t[:-40], "grf.mot, line 1008.*truncated"),
        ("grf.mot", lambda t: t.replace("_force_", "_force_r_"), "Did you mean ground_force_r_vx"),
        ("loads.xml", lambda t: t[:200], "loads.xml.*truncated"),
        ("loads.xml", lambda t: t.replace("grf.mot", "gone.mot"), "names gone.mot"),
        ("loads.xml", lambda t: trials.ik_xml({}), "holds <InverseKinematicsTool>, not <External"),
        ("ik_setup.xml", lambda t: trials.loads_xml(), "holds <ExternalLoads>"),
        ("ik_setup.xml", lambda t: t.replace(">2<", ">-2<"), "weight of -2"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(files, name, change, message):
    rewrite(files / name, change)
    with pytest.raises(MyostageError, match=message):
        load(files)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    name=st.sampled_from(["markers.trc", "grf.mot", "loads.xml", "ik_setup.xml", "model.osim"]),
    where=st.floats(0, 1),
    cut=st.sampled_from([0, 1, 7, 10**9]),
    junk=st.binary(max_size=3),
)
def test_a_damaged_file_loads_or_is_refused_but_never_crashes(files, name, where, cut, junk):
    whole = (files / name).read_bytes()
    at = int(where**3 * len(whole))
    (files / name).write_bytes(whole[:at] + junk + whole[at + cut :])
    try:
        loaded = myostage.load_model(files / name) if name == "model.osim" else load(files)
        assert loaded.name
    except MyostageError as error:
        refusal = str(error)
        assert files.name in refusal
    finally:
        (files / name).write_bytes(whole)


@pytest.mark.parametrize("header", ["inDegrees=yes", "", "Angles are in degrees."])
def test_saved_angles_analysed_again_give_the_same_moments(leg, files, header):
    first = myostage.analyze(leg, load(files))
    first.save(files / "out")
    text = (files / "out" / "angles.mot").read_text()
    (files / "angles.mot").write_text(text.replace("inDegrees=yes", header))
    again = myostage.analyze(
        leg, myostage.load_trial(files / "angles.mot", loads=files / "loads.xml")
    )
    np.testing.assert_allclose(again.moments.values, first.moments.values, atol=1e-3)
    assert any("Guessed degrees" in note for note in again.summary["notes"]) == (not header)


def test_a_force_file_given_as_the_trial_is_refused(leg, files):
    with pytest.raises(MyostageError, match=r"No column of grf\.mot is a coordinate"):
        myostage.analyze(leg, myostage.load_trial(files / "grf.mot"))


def test_opensim_opens_every_table_that_is_saved_even_with_gaps(leg, trial, tmp_path):
    myostage.analyze(leg, trials.hide(trial, slice(5, 9))).save(tmp_path)
    tables = sorted(path for path in tmp_path.iterdir() if path.suffix in (".mot", ".sto"))
    assert len(tables) == 8
    for path in tables:
        ours, theirs = read_storage(path, "a table").series, opensim.TimeSeriesTable(str(path))
        assert list(theirs.getColumnLabels()) == ours.names
        np.testing.assert_allclose(theirs.getMatrix().to_numpy(), ours.values, rtol=1e-12)
        assert opensim.Storage(str(path)).getSize() == len(trial.time)


def test_saved_ground_forces_can_be_applied_again(leg, trial, clean, tmp_path):
    clean.save(tmp_path)
    again = myostage.load_trial(tmp_path / "angles.mot", forces=tmp_path / "ground_forces.mot")
    moments = myostage.analyze(leg, again, force_cutoff=0).moments.values
    np.testing.assert_allclose(moments, clean.moments.values, atol=2e-3)
    with pytest.raises(MyostageError, match="one of the trial's own files"):
        myostage.analyze(leg, again).save(tmp_path)


def test_a_cut_number_is_noticed_where_the_decimals_vary(tmp_path):
    rows = [f"{k / 100}\t{value:.10g}" for k, value in enumerate(np.geomspace(5.1, 123.1, 30) / 7)]
    path, text = tmp_path / "angles.mot", "\n".join(["time\tknee", *rows])
    path.write_text(text)
    assert myostage.load_trial(path).angles["knee"][-1] == pytest.approx(123.1 / 7)
    path.write_text(text[: text.rindex(".") - 1])
    with pytest.raises(MyostageError, match="truncated: it stops inside '1'"):
        myostage.load_trial(path)


@pytest.mark.parametrize("options", [{}, {"force_cutoff": 0}, {"causal": True}])
def test_rows_missing_from_a_force_file_are_not_invented(leg, files, options):
    rewrite(
        files / "grf.mot", lambda t: t[: t.index("0.40500000\t")] + t[t.index("0.59500000\t") :]
    )
    result = myostage.analyze(leg, load(files), **options)
    assert np.flatnonzero(np.isnan(result.moments["knee"])).tolist() == list(range(41, 60))
    assert result.summary["frames_no_force_data"] == 19
    assert "grf.mot has no rows for 0.404-0.595 s." in result.summary["notes"]


def test_a_force_given_by_a_few_key_values_is_interpolated(leg, files):
    def keys(text):
        lines = text.splitlines(keepends=True)
        return "".join(lines[:7] + [lines[7 + k] for k in (0, 50, 100, 150, 1000)])

    rewrite(files / "grf.mot", keys)
    assert np.isfinite(myostage.analyze(leg, load(files)).moments.values).all()


@pytest.mark.parametrize(
    ("tag", "value", "message"),
    [("mass_center", "0 inf 0", "finite"), ("max_isometric_force", "-500", "force of -500")],
)
def test_an_impossible_value_in_a_model_is_refused(files, tag, value, message):
    rewrite(files / "model.osim", lambda t: re.sub(f"<{tag}>[^<]*", f"<{tag}>{value}", t))
    with pytest.raises(MyostageError, match=message):
        myostage.load_model(files / "model.osim")
