"""Packets built by hand as the makers describe them, and damaged ones."""

import struct
from contextlib import suppress

import natnet
import numpy as np
import pytest
import qtm_rt
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from myostage import MyostageError
from myostage.formats import xdf_channels
from myostage.streams import natnet_frames, natnet_server, qtm_frames, qtm_server
from myostage.streams.lab_links import BAD_PACKET
from myostage.streams.lab_plates import LivePlate
from myostage.streams.lsl_frames import Forces, Markers, Pace
from myostage.streams.lsl_library import LSL, new_outlet, place_of, settings

from helpers.labs import free_url, listening, until

# Z is up. The plate's x is the lab's Y, its y is the lab's X, and its middle is at (2, 1, 0).
CORNERS = np.array([[2.3, 1.2, 0], [2.3, 0.8, 0], [1.7, 0.8, 0], [1.7, 1.2, 0]])
FORCE, POINT, TORQUE = [-20, -10, 700], [2.1, 1.05, 0], [0, 0, 3]
# The same, on the plate and in its axes, with the moments about a sensor 4 cm down.
LOCAL = [10, 20, 700, 0.1 * 700 + 0.04 * 20, -0.04 * 10 - 0.05 * 700, 3 + 0.05 * 20 - 0.1 * 10]
NAMES, POSITIONS = ["LASI", "RASI"], [[2, 1, 1], [2.2, 1, 1]]

QTM_SETTINGS = (
    "<QTM_Parameters_Ver_1.19><General><Frequency>100</Frequency></General><The_3D>"
    + "".join(f"<Label><Name>Anna:{name}</Name></Label>" for name in NAMES)
    + "</The_3D><Force><Unit_Length>mm</Unit_Length><Plate><Force_Plate_Index>3"
    + "</Force_Plate_Index><Frequency>200</Frequency><Location>"
    + "".join(
        f"<Corner{k}><X>{x}</X><Y>{y}</Y><Z>{z}</Z></Corner{k}>"
        for k, (x, y, z) in enumerate(1000 * CORNERS, 1)
    )
    + "</Location></Plate></Force></QTM_Parameters_Ver_1.19>"
).encode()


def qtm_body(number=1, sample=(*LOCAL, 50, 100, -40)):
    markers = struct.pack("<IIIhh6f", 40, 1, 2, 0, 0, *(1000 * np.array(POSITIONS)).flat)
    forces = struct.pack("<IIiiii18f", 96, 4, 1, 3, 2, 0, *sample, *[0] * 9)
    return struct.pack("<qII", 10_000 * number, number, 2) + markers + forces


def qtm_packet(body, complaints, **options):
    qtm_frames.check_components(body)
    decoder = qtm_frames.Decoder(QTM_SETTINGS, QTM_SETTINGS, options)
    return decoder.packet(qtm_rt.QRTPacket(body), 0.0, complaints.append)


def motive_descriptions(inch=0.0254):
    sets = b"".join(
        struct.pack("<I", 0) + name + struct.pack("<I", 2) + b"Anna_LASI\0Anna_RASI\0"
        for name in (b"Anna\0", b"all\0")
    )
    sizes = np.array([0.4, 0.6, 0, 0, 0.04]) / inch
    plate = struct.pack("<II", 3, 7) + b"serial\0"
    plate += struct.pack("<161f3I", *sizes, *[0] * 144, *CORNERS.flat, 2, 0, 6)
    return struct.pack("<I", 3) + sets + plate + b"Fx\0Fy\0Fz\0Mx\0My\0Mz\0"


def motive_frame(number=1, sign=1):
    body = struct.pack("<II5sI6f", number, 1, b"Anna", 2, *np.ravel(POSITIONS))
    # The second marker is listed as occluded.
    body += struct.pack("<4II3ffHf", 0, 0, 0, 1, 2, *POSITIONS[1], 0.014, 1, 0)
    body += struct.pack("<III", 1, 7, 6)
    body += b"".join(struct.pack("<Iff", 2, sign * value, 0) for value in LOCAL)
    return body + struct.pack("<IIIdQQQHI", 0, 0, 0, number / 100, 0, 0, 0, 0, 0)


def motive_packet(descriptions, frame):
    version = natnet.Version(3, 1)
    described = natnet.DataDescriptions.read_from_buffer(
        natnet_frames.Buffer(descriptions), version
    )
    read = natnet.DataFrame.read_from_buffer(natnet_frames.Buffer(frame), version)
    return natnet_frames.Decoder(described, {}).packet(read, 0.0, 100.0, lambda _: None)


def check_load(load):
    np.testing.assert_allclose(
        [load.force, load.point, load.torque], [FORCE, POINT, TORQUE], atol=1e-4
    )


def test_qtm_forces_are_put_in_the_lab_and_on_the_subject():
    complaints = []
    packet = qtm_packet(qtm_body(), complaints)
    assert (packet.time, packet.number, packet.rate) == (0.01, 1, 100)
    np.testing.assert_allclose([packet.markers[name] for name in NAMES], POSITIONS)
    check_load(*packet.loads)
    in_lab = qtm_body(sample=(20, 10, -700, 0, 0, -LOCAL[5], 2100, 1050, 0))
    check_load(*qtm_packet(in_lab, complaints, forces="lab").loads)
    assert not complaints
    assert np.isnan(qtm_packet(in_lab, complaints).loads[0].force).all()
    assert "forces=lab" in complaints[0]


