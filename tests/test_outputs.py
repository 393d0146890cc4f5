"""Results going out, read by a plain socket and by LSL's own inlet."""

import json
import socket
import threading
import time

import numpy as np
import pytest

from myostage import MyostageError
from myostage.signals.series import Columns, Sample
from myostage.streams.lsl_library import LSL, place_of
from myostage.streams.outputs import open_output

from helpers.labs import free_url, until

SIGNALS = {
    "angles": Sample(Columns(["hip", "knee"]), np.array([0.5, np.nan])),
    "activations": Sample(Columns(["soleus", "gas<&>"]), np.array([0.25, 1.0])),
}


@pytest.fixture
def receiver():
    with socket.socket(type=socket.SOCK_DGRAM) as made:
        made.bind(("127.0.0.1", 0))
        made.settimeout(20)
        yield made, f"udp://127.0.0.1:{made.getsockname()[1]}"


def test_udp_carries_json_or_chosen_floats(receiver):
    listener, url = receiver
    for query in ("", "?form=floats&signals=activations.soleus,angles.hip,activations.absent"):
        output = open_output(url + query)
        output.send(12.5, SIGNALS, {"bridged"})
        output.close()
    assert json.loads(listener.recv(65536)) == {
        "version": 1,
        "number": 1,
        "time": 12.5,
        "flags": ["bridged"],
        "angles": {"hip": 0.5, "knee": None},
        "activations": {"soleus": 0.25, "gas<&>": 1.0},
    }
    np.testing.assert_array_equal(np.frombuffer(listener.recv(100), "<f4"), [0.25, 0.5, np.nan])
    with pytest.raises(MyostageError, match="absent"):
        output.check(SIGNALS)


@pytest.mark.parametrize(
    "url", ["tcp://", "udp://?signals=angels", "udp://?form=floats", "udp://:x", "lsl://?what=1"]
)
def test_a_wrong_url_is_refused_at_once(url):
    with pytest.raises(MyostageError):
        open_output(url)


def test_an_output_that_fails_or_stalls_drops_frames_and_holds_nobody_up(receiver, monkeypatch):
    output, released = open_output(receiver[1]), threading.Event()
    huge = Sample(Columns([f"angle {k}" for k in range(9000)]), np.zeros(9000))
    output.send(0.0, {"angles": huge})
    assert receiver[1] in until(lambda: output.problem)
    monkeypatch.setattr(output, "_put", lambda *_: released.wait())
    for _ in range(1000):
        output.send(0.0, SIGNALS)
    assert output.dropped > 700
    released.set()
    output.close()
    assert output.problem is None


def test_lsl_streams_have_labels_units_and_our_times():
    url, pylsl = free_url("lsl"), LSL.start()
    output = open_output(url)
    output.send(time.perf_counter(), SIGNALS)
    inlets = []
    for kind in ("activations", "flags"):
        (found,) = pylsl.resolve_byprop("name", f"{place_of(url).name} {kind}", timeout=20)
        inlets.append(pylsl.StreamInlet(found))
        inlets[-1].open_stream(20)
    assert inlets[0].info(20).get_channel_labels() == ["soleus", "gas<&>"]
    assert inlets[0].info(20).get_channel_units() == ["normalized"] * 2
    now = pylsl.local_clock()
    output.send(time.perf_counter() - 100, SIGNALS, ["b", "a"])
    values, stamp = inlets[0].pull_sample(20)
    assert (values, stamp) == ([0.25, 1.0], pytest.approx(now - 100, abs=1))
    assert inlets[1].pull_sample(20)[0] == ["a b"]
    output.close()
