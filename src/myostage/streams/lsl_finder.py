"""Finds the LSL streams that a URL asks for, and opens them."""

import math
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from myostage.formats.xdf_channels import channels_of, emg_columns, role_of
from myostage.formats.xdf_chunks import from_xml
from myostage.signals.series import Columns
from myostage.streams.lab_links import BAD_PACKET, SILENCE
from myostage.streams.lsl_frames import Forces, Markers, Pace
from myostage.streams.lsl_library import Place
from myostage.streams.packets import Sink
from myostage.support.arrays import Floats
from myostage.support.errors import listed

_SETTLING = 0.6  # s from the first stream found, in which its companions are found too
_LOOK_EVERY = 0.1  # s
_TIMEOUT = 2.0  # s


class Inlet:
    def __init__(self, pylsl: Any, found: Any, role: str) -> None:
        self.role = role
        self.name, self.uid, self.rate = found.name(), found.uid(), found.nominal_srate()
        self._inlet = pylsl.StreamInlet(found, max_buflen=10, recover=False)
        info = from_xml(self._inlet.info(_TIMEOUT).as_xml().encode())
        self.channels = channels_of(info, found.channel_count())
        self.pace, self.heard = Pace(self.rate), time.perf_counter()
        self._offset: float = self._inlet.time_correction(_TIMEOUT)
        self.decoder: Any = None

    def open(self) -> None:
        self._inlet.open_stream(_TIMEOUT)

    def pull(self, wait: float) -> list[tuple[int, float, Floats]]:
        rows, stamps = self._inlet.pull_chunk(wait, 512, min_samples=1, as_numpy=True)
        if not len(stamps):
            return []
        self.heard = time.perf_counter()
        with suppress(RuntimeError):
            self._offset = self._inlet.time_correction(0.0)
        return [
            (*self.pace.next(stamp), row) if math.isfinite(stamp) else (0, math.nan, row)
            for stamp, row in zip((stamps + self._offset).tolist(), rows, strict=True)
        ]


class Finder:
    """Opening a stream takes time, so this has a thread of its own. Another reads `inlets`."""

    def __init__(self, pylsl: Any, place: Place, sink: Sink) -> None:
        self._pylsl, self._place, self._sink = pylsl, place, sink
        self.inlets: dict[str, Inlet] = {}  # by role, and for forces by name too
        self.without_markers = place.options.get("markers") == "none"
        self._gone: deque[str] = deque(maxlen=64)

    def lose(self, inlet: Inlet) -> None:
        self._gone.append(inlet.uid)
        self._forget(inlet)

    def _forget(self, inlet: Inlet) -> None:
        for key, each in self.inlets.copy().items():
            if each is inlet:
                self.inlets.pop(key, None)
        self._sink.waiting(f"The stream {inlet.name} has ended.")

    def look(self, stop: threading.Event) -> None:
        resolver, since = self._pylsl.ContinuousResolver(forget_after=SILENCE), math.inf
        while not stop.wait(_LOOK_EVERY):
            now = time.perf_counter()
            found = [each for each in resolver.results() if each.uid() not in self._gone]
            for inlet in self.inlets.copy().values():
                if now - inlet.heard > SILENCE and all(x.uid() != inlet.uid for x in found):
                    self._forget(inlet)  # a pulled cable closes no connection
            wanted = self._wanted(found)
            since = min(since, now) if wanted else math.inf
            self._explain(found, wanted)
            for key, fits in wanted.items() if now - since > _SETTLING else ():
                if not self._open(key, fits):
                    since = math.inf
                    if key.startswith("forces") and "markers" not in self.inlets:
                        break  # or forces would be estimated, with no word of the plates

    def _wanted(self, found: list[Any]) -> dict[str, list[Any]]:
        """Markers come last, so that their first frame has its forces."""
        wanted: dict[str, list[Any]] = {}
        for role in ("forces", "emg", "markers"):
            for each in self._matching(role, found):
                key = f"forces {each.name()} {each.source_id()}" if role == "forces" else role
                if key not in self.inlets:
                    wanted.setdefault(key, []).append(each)
        return wanted

    def _explain(self, found: list[Any], wanted: dict[str, list[Any]]) -> None:
        roles = {inlet.role for inlet in self.inlets.copy().values()}
        if not wanted and not roles:
            others = listed(f"{each.name()} ({each.type()})" for each in found) or "none"
            self._sink.waiting(f"No LSL stream fits. Those found are: {others}.")
        elif (
            not wanted and roles & {"forces", "markers"} == {"forces"} and not self.without_markers
        ):
            self._sink.waiting(
                "LSL has forces but no markers. If those come from elsewhere, add ?markers=none."
            )

    def _matching(self, role: str, found: list[Any]) -> list[Any]:
        asked, name = self._place.options.get(role), self._place.name
        numeric = [each for each in found if each.channel_format() != self._pylsl.cf_string]
        if asked is not None:
            wanted = asked.casefold().split(",")
            named = [each for each in numeric if each.name().casefold() in wanted]
            return named or [each for each in numeric if each.type().casefold() in wanted]
        return [
            each
            for each in numeric
            if role_of(each.type()) == role
            and (name is None or f"{each.name()} ".casefold().startswith(f"{name} ".casefold()))
        ]

    def _open(self, key: str, fits: list[Any]) -> bool:
        role = key.split()[0]
        if len({(each.name(), each.source_id()) for each in fits}) > 1:
            names = listed(sorted(each.name() for each in fits))
            self._sink.waiting(f"LSL has the streams {names}. Choose one with ?{role}=NAME.")
            return False
        found = max(fits, key=lambda each: each.created_at())
        where = f"The stream {found.name()}"
        try:
            inlet = Inlet(self._pylsl, found, role)
            if role == "markers":
                inlet.decoder = Markers(inlet.channels, self._place.options, where)
            elif role == "forces":
                inlet.decoder = Forces(inlet.channels, where)
            else:
                labels, volts = emg_columns(inlet.channels)
                inlet.decoder = Columns(labels), volts
            inlet.open()
        except BAD_PACKET as error:
            self._sink.waiting(f"{error} To do without it, add ?{role}=none.")
            return False
        except RuntimeError:
            self._sink.waiting(f"{where} does not answer.")
            return False
        self.inlets[key] = inlet
        return True
