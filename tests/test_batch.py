"""Many trials, with threads, processes and a real Dask cluster."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster
from test_cli import run

import myostage
from myostage import MyostageError
from myostage.analysis.batch_table import row_of


@pytest.fixture
def lab(files):
    """Two good trials with their own forces, a broken one, and files that are not trials."""
    for name in ("a", "=b é"):
        shutil.copy(files / "markers.trc", files / f"{name}.trc")
        shutil.copy(files / "grf.mot", files / f"{name}_grf.mot")
    (files / "markers.trc").unlink()
    (files / "broken.c3d").write_bytes(b"\2P" + bytes(100))
    return files


def many(lab, executor, **changes):
    options = {"model": lab / "model.osim", "forces": "{trial}_grf.mot"} | changes
    rows = myostage.analyze_many(lab, lab / "out", executor=executor, **options)
    return {row["trial"]: row["status"] for row in rows}


def test_it_carries_on_past_a_bad_trial_and_does_again_only_what_changed(lab):
    with ThreadPoolExecutor(2) as pool:
        assert many(lab, pool) == {"=b é": "done", "a": "done", "broken": "failed"}
        assert many(lab, pool) == {"=b é": "skipped", "a": "skipped", "broken": "failed"}
        with (lab / "out" / "trials.csv").open(encoding="utf-8-sig") as file:
            first, second, broken = csv.DictReader(file)
        summary = json.loads((lab / "out" / "a" / "summary.json").read_text())
        assert float(second["marker_rms_m"]) == pytest.approx(summary["marker_rms_m"], rel=1e-5)
        assert first["trial"] == "'=b é"
        assert "broken.c3d" in broken["problem"]
        with (lab / "a_grf.mot").open("a") as file:
            file.write("\n")
        assert many(lab, pool) == {"=b é": "skipped", "a": "done", "broken": "failed"}
        (lab / "out" / "a" / "forces.sto").unlink()
        assert many(lab, pool)["a"] == "done"
        assert many(lab, pool, cutoff=5)["=b é"] == "done"
        assert many(lab, pool, cutoff=5, again=True)["=b é"] == "done"


def test_a_dask_cluster_gives_the_same_files(lab):
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": lab}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as c:
        assert many(lab, c.get_executor()) == {"=b é": "done", "a": "done", "broken": "failed"}
    trial = myostage.load_trial(lab / "a.trc", forces=lab / "a_grf.mot")
    myostage.analyze(myostage.load_model(lab / "model.osim"), trial).save(lab / "alone")
    for name in ("angles.mot", "activations.sto"):
        assert (lab / "out" / "a" / name).read_text() == (lab / "alone" / name).read_text()


def test_the_command_takes_a_glob_and_keeps_namesakes_apart(lab):
    for day in ("monday", "friday"):
        (lab / day).mkdir()
        shutil.copy(lab / "a.trc", lab / day / "walk.trc")
    done = run("analyze", "*day/*.trc", "--model", "model.osim", "-o", "out", "--json", cwd=lab)
    assert done.returncode == 0, done.stderr
    names = [row["trial"] for row in json.loads(done.stdout)["trials"]]
    assert names == ["friday_walk", "monday_walk"]
    assert all((lab / "out" / name / "report.html").exists() for name in names)


def test_each_side_keeps_its_own_spread_in_the_table():
    gait = {
        side: {"step_m": 0.6, "sd": {"step_m": sd}} for side, sd in (("left", 0.1), ("right", 0.2))
    }
    row = row_of("done", {"checks": [], "gait": gait})
    assert (row["step_m_left"], row["step_m_left_sd"], row["step_m_right_sd"]) == (0.6, 0.1, 0.2)


def test_what_would_fail_every_trial_fails_at_once(lab):
    for options, message in (
        ({"model": lab / "gone.osim"}, "no such file"),
        ({"cutof": 6}, "Did you mean cutoff"),
        ({"mass": 0}, "Give kilograms"),
    ):
        with pytest.raises(MyostageError, match=message):
            myostage.analyze_many(lab, lab / "out", **options)
    with pytest.raises(MyostageError, match="matches no file"):
        myostage.analyze_many(lab / "*.xyz", lab / "out")
    assert not (lab / "out").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_ctrl_c_stops_every_worker_without_a_traceback(lab):
    for k in range(200):
        shutil.copy(lab / "a.trc", lab / f"copy{k}.trc")
    command = ["-m", "myostage", "analyze", lab, "--model", lab / "model.osim", "-o", lab / "out"]
    with subprocess.Popen(
        [sys.executable, *command],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a runner may ignore it
    ) as process:
        while len(list(lab.glob("out/*/.finished"))) < 3 and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode == 130
