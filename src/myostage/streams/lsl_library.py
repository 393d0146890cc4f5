"""Loads liblsl so that it looks no further than it was told to, and makes outlets."""

import os
import re
import threading
from collections.abc import Collection, Sequence
from ipaddress import IPv4Address
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import unquote

from myostage.formats.xdf_channels import Channel
from myostage.streams.endpoints import endpoint
from myostage.streams.lab_links import library
from myostage.support.errors import MyostageError

LOOPBACK, NETWORK = "127.0.0.1", "0.0.0.0"


class Place(NamedTuple):
    host: str
    name: str | None
    options: dict[str, str]


def place_of(url: str, options: Collection[str] = ()) -> Place:
    """After lsl:// comes a computer's address, or else a stream's name."""
    where, _, query = url.partition("://")[2].partition("?")
    given = endpoint(f"lsl://?{query}", 0, [*options, "name"]).options
    where = unquote(where).rstrip("/")
    if re.fullmatch(r"(localhost|[\d.]+):\d+", where):
        raise MyostageError(f"{url}: LSL chooses its own ports. Leave the port out.")
    try:
        host = str(IPv4Address(LOOPBACK if where in ("", "localhost") else where))
    except ValueError:
        return Place(LOOPBACK, where, given)
    return Place(host, given.get("name"), given)


def settings(hosts: Collection[str]) -> str:
    """An lsl_api.cfg that reaches loopback and `hosts`, or with `NETWORK` the whole site."""
    peers = ", ".join(sorted({LOOPBACK, *hosts} - {NETWORK}))
    lines = ["[ports]", "IPv6 = disable", "[lab]", f"KnownPeers = {{{peers}}}"]
    if NETWORK not in hosts:
        lines += ["[multicast]", "ResolveScope = machine", f"ListenAddress = {LOOPBACK}"]
        lines += [f"MachineAddresses = {{{LOOPBACK}}}", f"Interfaces = {{{LOOPBACK}}}"]
    # Only one outlet hears a query to loopback's shared port. The rest are asked after this wait.
    lines += ["[tuning]", "MulticastMinRTT = 0.05", "UnicastMinRTT = 0.2", "[log]", "level = -3"]
    return "\n".join([*lines, ""])


class _Library:
    """liblsl reads its settings once, at its first use, so hosts are gathered until then."""

    def __init__(self) -> None:
        self._hosts: set[str] = set()
        self._started, self._lock = False, threading.Lock()

    def allow(self, host: str, *, outlet: bool = False) -> None:
        library("pylsl", "lsl")
        if IPv4Address(host).is_loopback or os.environ.get("LSLAPICFG"):
            return
        # Another computer finds an outlet by multicast, or not at all.
        hosts = {host, NETWORK} if outlet else {host}
        with self._lock:
            if self._started and not hosts <= self._hosts:
                raise MyostageError(
                    f"LSL is running already, without {host}. Start again, and give every lsl:// "
                    "URL at once."
                )
            self._hosts |= hosts

    def start(self) -> ModuleType:
        pylsl = library("pylsl", "lsl")
        with self._lock:
            if not self._started and not os.environ.get("LSLAPICFG"):
                try:
                    pylsl.set_config_content(settings(self._hosts))
                except NotImplementedError:
                    raise MyostageError(
                        "This liblsl is too old to be kept to this computer. Update pylsl, or "
                        "name your own lsl_api.cfg in LSLAPICFG."
                    ) from None
            self._started = True
        return pylsl


LSL = _Library()


def new_outlet(
    name: str, kind: str, channels: Sequence[Channel], rate: float, values: str = "float32"
) -> Any:
    pylsl = LSL.start()
    info = pylsl.StreamInfo(name, kind, len(channels), rate, values, f"myostage {name}")
    described = info.desc().append_child("channels")
    for channel in channels:
        element = described.append_child("channel")
        for key, value in channel.items():
            element.append_child_value(key, value)
    return pylsl.StreamOutlet(info, max_buffered=30)
