"""Feature Commands: their bytes, their component numbers, and what they do to the body."""

import json
import socket
import struct
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from myostage import MyostageError, StageClient
from myostage.analysis.components import WALTER_REED, described, read_components
from myostage.model.model import parts_of
from myostage.stage.puppet import Puppet
from myostage.streams.msms_wire import decode, encode, encode_json
from myostage.streams.packets import Command, Packet
from myostage.streams.schemes import open_source

from helpers.sources import listening

ELBOW = bytes.fromhex("01 20 4a 00 2a 00 01 3f c9 0f db")


def joint(number, *values):
    return b" J" + struct.pack(f">hh{len(values)}f", number, len(values), *values)


def packet(*records):
    return bytes([len(records)]) + b"".join(records)


def apply(puppet, data):
    puppet.apply(Packet(arrived=0, commands=decode(data)))


def moved(puppet, model):
    parts = parts_of(model)
    change = puppet.q - parts.values(None)
    return {parts.names[c]: np.degrees(change[c]) for c in np.flatnonzero(change)}


def test_the_example_packet_bends_the_left_elbow_and_nothing_else(body):
    apply(puppet := Puppet(body), ELBOW)
    assert moved(puppet, body) == {"elbow_flexion_l": pytest.approx(90)}
    assert encode([Command(42, "motion", [np.pi / 2])]) == ELBOW


def test_a_full_packet_moves_every_free_joint(body):
    full = packet(*(joint(n, *[0.2] * len(dofs)) for n, dofs in WALTER_REED.joints.items()))
    apply(puppet := Puppet(body), full)
    assert len(full) == 623
    assert set(body.coordinate_names) - set(moved(puppet, body)) == {"mtp_angle_r", "mtp_angle_l"}
    assert "SternoClavicular_DE is passed over" in " ".join(puppet.notes)


def test_a_full_packet_of_zeros_leaves_the_body_standing(body):
    puppet = Puppet(body)
    apply(puppet, packet(*(joint(n, *[0] * len(dofs)) for n, dofs in WALTER_REED.joints.items())))
    assert not moved(puppet, body)


def test_the_default_table_is_the_labs(body, data):
    theirs = read_components(data / "msms/walter_reed_joint_ids.tsv", body)
    assert theirs.joints | {41: ("Neck_x", "Neck_y", "Neck_z")} == WALTER_REED.joints


def test_a_negative_angle_may_come_as_a_large_one(body):
    apply(puppet := Puppet(body), packet(joint(148, np.radians(330), 0)))
    assert moved(puppet, body) == {"flexion_r": pytest.approx(-30, abs=1e-3)}


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (packet(ELBOW[1:], joint(145, 1))[:-1], "ends within record 2"),
        (ELBOW + b"\0", "1 bytes after"),
        (packet(ELBOW[1:], b" S\0\1\0\x0d\1"), "unknown type ' S' with feature 13"),
        (packet(ELBOW[1:], joint(145, np.nan)), "not a finite number"),
        (packet(ELBOW[1:], joint(145, 1e30)), "within 1000"),
        (packet(ELBOW[1:], joint(999, 1)), "Joint 999 is not in"),
        (packet(ELBOW[1:], joint(144, 1)), "takes 3 values, not 1"),
        (packet(ELBOW[1:], joint(145, 90)), "radians, not degrees"),
        (b"", "empty"),
        (b'[[42, "motion", 1], ["Elbow_FF", "motion", 1]]', "Did you mean Elbow_FE"),
        (b'[[42, "motion", 1], ["TorsoStump_DE", "motion", 1]]', "no free joint"),
        (b'[[42, "motion", 1], ["Elbow_FE", "motion", NaN]]', "not \\[\\[id"),
        (b'[[42, "motion", 1], ["Elbow_FE", "motion", true]]', "Give radians"),
        (b'[[42, "motion", 1], ["ball", "size", 1]]', "no object, segment or muscle"),
        (b'[["ball", "create", "box"], ["Elbow_FE", "motion", 1e999]]', "not \\[\\[id"),
        (b'[[42, "motion", ' + b"[" * 60_000, "not \\[\\[id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_packet_changes_nothing(body, data, reason):
    puppet = Puppet(body)
    with pytest.raises(MyostageError, match=reason):
        apply(puppet, data)
    assert not moved(puppet, body)
    assert not puppet.props.objects


def test_segment_and_camera_records_use_a_users_table(body, tmp_path):
    (path := tmp_path / "ids.csv").write_text(
        "version 1\nJ3,Elbow_FE # ours\nS3,Humerus_R\n", "utf-16"
    )
    looks = b" S\0\3\0\x0b\xff\0\x33", b" S\0\3\0\x0c\x64"
    camera = b"HT\0\0\0\x0e" + struct.pack(">6f", 3, 1, 0, 0, np.pi / 2, 0)
    data = packet(*looks, camera, joint(3, 0.5))
    apply(puppet := Puppet(body, read_components(path, body)), data)
    (look,) = puppet.props.looks.values()
    assert (look.colour, look.transparency) == ([1, 0, 0.2], 100)
    assert look.index == parts_of(body).skeleton.seats["humerus_r"][0]
    assert puppet.props.camera.forward == pytest.approx([-1, 0, 0], abs=1e-6)
    assert list(moved(puppet, body)) == ["elbow_flexion_r"]
    assert encode(decode(data)) == data
    apply(plain := Puppet(body), packet(*looks, ELBOW[1:]))
    assert list(moved(plain, body)) == ["elbow_flexion_l"]
    assert "no segments" in plain.notes[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("J1 Elbow_FE\nJ1 Sh_FE", "line 2: J1 is listed twice"),
        ("J1 2 Elbow_FE", "count of 2"),
        ("J1 Elbow", "Did you mean"),
        ("S1 humerus", "no segment named"),
        ("X1 Elbow_FE", "not a number such as"),
        ("version 2", "only version 1"),
        ("# nothing", "no component"),
    ],
)
def test_a_bad_table_says_what_is_wrong(body, tmp_path, text, reason):
    (path := tmp_path / "ids.txt").write_text(text)
    with pytest.raises(MyostageError, match=reason):
        read_components(path, body)


