"""The MSMS paper's test: a thousand frames of sinusoids over UDP, on 6 and on 69 joints."""

import asyncio
import os
import platform
import re
import socket
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from myostage.bench.serving import Served, next_frame, viewer_of
from myostage.model.model import Model, parts_of
from myostage.streams.msms_wire import encode_json
from myostage.streams.packets import Command

FRAMES, DOF = 1000, (6, 69)
_FLOOD = 250.0  # packets a second, which is more than a screen shows
_RENDERER = """() => {
  const gl = document.querySelector("#scene").getContext("webgl2");
  return gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL);
}"""


def sinusoid_figures(model: Model, stage: Served) -> dict[str, Any]:
    """Both move the whole built-in body, and solve its muscles for every frame."""
    streams = [_sinusoids(model, count) for count in DOF]
    runs: list[dict[str, float]] = [
        {"dof": count, "served_ms": asyncio.run(_served(stage, packets))}
        for count, packets in zip(DOF, streams, strict=True)
    ]
    hardware = f"{_processor()}, {os.cpu_count()} cores"
    if find_spec("playwright") is not None:
        from playwright.sync_api import Error

        with suppress(Error):
            hardware += f"; drawn by {_draw(stage, streams, runs)}"
    return {"sinusoids": runs, "hardware": hardware}


def _sinusoids(model: Model, count: int) -> list[bytes]:
    parts = parts_of(model)
    free = np.flatnonzero(parts.tree.coordinates["free"] & ~parts.tree.coordinates["root"])[:count]
    lower, upper = (parts.tree.coordinates[end][free].clip(-1, 1) for end in ("lower", "upper"))
    waves = np.sin(np.arange(FRAMES)[:, None] * 2 * np.pi / 500 + np.arange(count))
    names = [parts.names[c] for c in free]
    return [
        encode_json([Command(name, "motion", x) for name, x in zip(names, row, strict=True)])
        for row in ((upper + lower) / 2 + (upper - lower) / 4 * waves).tolist()
    ]


async def _served(stage: Served, packets: list[bytes]) -> float:
    """Each is sent as the last one's frame comes, so the stage is never idle and skips none."""
    async with viewer_of(stage) as viewer:
        await next_frame(viewer)
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            start = time.perf_counter()
            for data in packets:
                sender.sendto(data, ("127.0.0.1", stage.udp_port))
                await next_frame(viewer)
            seconds = time.perf_counter() - start
    await asyncio.sleep(0.5)
    return 1e3 * seconds / len(packets)


def _draw(stage: Served, streams: list[list[bytes]], runs: list[dict[str, float]]) -> str:
    """As in the paper: the whole time, over the frames that were drawn. Gives the renderer."""
    from myostage.bench.browser import chromium

    with chromium() as browser, socket.socket(type=socket.SOCK_DGRAM) as sender:
        page = browser.new_page(viewport={"width": 1000, "height": 600})
        page.goto(f"{stage.url}view")
        page.wait_for_selector("#scene[data-drawn]", timeout=120_000)
        for packets, run in zip(streams, runs, strict=True):
            page.wait_for_timeout(2000)
            before, start = (
                int(page.get_attribute("#scene", "data-drawn") or 0),
                time.perf_counter(),
            )
            for k, data in enumerate(packets):
                time.sleep(max(start + k / _FLOOD - time.perf_counter(), 0))
                sender.sendto(data, ("127.0.0.1", stage.udp_port))
            drawn = int(page.get_attribute("#scene", "data-drawn") or 0) - before
            run["drawn_ms"] = 1e3 * (time.perf_counter() - start) / max(drawn, 1)
        return str(page.evaluate(_RENDERER))


def _processor() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor() or platform.machine()