@pytest.mark.parametrize(("inch", "sign"), [(0.0254, 1), (1, -1)])
def test_motives_plates_have_four_corners_any_unit_and_either_sign(inch, sign):
    packet = motive_packet(motive_descriptions(inch), motive_frame(sign=sign))
    np.testing.assert_array_equal([packet.markers[n] for n in NAMES], [POSITIONS[0], [np.nan] * 3])
    check_load(*packet.loads)


@given(st.integers(0, 10_000))
def test_a_plate_in_any_position_gives_back_the_load_on_it(seed):
    random = np.random.default_rng(seed)
    turn, shift = Rotation.random(rng=random).as_matrix(), random.normal(size=3)
    plate = LivePlate("plate", CORNERS @ turn.T + shift)
    markers = {"LASI": turn @ POSITIONS[0] + shift}
    moment = np.array(LOCAL[3:]) + np.cross([0, 0, 0.04], LOCAL[:3])
    load = plate.load(np.array(LOCAL[:3], float), moment, markers)
    expected = [turn @ FORCE, turn @ POINT + shift, turn @ TORQUE]
    np.testing.assert_allclose([load.force, load.point, load.torque], expected, atol=1e-9)
    np.testing.assert_allclose(plate.reading(load), [LOCAL[:3], moment], atol=1e-9)


@st.composite
def damaged(draw, whole):
    content = bytearray(whole)
    words = st.sampled_from([b"\xff" * 4, bytes(4), b"\0\0\x80\x7f", b"\xff\xff\x7f\x7f"])
    for _ in range(draw(st.integers(1, 4))):
        at, new = draw(st.integers(0, len(whole) - 4)), draw(words | st.binary(max_size=4))
        content[at : at + len(new)] = new
    return bytes(content[: draw(st.just(len(whole)) | st.integers(0, len(whole)))])


def check_sound(packet):
    assert len(packet.markers) <= 2
    assert not np.isinf([*packet.markers.values()]).any()
    assert not np.isinf(xdf_channels.load_values(packet.loads)).any()


@given(damaged(qtm_body()), damaged(QTM_SETTINGS))
def test_damaged_qtm_packets_are_refused_or_sound(body, xml):
    with suppress(*BAD_PACKET):
        check_sound(qtm_packet(body, []))
    with suppress(*BAD_PACKET):
        assert qtm_frames.Decoder(xml, xml, {}).components[0] == "3d"


@given(damaged(motive_descriptions()), damaged(motive_frame()))
def test_damaged_natnet_packets_are_refused_or_sound(descriptions, frame):
    for pair in ((descriptions, motive_frame()), (motive_descriptions(), frame)):
        with suppress(natnet.NatNetError, natnet.NatNetProtocolError, *BAD_PACKET):
            check_sound(motive_packet(*pair))


def test_the_qtm_source_counts_each_bad_packet_and_goes_on():
    url, wrap = free_url("qtm"), qtm_server.packet
    endless = struct.pack("<qIIII", 0, 1, 2**32 - 1, 0, 1)
    bad = [wrap(3, qtm_body()[:50]), wrap(99, b"?"), wrap(6, b"\xfe"), wrap(3, endless)]
    server = qtm_server.Server(url, QTM_SETTINGS)
    try:
        with listening(url) as heard:
            until(lambda: server.streaming)
            for k, each in enumerate(bad, 1):
                content = each + wrap(3, qtm_body(k))
                server.send(content[:13])
                server.send(content[13:])
            until(lambda: len(heard.packets) == len(bad))
            assert len(heard.refused) == len(bad)
            for interruption in (bytes(8), wrap(6, b"\x0b")):  # a size of zero, and new settings
                first, count = set(server.streaming), len(heard.packets)
                server.send(interruption)
                until(lambda: server.streaming - first)  # noqa: B023
                server.send(wrap(3, qtm_body(9)))
                until(lambda: len(heard.packets) > count)  # noqa: B023
    finally:
        server.close()


def test_the_natnet_source_counts_each_bad_packet_and_goes_on():
    url, wrap, good = free_url("natnet"), natnet_server.message, motive_frame()
    endless = struct.pack("<III", 1, 0, 2**32 - 1)
    bad = [b"\7", wrap(7, good)[:60], wrap(7, good[:60]), wrap(5, endless), wrap(1, b"short")]
    server = natnet_server.Server(url, wrap(5, motive_descriptions()), 100.0)
    try:
        with listening(url) as heard:
            until(lambda: server.described)
            for k, each in enumerate(bad, 1):
                server.send(each)
                server.send(wrap(7, motive_frame(k)))
            until(lambda: len(heard.packets) == len(bad))
    finally:
        server.close()
    assert len(heard.refused) == len(bad)
    check_load(*heard.packets[-1].loads)