def test_model_info_prints_the_table(body):
    command = [sys.executable, "-m", "myostage", "model", "info", "--json"]
    printed = json.loads(subprocess.check_output(command))["components"]
    assert printed == described(WALTER_REED, body)
    assert [each["coordinates"] for each in printed if each["id"] == 42] == [["elbow_flexion_l"]]


records = st.builds(
    lambda number, values: joint(number, *values),
    st.integers(-(2**15), 2**15 - 1),
    st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1, max_size=6),
)


@given(st.lists(records, max_size=4), st.data())
def test_records_come_back_as_they_went_and_no_part_of_a_packet_passes(records, data):
    whole = packet(*records)
    assert encode(decode(whole)) == whole
    assert decode(b"\xef\xbb\xbf " + encode_json(decode(whole)) + b"\n\0") == decode(whole)
    with pytest.raises(MyostageError):
        decode(whole[: data.draw(st.integers(0, len(whole) - 1))])


@pytest.mark.parametrize("count", [ord(each) for each in "[{ \n"] + [255])
def test_a_count_that_looks_like_json_is_still_a_count(count):
    assert len(decode(packet(*[ELBOW[1:]] * count))) == count


@given(st.sampled_from([ELBOW, b'[["Sh_FE", "motion", 0.5]]']), st.integers(0, 26), st.binary())
def test_damaged_bytes_are_applied_or_refused(body, sound, at, noise):
    puppet = Puppet(body)
    try:
        apply(puppet, sound[:at] + noise + sound[at + len(noise) :])
    except MyostageError:
        assert not moved(puppet, body)
    assert np.isfinite(puppet.q).all()


def test_one_port_takes_both_forms_and_outlives_bad_packets():
    with listening("msms://:0") as heard, StageClient(heard.url) as client:
        assert heard.url.startswith("msms://127.0.0.1:")
        client.send(ELBOW[:-1])
        assert "ends within" in heard.next()
        client.send(ELBOW)
        assert heard.packet().commands == [(42, "motion", [pytest.approx(np.pi / 2)])]
        client.set("ball", create="sphere", position=np.arange(3))
        assert heard.packet().commands == [
            ("ball", "create", "sphere"),
            ("ball", "position", [0, 1, 2]),
        ]
        with pytest.raises(MyostageError, match="cannot be sent"):
            client.pose({"Elbow_FE": np.nan})


def test_a_port_in_use_and_a_bad_url_say_so():
    with socket.socket(type=socket.SOCK_DGRAM) as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        with pytest.raises(MyostageError, match=f"port {port} .* in use"):
            open_source(f"msms://127.0.0.1:{port}")
    with pytest.raises(MyostageError, match="scheme://host:port"):
        open_source("msms://127.0.0.1:99999")


def test_the_client_imports_nothing_heavy():
    code = "import sys; from myostage import StageClient; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0
