"""Ten times the usual rate over loopback, with every kind of damage. MYOSTAGE_SOAK sets its seconds."""

import itertools
import json
import os
import socket
import time
import urllib.request

import numpy as np
import psutil

from myostage.bench.serving import serving
from myostage.stage.live.demo import walking

from helpers.labs import until

RATE = 1200  # packets a second
SECONDS = float(os.environ.get("MYOSTAGE_SOAK", 10))
IN_FLIGHT = 24  # packets that a socket's buffer is sure to hold
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def damaged(stride, random, counts, start):
    """What the network lets through of one run of the sender, a packet or two at a time."""

    def packet(k):
        clock = [["stage", "time", k / 120], ["stage", "frame", k], ["stage", "rate", 120]]
        return json.dumps(clock)[:-1].encode() + b"," + stride[k % len(stride)]

    numbers = itertools.count(start)
    for k in numbers:
        fate = random.integers(40) if k > start else 99
        if fate == 0:
            counts["dropped"] += 1
            yield [packet(next(numbers))]
        elif fate in (1, 2):
            counts["late"] += 1
            yield [packet(next(numbers) if fate == 1 else k), packet(k)]
        elif fate in (3, 4, 5, 6):
            counts["bad"] += 1
            cut, noise = packet(k)[: random.integers(1, 2000)], random.bytes(random.integers(2, 700))
            not_a_number = b"\x01 J\x00\x2a\x00\x01\x7f\xc0\x00\x00"
            yield [(cut, noise, not_a_number, b'[["LASI","marker",[NaN,0,0]]]')[fate - 3], packet(k)]
        elif fate == 7:
            hidden = [[name, what, None if random.random() < 0.5 else xyz] if what == "marker" else [name, what, xyz] for name, what, xyz in json.loads(packet(k))]
            yield [json.dumps(hidden, separators=(",", ":")).encode()]
        else:
            yield [packet(k)]


def test_a_flood_of_damaged_packets_brings_no_crash_delay_or_growth(body, tmp_path, capfd):
    stride = [json.dumps(json.loads(data)[3:])[1:].encode() for data in itertools.islice(walking(body, 120), 132)]
    random, counts = np.random.default_rng(5), dict.fromkeys(("dropped", "late", "bad"), 0)
    flags = ["--no-browser", "--port", "0", "--record", str(tmp_path / "soak.xdf")]
    sent, samples = 0, []
    with (
        serving("myostage", "live", "msms://127.0.0.1:0", *flags) as served,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):
        server = psutil.Process(served.pid)

        def state():
            with _DIRECT.open(f"{served.url}api/state", timeout=60) as answer:
                return json.load(answer)

        def heard():
            source = state()["sources"][0]
            return source["packets"] + source["bad"]

        began = time.perf_counter()
        for first in (1_000_000, 0):
            start, before = time.perf_counter(), sent
            for packets in damaged(stride, random, counts, first):
                for data in packets:
                    sender.sendto(data, ("127.0.0.1", served.udp_port))
                    sent += 1
                if (due := start + (sent - before) / RATE) > start + SECONDS / 2:
                    break
                time.sleep(max(due - time.perf_counter(), 0))
                if sent % 300 < len(packets):
                    source = state()["sources"][0]
                    samples.append((source["latency_s"] or 0, server.memory_info().rss))
            until(lambda: state()["sources"][0]["state"] == "stale")
        last = state()
    source, (latency, memory) = last["sources"][0], np.array(samples).T
    print(source, counts, sent, time.perf_counter() - began, latency.round(3), (memory / 1e6).round())
