"""The recorder, read back by pyxdf and by us, and files laid out as LabRecorder's are."""

import json
import struct
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import pyxdf
from hypothesis import given
from hypothesis import strategies as st

import myostage
from myostage.analysis.open_motion import open_motion
from myostage.analysis.synthetic_walk import synthetic_walk
from myostage.model.model import parts_of
from myostage.signals.series import Columns, Sample, Series
from myostage.streams.packets import Command, Packet
from myostage.streams.recorder import Recorder

from helpers import trials
from helpers.labs import until


def record(path, trial, model=None, change=lambda k, packet: packet):
    recorder, random = Recorder(path, model), np.random.default_rng(0)
    for k, frame in enumerate(trial.frames()):
        arrived, sent = 500 + frame.time + random.uniform(0, 0.02), 70 + frame.time
        packet = Packet(
            arrived=arrived, time=sent, number=k, markers=frame.markers, loads=frame.loads
        )
        if packet := change(k, packet):
            recorder.packet("qtm://", packet)
    return recorder


def by_name(path):
    return {each["info"]["name"][0]: each for each in pyxdf.load_xdf(path)[0]}


def labels(stream):
    return [each["label"][0] for each in stream["info"]["desc"][0]["channels"][0]["channel"]]


def test_a_recording_is_analysed_and_played_as_its_trial_is(tmp_path, leg, trial):
    path = tmp_path / "a.xdf"
    recorder, fast = record(path, trial, leg), np.arange(100) / 1000
    emg = Series(72.9 + fast, ["soleus"], fast[:, None])
    recorder.packet("qtm://", Packet(arrived=503.0, channels=emg))
    recorder.event("Right heel strike", 501.0)
    recorder.close()
    read = myostage.load_trial(path, forward="x")
    assert (read.rate, read.loads[0].body) == (100, "calcn_r")
    np.testing.assert_array_equal(read.markers.values, trial.markers.values)
    np.testing.assert_allclose(read.emg.time, 2.9 + fast, atol=1e-9)
    assert [(e.label, e.side, round(e.time, 1)) for e in read.events] == [("strike", "r", 1.0)]
    found, expected = (myostage.analyze(leg, each, causal=True) for each in (read, trial))
    np.testing.assert_allclose(found.moments.values, expected.moments.values, atol=1e-5)
    motion = open_motion([path])
    assert (motion.model.name, len(motion.time)) == (leg.name, len(trial.time))


def test_pyxdf_reads_every_kind_of_input_from_many_threads(tmp_path, caplog):
    recorder = Recorder(tmp_path / "a.xdf")
    odd = "a<b>&\u00e9\0"

    def add(source):
        for k in range(300):
            commands = [Command(odd, "text", [k, None])]
            bones = {"root": (k, 0, 1)}
            recorder.packet(
                source, Packet(arrived=k, commands=commands, bones=bones, activations={odd: k})
            )

    threads = [threading.Thread(target=add, args=[f"source {k}"]) for k in range(3)]
    for thread in threads:
        thread.start()
    recorder.result(7.0, {"angles": Sample(Columns(["knee"]), np.array([0.5]))}, {"b", "a"})
    recorder.packet("bad", Packet(arrived=0.0, markers={"A": "here"}))
    for thread in threads:
        thread.join()
    recorder.close()
    streams, header = pyxdf.load_xdf(recorder.path)
    assert header["info"]["myostage_version"] == ["1"]
    assert sum(len(each["time_stamps"]) == 300 for each in streams) == 3 * 4
    found = by_name(recorder.path)
    assert json.loads(found["commands"]["time_series"][299][0]) == [[odd, "text", [299, None]]]
    assert labels(found["action lines"]) == ["a<b>&\u00e9\ufffd"]
    assert found["bones"]["time_series"][5].tolist() == [5, 0, 1]
    assert (found["angles"]["time_stamps"], found["angles"]["time_series"]) == (7.0, 0.5)
    assert found["flags"]["time_series"] == [["a b"]]
    assert found["events"]["time_series"][0][0].startswith("Not recorded")
    assert recorder.problem is None
    assert not caplog.records


