"""Recordings replayed through the stand-ins and LSL, and read by the makers' own clients."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

import myostage
from myostage.analysis.anatomy import Figure, body_frames
from myostage.analysis.effort import analysed
from myostage.analysis.sending import open_for, send
from myostage.analysis.synthetic_walk import synthetic_walk
from myostage.model.model import parts_of
from myostage.signals.series import Series
from myostage.stage.puppet import Puppet
from myostage.streams.playback import Playback
from myostage.streams.schemes import open_source

from helpers import trials
from helpers.labs import free_url, listening, sending, until

LABS = ["qtm", "natnet", "lsl"]


def streamed(trial, scheme, speed=3):
    url = free_url(scheme)
    with sending(trial, url, speed=speed) as sender, listening(url) as heard:
        until(lambda: len(heard.frames) >= len(trial.time))
        sender.join(10)
    assert not heard.refused
    return heard


def wrench(load):
    return np.concatenate([load.force, np.cross(load.point, load.force) + load.torque])


@pytest.fixture(scope="module")
def walk(data):
    folder = data / "trials" / "walk"
    trial = myostage.load_trial(folder / "markers.trc", forces=folder / "grf.mot")
    model = myostage.load_model(folder / "model.osim")
    return model, trial, myostage.analyze(model, trial, causal=True)


@pytest.mark.parametrize("scheme", LABS)
def test_a_streamed_walk_gives_the_causal_analysis(walk, scheme):
    model, trial, expected = walk
    packets = streamed(trial, scheme).frames
    assert [packet.number for packet in packets] == list(range(1, len(trial.time) + 1))
    analyzer = myostage.Analyzer(model, packets[0].rate)
    found = [analyzer.step(myostage.Frame(p.time, p.markers, loads=p.loads)) for p in packets]
    for name, tolerance in (("angles", 1e-4), ("moments", 0.02), ("activations", 1e-3)):
        values = np.array([getattr(instant, name).array for instant in found])
        assert np.isfinite(values).mean() > 0.9
        np.testing.assert_allclose(values, getattr(expected, name).values, atol=tolerance, rtol=0)


@pytest.mark.parametrize("scheme", LABS)
def test_markers_and_forces_arrive_as_recorded_and_hidden_ones_as_nan(leg, scheme):
    trial = trials.leg_trial(leg, seconds=0.5, rate=60.0)
    trial = trials.hide(trial, slice(0, 9), trial.markers.names[:2])
    for packet, frame in zip(streamed(trial, scheme).frames, trial.frames(), strict=True):
        assert packet.rate == 60
        assert list(packet.markers) == list(frame.markers)
        np.testing.assert_allclose([*packet.markers.values()], [*frame.markers.values()], atol=1e-6)
        np.testing.assert_allclose(wrench(*packet.loads), wrench(*frame.loads), atol=1e-3)


@pytest.mark.parametrize("name", ["qualisys", "bts"])
@pytest.mark.parametrize("scheme", ["qtm", "natnet"])
def test_real_plates_keep_their_wrench(data, scheme, name):
    trial = myostage.load_trial(data / "c3d" / f"{name}.c3d")
    for packet, frame in zip(streamed(trial, scheme, 4).frames, trial.frames(), strict=True):
        for found, given in zip(packet.loads, frame.loads, strict=True):
            if np.linalg.norm(given.force) > 20:
                np.testing.assert_allclose(wrench(found), wrench(given), atol=2e-3)


@pytest.mark.parametrize("scheme", LABS)
def test_a_source_waits_for_its_server_and_finds_it_again(leg, scheme):
    url, trial = free_url(scheme), trials.leg_trial(leg, seconds=0.2)
    other = replace(trial, markers=Series(trial.time, ["A", "B"], trial.markers.values[:, :2]))
    with listening(url) as heard:
        until(lambda: heard.reasons)
        with sending(trial, url, loop=True, speed=3):
            until(lambda: len(heard.frames) > 30)
        times = np.diff([packet.time for packet in heard.frames[:30]])
        assert sorted(set(times.round(4))) == [0.01, 0.41]
        with sending(other, url, loop=True):
            until(lambda: list(heard.frames[-1].markers) == ["A", "B"])


def test_lsl_brings_emg_on_the_markers_clock(leg):
    fast = np.arange(501) / 1000
    emg = Series(fast, ["soleus", "tib ant"], np.column_stack([fast, -fast]))
    heard = streamed(replace(trials.leg_trial(leg, seconds=0.5), emg=emg), "lsl")
    runs = [packet.channels for packet in heard.packets if packet.channels]
    assert runs[0].names == emg.names
    time = np.concatenate([run.time for run in runs]) - heard.frames[0].time
    np.testing.assert_allclose(time, fast, atol=2e-4)
    np.testing.assert_allclose(np.concatenate([run.values for run in runs]), emg.values, atol=1e-7)


def test_the_unchanged_natnet_client_reads_the_stand_in(leg):
    import natnet

    url, trial, got = free_url("natnet"), trials.leg_trial(leg, seconds=0.2), []
    client = natnet.NatNetClient(command_port=int(url.rpartition(":")[2]), use_multicast=False)
    client.on_data_description_received_event.handlers.append(got.append)
    client.on_data_frame_received_event.handlers.append(got.append)
    with sending(trial, url), client:
        client.request_modeldef()
        until(lambda: client.update_sync() or len(got) > 1)
    assert list(got[0].marker_sets[0].marker_names) == trial.markers.names
    assert got[0].force_plates[0].channel_list[2] == "Fz"
    assert got[1].force_plates[0].channel_arrays[2][0] == pytest.approx(trials.LEG_WEIGHT)


@pytest.mark.parametrize("scheme", ["qtm", "natnet"])
def test_sockets_stay_on_loopback_and_a_port_in_use_is_named(leg, scheme):
    url, trial = free_url(scheme), trials.leg_trial(leg, seconds=0.2)
    before = {each.laddr for each in psutil.Process().net_connections()}
    with sending(trial, url.replace("127.0.0.1", ""), loop=True), listening(url) as heard:
        until(lambda: heard.frames)
        opened = {each.laddr for each in psutil.Process().net_connections()} - before
        assert {address.ip for address in opened} == {"127.0.0.1"}
        with pytest.raises(myostage.MyostageError, match="in use"):
            send(trial, url)


@pytest.mark.parametrize(
    ("scheme", "module"), [*zip(LABS, ["qtm_rt", "natnet", "pylsl"], strict=True)]
)
def test_a_missing_client_names_its_extra(monkeypatch, scheme, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(myostage.MyostageError, match=rf"myostage\[{scheme}\]"):
        open_source(f"{scheme}://")


@pytest.fixture(scope="module")
def stroll(body):
    return analysed(body, synthetic_walk(body, 1.2, 0.6).trial)


@pytest.mark.parametrize("url", ["msms", "msms?form=binary", "dflow", "dflow?link=reconnect"])
def test_a_motion_sent_as_poses_turns_the_segments_as_recorded(body, stroll, url):
    scheme, mark, query = url.partition("?")
    url, count = free_url(scheme), len(stroll.time)
    with listening(url) as heard, sending(stroll, url + mark + query):
        until(lambda: len(heard.packets) >= max(count, 5))
    assert not heard.refused
    puppet, parts = Puppet(body), parts_of(body)
    bodies = [Figure(parts).bodies[s] for s in ("pelvis", "thigh_r", "shank_l", "arm_l", "trunk")]
    for k in {0, count - 1}:
        puppet.apply(heard.packets[k])
        found, given = (
            body_frames(parts, q[None], bodies)[1] for q in (puppet.q, stroll.angles[k])
        )
        np.testing.assert_allclose(found, given, atol=0.02 if scheme == "dflow" else 2e-3)
    if scheme == "dflow":
        soleus = stroll.activations["soleus_r"][count - 1]
        lines = heard.packets[count - 1].activations
        assert lines["R_Soleus"] == pytest.approx(soleus, abs=1e-4)
        assert soleus > 0


def test_the_command_sends_a_file_and_says_what_cannot_be_sent(files):
    url = free_url("qtm")
    command = [sys.executable, "-m", "myostage", "send", "markers.trc", url, "--speed", "4"]
    with listening(url) as heard:
        done = subprocess.run(
            [*command, "--loads", "loads.xml"],
            cwd=files,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.stdout == "Sent 101 frames.\n", done.stderr
        until(lambda: len(heard.frames) == 101)
    assert heard.frames[0].loads[0].force[1] == pytest.approx(trials.LEG_WEIGHT)
    for url, path, message in (
        ("qtm://", "grf.mot", "no markers"),
        ("vicon://", "markers.trc", "no protocol"),
    ):
        with pytest.raises(myostage.MyostageError, match=message):
            open_for(url, files / path)
    with pytest.raises(myostage.MyostageError, match="speed"):
        Playback(speed=0)