LABELS = [f"{name}_{axis}" for name in ("A", "B", "FP_Force", "FP_Point") for axis in "XYZ"]
CHANNEL = st.fixed_dictionaries(
    {},
    optional={
        "label": st.sampled_from(LABELS) | st.text(max_size=5),
        "type": st.sampled_from(["PositionX", "ForceZ", "OrientationA", ""]),
        "unit": st.sampled_from(["mm", "N", "Nmm", "furlong", ""]),
        "object": st.text(max_size=2),
    },
)


@given(st.lists(CHANNEL, max_size=4), st.lists(st.floats(width=32), min_size=16, max_size=16))
def test_any_lsl_description_and_sample_are_refused_or_sound(others, values):
    channels, row = [*xdf_channels.plain_channels(LABELS), *others], np.array(values, "f4")
    with suppress(MyostageError):
        positions = Markers(channels[:6] + others, {}, "here").positions(row)
        assert not np.isinf([*positions.values()]).any()
    with suppress(MyostageError):
        forces = Forces(channels[6:], "here")
        forces.add(1.0, row)
        assert not np.isinf(xdf_channels.load_values(forces.at(1.0, {}, 1.0))).any()


@pytest.mark.parametrize(
    "stems",
    [
        ["ground_force_v", "ground_force_p", "ground_torque_"],
        ["FP1.For", "FP1.Cop", "FP1.Torque"],
        ["F", "CoP", "T"],
        ["ground_force_r_v", "ground_force_r_p", "ground_torque_r_"],
    ],
)
def test_forces_are_known_by_their_usual_labels(stems):
    channels = xdf_channels.plain_channels(stem + axis for stem in stems for axis in "xyz")
    values = xdf_channels.LoadColumns(channels, "here").values(np.arange(9.0)[None], 1.0)
    assert values.ravel().tolist() == list(range(9))


@given(st.integers(0, 1000), st.integers(2, 6))
def test_stamps_that_come_in_bunches_are_evened_and_good_ones_show_drops(seed, bunch):
    pace, ticks = Pace(100), np.arange(600)
    late = np.random.default_rng(seed).uniform(0, 1e-4, len(ticks))
    numbers, times = np.array([pace.next(t) for t in ticks // bunch * bunch / 100 + late]).T
    assert set(np.diff(numbers[20:])) == {1}
    np.testing.assert_allclose(np.diff(times[20:]), 0.01, rtol=0.11)
    pace, kept = Pace(100), np.delete(ticks, [50, 51, 300])
    assert [pace.next(t / 100) for t in kept] == [(t + 1, t / 100) for t in kept]


def test_another_programs_lsl_streams_are_joined_at_the_markers_instants():
    name = place_of(url := free_url("lsl")).name
    labels = [f"{marker}.{axis}" for marker in NAMES for axis in "xyz"]
    markers = new_outlet(name, "Mocap", xdf_channels.plain_channels(labels, "millimeters"), 0)
    channels = xdf_channels.plain_channels(["Fx", "Fy", "Fz", "CoPx", "CoPy", "CoPz"])
    plates = [new_outlet(f"{name} {k}", "Force", channels, 1000) for k in (1, 2)]
    with listening(url) as heard:
        until(markers.have_consumers)
        start = LSL.start().local_clock()
        for k in range(100):
            for plate in plates:
                plate.push_sample([0, 0, -700 - k, 2100, 1050, 0], start + k / 1000)
        for at in (0.0105, 0.0505, 0.5):
            markers.push_sample(1000 * np.ravel(POSITIONS), start + at)
        until(lambda: len(heard.frames) == 3)
    first, second, late = heard.frames
    np.testing.assert_allclose(first.markers["RASI"], POSITIONS[1])
    np.testing.assert_allclose(first.loads[1].point, POINT)
    found = [load.force[2] for load in (*first.loads, *second.loads)]
    np.testing.assert_allclose(found, [710.5, 710.5, 750.5, 750.5], atol=0.3)
    assert np.isnan(late.loads[0].force).all()


def test_lsl_says_what_to_do_about_two_streams_or_no_labels():
    name = place_of(url := free_url("lsl")).name
    outlets = [new_outlet(f"{name} {k}", "MoCap", [{}] * 3, 100) for k in (1, 2)]
    with listening(url) as both, listening(f"lsl://?markers={name}+2&forces=none") as one:
        until(lambda: any("?markers=NAME" in reason for reason in both.reasons))
        until(lambda: any("LASI_X" in reason for reason in one.reasons))
    assert not any(outlet.have_consumers() for outlet in outlets)


def test_lsl_looks_beyond_loopback_only_at_an_address_that_the_url_gives():
    assert place_of("lsl://Qualisys")[:2] == ("127.0.0.1", "Qualisys")
    assert place_of("lsl://192.0.2.7?name=Vicon")[:2] == ("192.0.2.7", "Vicon")
    for line in ("ResolveScope = machine", "KnownPeers = {127.0.0.1}", "IPv6 = disable"):
        assert line in settings([]).splitlines()
    assert "KnownPeers = {127.0.0.1, 192.0.2.7}" in settings(["192.0.2.7"])