def test_changed_markers_drops_and_a_restart_are_read_as_gaps(tmp_path, trial):
    gone = trial.markers.names[0]

    def change(k, packet):
        if 100 <= k < 150:
            return replace(packet, markers={n: p for n, p in packet.markers.items() if n != gone})
        return None if 20 <= k < 30 else packet

    recorder = record(tmp_path / "a.xdf", trial, change=change)
    recorder.close()
    read = myostage.load_trial(recorder.path, forward="x")
    expected = trials.hide(trials.hide(trial, slice(20, 30)), slice(100, 150), [gone])
    np.testing.assert_array_equal(read.markers.values, expected.markers.values)
    assert np.isnan(read.loads[0].at(np.array([0.25]), 0)).all()

    def restart(k, packet):
        return (
            replace(packet, time=packet.time - 50, arrived=packet.arrived + 2)
            if k > 150
            else packet
        )

    record(tmp_path / "b.xdf", trial, change=restart).close()
    read = myostage.load_trial(tmp_path / "b.xdf", forward="x")
    assert read.time[-1] == pytest.approx(5, abs=0.03)
    np.testing.assert_allclose(read.markers.values[-2], trial.markers.values[-2], atol=0.02)


def test_without_markers_the_recorded_angles_and_muscles_are_played(tmp_path, leg, clean):
    recorder = Recorder(tmp_path / "a.xdf", leg)
    angles, muscles = Columns(parts_of(leg).names), Columns(leg.muscle_names)
    for k, now in enumerate(clean.angles.time):
        activity = Sample(muscles, np.full(len(muscles.names), k / 1000))
        signals = {"angles": Sample(angles, clean.angles.values[k]), "activations": activity}
        recorder.result(900 + now, signals)
    recorder.close()
    motion = open_motion([recorder.path])
    np.testing.assert_allclose(motion.angles, clean.angles.values, atol=1e-5)
    np.testing.assert_allclose(motion.activations.values[:, 0], motion.time / 10, atol=1e-6)


def test_a_calibrated_subject_comes_back_with_the_recording(tmp_path, body):
    walk = synthetic_walk(body, 1.2, 0.5).trial
    record(tmp_path / "a.xdf", walk, myostage.fit_subject(body, walk, mass=61.0)).close()
    assert open_motion([tmp_path / "a.xdf"]).model.mass == pytest.approx(61.0)
    assert myostage.load_trial(tmp_path / "a.xdf").mass == 61.0


def test_an_existing_file_is_kept(tmp_path):
    (tmp_path / "a.xdf").write_text("earlier")
    with pytest.raises(myostage.MyostageError, match="exists"):
        Recorder(tmp_path / "a.xdf")
    assert (tmp_path / "a.xdf").read_text() == "earlier"


RECORDING = """
import itertools, pathlib, sys, time
from myostage.streams.packets import Packet
from myostage.streams.recorder import Recorder
if len(sys.argv) > 2:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
recorder = Recorder(pathlib.Path(sys.argv[1]))
for k in itertools.count(1):
    markers = {name: (k, 1, 1) for name in "ABCDEFGH"}
    recorder.packet("a", Packet(arrived=time.perf_counter(), time=k / 100, markers=markers))
    print(k, flush=True)
    time.sleep(0.01)
    if recorder.problem:
        recorder.event("too late")
        recorder.close()
        sys.exit(print(recorder.problem))
"""


def recorded_frames(path):
    numbers = by_name(path)["markers"]["time_series"][:, 0].tolist()
    assert numbers == list(range(1, len(numbers) + 1))
    assert len(myostage.load_trial(path).time) == len(numbers)
    return len(numbers)


