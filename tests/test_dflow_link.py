"""D-Flow's TCP link: its frames, both ways of connecting, and what they do to the body."""

import socket

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from myostage import MyostageError
from myostage.analysis.anatomy import body_frames
from myostage.formats.hbm import ACTION_LINES, BONES
from myostage.model.model import parts_of
from myostage.stage.puppet import Puppet
from myostage.streams.dflow_wire import Frames, encode, packet_of

from helpers.sources import free_port, listening

SEPARATORS = ["", " ", ",", "\t", ";", ", ", "\n", "\r\n"]


def text(values, separator="", end=""):
    """As the paper writes them: four decimals, or three after a minus."""
    return (separator.join(f"{v:.3f}" if v < 0 else f"{v:.4f}" for v in values) + end).encode()


def frame(**given):
    values = np.zeros(369)
    for name, value in given.items():
        if name in ACTION_LINES:
            values[ACTION_LINES.index(name)] = value
        else:
            values[300:].reshape(-1, 3)[("root", *BONES).index(name)] = value
    return values


def read(*pieces):
    frames = Frames()
    return [values for piece in (*filter(None, pieces), b"") for values in frames.feed(piece)]


@given(
    st.integers(0, 999),
    st.sampled_from(SEPARATORS),
    st.sampled_from(["", "\n", "\r\n", " ", "\0"]),
    st.lists(st.integers(0, 8000) | st.integers(2200, 2230) | st.integers(2570, 2590), max_size=6),
)
def test_frames_are_found_however_they_are_separated_and_cut(seed, separator, end, cuts):
    sent = np.random.default_rng(seed).uniform(-3, 3, (3, 369))
    data, cuts = b"".join(text(each, separator, end) for each in sent), sorted(cuts)
    pieces = [data[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert np.array(read(*pieces)) == pytest.approx(sent, abs=5.1e-4)


@pytest.mark.parametrize("separator", SEPARATORS)
def test_a_frame_is_given_as_soon_as_its_last_byte_is_there(separator):
    frames, data = Frames(), text(frame(lhand=0.25), separator)
    assert not list(frames.feed(data[:-1]))
    assert next(frames.feed(data[-1:]))[-1] == 0.25


def test_separated_values_may_have_any_width():
    sent = np.random.default_rng(0).uniform(-30, 30, 369)
    data = " ".join(f"{value:.12f}" for value in sent).encode()
    assert read(data[:-8], data[-8:])[0] == pytest.approx(sent, abs=1e-11)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (text(frame())[:-6], "368 values"),
        (text(frame()[1:], " ", "\n") * 2, "A line has 368"),
        (text(frame()[1:], "", "\n") * 2, "ends after 2208"),
        (text(frame(R_Soleus=np.nan), " "), "Value 34 is 'nan'"),
        (text(frame(root=(12.5, -1, 0))), "not a number"),
        (text(frame(R_Soleus=250), " "), "R_Soleus is 250.*newtons"),
        (text(frame(rtibia=-45), " "), "angles=degrees"),
        (b"0" * 20_000, "do not make a frame"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_frame_says_what_is_wrong(data, reason):
    with pytest.raises(MyostageError, match=reason):
        packet_of(read(data)[0], 0)


@given(st.sampled_from(SEPARATORS), st.integers(0, 2600), st.binary(), st.integers(0, 9))
def test_damaged_bytes_give_whole_frames_or_an_error(separator, at, noise, lost):
    data = text(frame(), separator)
    try:
        found = read(data[:at] + noise + data[at + lost :])
    except MyostageError:
        return
    assert [(len(each), np.isfinite(each).all()) for each in found] == [(369, True)]


def test_our_frames_are_the_papers():
    values = frame(R_Gracilis=0.5, root=(0.1, 0.9, -2), head=(-0.25, 0, 3))
    assert encode(packet_of(values, 0)) == text(values)


@pytest.mark.parametrize("held_open", [False, True])
def test_the_source_waits_reads_and_recovers(held_open):
    port = free_port()
    with listening(f"dflow://127.0.0.1:{port}") as heard:
        assert "does not answer" in heard.reasons.get(timeout=60)
        with socket.create_server(("127.0.0.1", port)) as server:
            server.settimeout(60)
            link = server.accept()[0]
            for level in (0.25, 0.5, None, 0.75):
                link.sendall(text(frame(R_Gracilis=level)) if level else text(frame())[:100])
                if not (held_open and level):
                    link.close()
                    link = server.accept()[0]
                if level:
                    active = {n: a for n, a in heard.packet().activations.items() if a}
                    assert active == {"R_Gracilis": level}
                else:
                    assert "closed with 16 values" in heard.next()
            link.close()


def test_bones_pose_the_body_frame_after_frame(body):
    puppet, parts = Puppet(body), parts_of(body)
    puppet.apply(packet_of(frame(R_Soleus=1), 0))
    now, rest = body_frames(
        parts, np.array([puppet.q, parts.values(None)]), ["lunate_r", "calcn_l"]
    )[0]
    assert now == pytest.approx(rest, abs=0.005)
    # Sitting, a metre forward of the origin. D-Flow's X is right, and its Z is backward.
    puppet.apply(
        packet_of(frame(root=(0, 0.5, -1), rfemur=(90, 0, 0), rtibia=(-90, 0, 0)), 0, True)
    )
    hip, knee, ankle = body_frames(parts, puppet.q[None], ["femur_r", "tibia_r", "talus_r"])[0][0]
    assert hip[:2] == pytest.approx([1, 0.5], abs=0.01)
    assert (knee - hip)[:2] == pytest.approx([0.41, 0], abs=0.03)
    assert (ankle - knee)[:2] == pytest.approx([0, -0.4], abs=0.03)
