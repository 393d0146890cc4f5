"""From a packet's leaving its sender to its frame's reaching a viewer, beside a bare relay."""

import asyncio
import itertools
import socket
import time
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
import numpy as np

from myostage.analysis.live import Analyzer
from myostage.bench.live_sinusoids import sinusoid_figures
from myostage.bench.serving import Served, next_frame, serving, viewer_of
from myostage.model.loading import load_model
from myostage.model.model import Model
from myostage.signals.trial import Frame
from myostage.stage.live.demo import walking
from myostage.streams.msms_capture import packet_of
from myostage.streams.msms_wire import decode

RATE = 120.0
_WARMING, _BLOCK, _ROUNDS = 120, 200, 4  # frames, frames, and turns that each job takes


def live_figures() -> dict[str, Any]:
    model = load_model()
    command = ("myostage", "live", "msms://127.0.0.1:0", "--no-browser", "--port", "0")
    with serving(*command) as stage, serving("myostage.bench.live_relay") as relay:
        figures = asyncio.run(_latency(model, stage, relay))
    with serving(*command) as stage:
        return figures | sinusoid_figures(model, stage)


async def _latency(model: Model, stage: Served, relay: Served) -> dict[str, Any]:
    packets = list(itertools.islice(walking(model, RATE), _WARMING + _BLOCK * _ROUNDS))
    frames = [Frame(k / RATE, packet_of(decode(data), 0).markers) for k, data in enumerate(packets)]
    paced, busy = Analyzer(model, RATE), Analyzer(model, RATE)
    async with viewer_of(stage) as ours, viewer_of(relay) as bare:
        with socket.socket(type=socket.SOCK_DGRAM) as sender:

            async def through_stage(k: int) -> float:
                sender.sendto(packets[k], ("127.0.0.1", stage.udp_port))
                # The first frames are held back while the stream is set up from them.
                while k >= _WARMING / 2:
                    arrived, data = await next_frame(ours)
                    if abs(msgspec.msgpack.decode(data)["time"] - k / RATE) < 1e-6:
                        return arrived
                return 0.0

            async def through_relay(k: int) -> float:
                sender.sendto(packets[k], ("127.0.0.1", relay.udp_port))
                await asyncio.wait_for(bare.recv(), 60)
                return time.perf_counter()

            async def step(k: int) -> float:
                paced.step(frames[k])
                return time.perf_counter()

            async def busy_step(k: int) -> float:
                busy.step(frames[k])
                return time.perf_counter()

            jobs = [(through_stage, RATE), (through_relay, RATE), (step, RATE), (busy_step, np.inf)]
            edges = [0, *range(_WARMING, len(packets) + 1, _BLOCK)]
            rounds = [
                [await _timed(job, range(*ends), rate) for job, rate in jobs]
                for ends in itertools.pairwise(edges)
            ]
    times = 1e6 * np.hstack(rounds[1:])
    median, relayed, stepped, busily = np.median(times, axis=1).tolist()
    return {
        "rate_hz": RATE,
        "frames": times.shape[1],
        "median_us": median,
        "p99_us": float(np.percentile(times[0], 99)),
        "frame_period_us": 1e6 / RATE,
        "relay_us": relayed,
        "step_us": stepped,
        "busy_step_us": busily,
        "over_relay_and_step": median / (relayed + stepped),
    }


async def _timed(job: Callable[[int], Awaitable[float]], frames: range, rate: float) -> list[float]:
    """A job gives the time at which it was done. One that runs late starts the next late."""
    seconds, due = [], time.perf_counter()
    for k in frames:
        await asyncio.sleep(due - time.perf_counter())
        start = time.perf_counter()
        seconds.append(await job(k) - start)
        due = max(due + 1 / rate, start)
    return seconds