def test_a_killed_recording_lacks_less_than_a_second(tmp_path):
    command = [sys.executable, "-c", RECORDING, tmp_path / "a.xdf"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: int(process.stdout.readline()) >= 150, 120)
        finally:
            process.kill()
        last = int(["150", *process.stdout.read().split()][-1])
    assert recorded_frames(tmp_path / "a.xdf") > last - 100


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the file's size, as Windows cannot")
def test_a_full_disk_stops_the_recording_and_leaves_a_whole_file(tmp_path):
    command = [sys.executable, "-c", RECORDING, tmp_path / "a.xdf", "25000"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[-1].startswith("The recording has stopped: ")
    assert recorded_frames(tmp_path / "a.xdf") > 10
    assert not any("cut short" in n for n in myostage.load_trial(tmp_path / "a.xdf").notes)


def chunk(tag, body):
    return struct.pack("<BQH", 8, len(body) + 2, tag) + body


def lab_stream(number, kind, rate, channels, stamps, rows, offset):
    """On a clock that is `offset` behind the recorder's. A stamp of None is left to be deduced."""
    described = "".join(
        f"<channel><label>{n}</label><unit>{u}</unit></channel>" for n, u in channels
    )
    text, head = isinstance(rows[0], str), struct.pack("<I", number)
    info = (
        f"<?xml version='1.0'?><info><name>Lab {kind}</name><type>{kind}</type><channel_count>"
        f"{len(channels)}</channel_count><nominal_srate>{rate}</nominal_srate><channel_format>"
        f"{'string' if text else 'float32'}</channel_format><desc><channels>{described}"
        "</channels></desc></info>"
    )
    samples = b"".join(
        (b"\0" if stamp is None else struct.pack("<Bd", 8, stamp - offset))
        + (bytes([1, len(row)]) + row.encode() if text else np.asarray(row, "<f4").tobytes())
        for stamp, row in zip(stamps, rows, strict=True)
    )
    offsets = [chunk(4, head + struct.pack("<dd", t - offset, offset)) for t in (999, 1004, 1009)]
    counted = struct.pack("<BI", 4, len(rows))
    return chunk(2, head + info.encode()) + chunk(3, head + counted + samples) + b"".join(offsets)


def lab_file(trial):
    (load,), random = trial.loads, np.random.default_rng(1)
    names = [(f"{name}_{axis}", "mm") for name in trial.markers for axis in "XYZ"]
    stamps = 1000 + trial.time + random.uniform(-0.008, 0.008, len(trial.time))
    parts = (("F", "N"), ("CoP", "mm"), ("T", "Nmm"))
    plate = [(part + axis, unit) for part, unit in parts for axis in "xyz"]
    forces = np.hstack([-load.force, 1000 * load.point, -1000 * load.torque])
    deduced = [1000.0, *[None] * (len(forces) - 1)]
    return b"".join(
        [
            b"XDF:" + chunk(1, b"<info><version>1.0</version></info>"),
            lab_stream(1, "Markers", 0, [("event", "")], [1000.1], ["go"], 0.0),
            lab_stream(2, "Mocap", 100, names, stamps, 1000 * trial.markers.values, 300.0),
            lab_stream(3, "Force", 1000, plate, deduced, forces, -20.0),
            lab_stream(4, "EMG", 1000, [("sol", "microvolts")], deduced, forces[:, :1], 5.0),
        ]
    )


def test_another_recorders_file_is_put_on_one_clock_and_in_si_units(tmp_path, trial):
    (tmp_path / "lab.xdf").write_bytes(lab_file(trial))
    read = myostage.load_trial(tmp_path / "lab.xdf", forward="x")
    assert read.rate == pytest.approx(100, rel=1e-3)
    np.testing.assert_allclose(read.markers.values, trial.markers.values, atol=1e-6)
    (found,), (load,) = read.loads, trial.loads
    for name in ("time", "force", "point", "torque"):
        np.testing.assert_allclose(getattr(found, name), getattr(load, name), atol=2e-3)
    np.testing.assert_allclose(read.emg["sol"], -1e-6 * load.force[:, 0], atol=1e-11)
    assert [(event.label, round(event.time, 2)) for event in read.events] == [("go", 0.1)]


@pytest.fixture(scope="module")
def small(tmp_path_factory, leg):
    path, short = tmp_path_factory.mktemp("xdf") / "a.xdf", trials.leg_trial(leg, seconds=0.12)
    record(path, short, leg).close()
    return path, [path.read_bytes(), lab_file(short)], short


@given(st.integers(0, 10**6))
def test_a_damaged_file_is_read_or_refused(small, seed):
    (path, contents, _), random = small, np.random.default_rng(seed)
    content = np.frombuffer(contents[seed % 2], "u1").copy()
    content[random.integers(4, len(content), 6)] = random.integers(0, 256, 6)
    path.write_bytes(content.tobytes())
    with suppress(myostage.MyostageError):
        assert not np.isinf(myostage.load_trial(path).markers.values).any()


@given(st.floats(0, 1))
def test_a_file_cut_anywhere_gives_only_true_values(small, share):
    path, (content, _), short = small
    path.write_bytes(content[: int(share * len(content))])
    with suppress(myostage.MyostageError):
        values = myostage.load_trial(path, up="y", forward="x").markers.values
        np.testing.assert_array_equal(values, short.markers.values[: len(values)])
