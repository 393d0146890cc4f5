from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import myostage
from myostage.analysis.emg import envelope
from myostage.analysis.emg_names import Sites
from myostage.signals.series import Series

RAJAGOPAL = "soleus gasmed gaslat tibant semimem semiten bflh bfsh vaslat recfem glmax1 glmax2"
GAIT2392 = "soleus med_gas lat_gas tib_ant semimem semiten bifemlh bifemsh vas_lat glut_med1"
LUMPED = "hamstrings bifemsh vasti gastroc soleus"


def both_sides(names):
    return [f"{name}_{side}" for name in names.split() for side in "rl"]


@pytest.mark.parametrize(
    ("channel", "muscles", "lines", "guessed"),
    [
        ("SOL", RAJAGOPAL, "soleus_r", True),
        ("GAS", GAIT2392, "med_gas_r lat_gas_r", True),
        ("MH", RAJAGOPAL, "semimem_r semiten_r", True),
        ("BF", GAIT2392, "bifemlh_r", True),
        ("RF", RAJAGOPAL, "recfem_r", True),
        ("LRF", RAJAGOPAL, "recfem_l", False),
        ("LG", RAJAGOPAL, "gaslat_r", True),
        ("LGAS", RAJAGOPAL, "gasmed_l gaslat_l", False),
        ("GMAX", RAJAGOPAL, "glmax1_r glmax2_r", True),
        ("R_gastrocnemius_medialis", GAIT2392, "med_gas_r", False),
        ("Left Rectus femoris", RAJAGOPAL, "recfem_l", False),
        ("LeftTibialisAnterior", GAIT2392, "tib_ant_l", False),
        ("Voltage.EMG3_L_TA", RAJAGOPAL, "tibant_l", False),
        ("VLO LT (uV)", RAJAGOPAL, "vaslat_l", False),
        ("TIB.ANT. RT, uV", RAJAGOPAL, "tibant_r", False),
        ("gaslat_l", RAJAGOPAL, "gaslat_l", False),
        ("glmax2_r", RAJAGOPAL, "glmax2_r", False),
        ("L VL", LUMPED, "vasti_l", False),
        ("BF", LUMPED, "hamstrings_r", True),
        ("MG", LUMPED, "gastroc_r", True),
    ],
)
def test_a_channels_name_gives_its_lines_and_side(channel, muscles, lines, guessed):
    site = Sites(both_sides(muscles)).match(channel)
    assert (site.lines, site.side_guessed) == (lines.split(), guessed)


@pytest.mark.parametrize("channel", ["EMG 1", "GM", "R_GM", "", "L", "Sync", "R_deltoid", "L R TA"])
def test_a_name_that_says_nothing_certain_matches_nothing(channel):
    assert Sites(both_sides(RAJAGOPAL)).match(channel) is None


def test_an_arm_with_no_side_is_the_right():
    sites = Sites(["BIClong", "BICshort", "TRIlong"])
    assert sites.match("R_biceps").lines == ["BIClong", "BICshort"]
    assert sites.match("L_biceps") is None


def test_the_usual_ten_are_in_the_built_in_body(body):
    sites = Sites(body.muscle_names)
    lines = dict.fromkeys(("SOL", "TA", "BF", "VL", "VM", "RF"), 1)
    lines |= {"GAS": 2, "MH": 2, "GMAX": 3, "GMED": 3}
    assert {name: len(sites.match(name).lines) for name in lines} == lines


def bursts(rate):
    time = np.arange(round(4 * rate)) / rate
    return time, 0.05 + np.sin(np.pi * time) ** 4


@given(
    rate=st.sampled_from([500, 1000, 2000]),
    offset=st.sampled_from([0, 2, -40, 2048]),
    size=st.sampled_from([1e-4, 1, 1e3]),
)
def test_a_modulated_carrier_gives_its_modulation_whatever_the_unit_and_baseline(
    rate, offset, size
):
    time, level = bursts(rate)
    raw = level * np.sin(2 * np.pi * 107 * time) + 0.3 * np.sin(2 * np.pi * 2 * time) + offset
    signal, found = envelope(size * raw, rate)
    assert signal == "raw"
    inner = slice(rate // 5, -rate // 5)
    np.testing.assert_allclose(found[inner] / size, 2 / np.pi * level[inner], atol=0.02)


def test_signals_that_were_processed_already_are_not_band_passed_again():
    time, level = bursts(1000)
    assert envelope(level, 1000)[0] == envelope(level[::20], 50)[0] == "envelope"
    np.testing.assert_array_equal(envelope(level, 1000)[1], level)
    signal, found = envelope(np.abs(level * np.random.default_rng(0).normal(size=len(time))), 1000)
    assert signal == "rectified"
    assert found.mean() == pytest.approx(np.sqrt(2 / np.pi) * level.mean(), rel=0.05)


def test_gaps_stay_gaps_and_dead_channels_are_empty():
    time, level = bursts(1000)
    raw = level * np.sin(700 * time)
    raw[500:700] = np.nan
    np.testing.assert_array_equal(np.isnan(envelope(raw, 1000)[1]), np.isnan(raw))
    for dead in (0 * time, time * np.nan, time[:3]):
        assert envelope(dead, 1000)[0] == "empty"


@pytest.mark.parametrize("causal", [False, True])
def test_emg_that_leads_the_activation_by_the_delay_correlates_with_it(leg, trial, clean, causal):
    time = np.arange(3001) / 1000
    level = np.interp(time + 0.04, trial.time, clean.activations["soleus"])
    raw = level * np.sin(700 * time)
    emg = Series(time, ["SOL", "EMG 2", "R soleus"], np.column_stack([raw, raw, 0 * raw]))
    found = myostage.analyze(leg, replace(trial, emg=emg), causal=causal).summary["emg"]
    assert found["SOL"]["correlation"] > 0.995
    assert found["SOL"]["side_guessed"]
    assert found["EMG 2"]["muscle"] is found["R soleus"]["correlation"] is None
    assert clean.summary["emg"] is None


def test_the_recorded_walk_correlates_as_opensims_activations_do(data):
    folder = data / "trials" / "walk"
    files = {"loads": "loads.xml", "ik_setup": "ik_setup.xml", "emg": "emg.anc"}
    trial = myostage.load_trial(folder / "markers.trc", **{k: folder / n for k, n in files.items()})
    model = myostage.load_model(folder / "model.osim")
    result = myostage.analyze(model, trial, force_cutoff=0, start=0.45, end=1.8)
    found = [result.summary["emg"][name]["correlation"] for name in ("SOL", "GAS", "TA", "VL")]
    assert found == pytest.approx([0.91, 0.92, 0.45, 0.81], abs=0.03)
