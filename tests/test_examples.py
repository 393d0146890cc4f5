"""The example senders, each run by its own language against a real source."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from myostage.analysis.dof_names import DofNames
from myostage.stage.puppet import Puppet

from helpers.sources import free_port, listening

EXAMPLES = Path(__file__).parents[1] / "examples"
# As D-Flow does, this runs the whole script once a frame.
SCRIPT_MODULE = """
local socket = require("socket")
inputs = {get = function(k) return ({[18] = 0.625, [302] = 0.95, [303] = -12.5, [310] = -1})[k] end}
local script = assert(loadfile(arg[1]))
for _ = 1, 6000 do script() socket.sleep(0.01) end
"""


def program(name, *trial):
    found = shutil.which(name)
    if not found or subprocess.run([found, *trial], capture_output=True).returncode:
        pytest.skip(f"`{' '.join([name, *trial])}` does not run here")
    return found


def driven(body, command, packets):
    puppet = Puppet(body)
    with listening("msms://127.0.0.1:0") as heard:
        subprocess.run(command(heard.url.rpartition(":")[2]), check=True, timeout=120)
        for _ in range(packets):
            puppet.apply(heard.packet())
    angles = DofNames(body).read(puppet.q[None], ["elbow_flexion_l", "Sh_FE"])[0]
    return np.degrees(angles), puppet.props.objects


def test_the_c_sender(body, tmp_path):
    strictly = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    winsock = ["-lws2_32"] if sys.platform == "win32" else []
    gcc, sender = program("gcc", "--version"), tmp_path / "sender.exe"
    subprocess.run([gcc, *strictly, EXAMPLES / "msms_sender.c", "-o", sender, *winsock], check=True)
    angles, _ = driven(body, lambda port: [sender, "127.0.0.1", port], 50)
    assert angles == pytest.approx([90, 60])


def test_the_matlab_sender(body):
    octave = [program("octave-cli", "--eval", "pkg load sockets"), "--path", EXAMPLES, "--eval"]
    angles, objects = driven(body, lambda port: [*octave, f"msms_sender('127.0.0.1', {port})"], 51)
    assert angles == pytest.approx([90, 60])
    assert objects["target"].position == [0.5, 1.2, 0.2]


def test_the_python_sender(body):
    python = [sys.executable, EXAMPLES / "reach.py"]
    angles, objects = driven(body, lambda port: [*python, f"msms://127.0.0.1:{port}"], 53)
    assert angles == pytest.approx([0, 60])
    assert objects["prompt"].text == "Well done"


@pytest.mark.parametrize(
    ("hold_open", "separator"), [("true", '""'), ("false", '""'), ("true", '" "')]
)
def test_the_dflow_script(tmp_path, hold_open, separator):
    lua, port = program("lua", "-e", "require('socket')"), free_port()
    script = (EXAMPLES / "dflow_script.lua").read_text()
    for old, new in (
        ("PORT = 11115", port),
        ("HOLD_OPEN = true", hold_open),
        ('SEPARATOR = ""', separator),
    ):
        assert old in script
        script = script.replace(old, f"{old.split()[0]} = {new}")
    (tmp_path / "script.lua").write_text(script)
    (tmp_path / "module.lua").write_text(SCRIPT_MODULE)
    with subprocess.Popen([lua, "module.lua", "script.lua"], cwd=tmp_path) as dflow:
        try:
            with listening(f"dflow://127.0.0.1:{port}") as heard:
                packets = [heard.packet() for _ in range(10)]
        finally:
            dflow.kill()
    for packet in packets:
        assert {n: a for n, a in packet.activations.items() if a} == {"R_Gracilis": 0.625}
        assert packet.bones["root"].tolist() == [0, 0.95, -12.5]
        assert packet.bones["rtibia"].tolist() == [-1, 0, 0]
