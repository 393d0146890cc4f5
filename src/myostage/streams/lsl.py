"""Markers, forces and EMG from Lab Streaming Layer, on this computer's LSL clock."""

import math
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np

from myostage.formats.xdf_channels import TYPES, channels_of, emg_columns, metres_in, role_of
from myostage.formats.xdf_chunks import from_xml
from myostage.signals.series import Columns, Series
from myostage.streams.lab_links import BAD_PACKET, SILENCE
from myostage.streams.lsl_frames import Forces, Markers, Pace
from myostage.streams.lsl_library import LSL, Place, place_of
from myostage.streams.packets import Packet, Sink
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError, listed

_SETTLING = 0.6  # s from the first stream found, in which its companions are found too
_LOOK_EVERY = 0.1  # s
_PATIENCE = 0.25  # s for which a frame waits for its forces
_TIMEOUT = 2.0  # s


class LslSource:
    def __init__(self, url: str) -> None:
        self.url, self._place = url, place_of(url, [*TYPES, "unit", "person"])
        metres_in(self._place.options.get("unit", ""), url)
        LSL.allow(self._place.host)

    def run(self, sink: Sink, stop: threading.Event) -> None:
        try:
            reader = _Reader(LSL.start(), self._place, sink)
        except MyostageError as error:
            sink.waiting(str(error))
            return
        looking = threading.Thread(target=reader.look, args=(stop,), daemon=True)
        looking.start()
        while not stop.is_set():
            reader.read()
        looking.join()
        reader.inlets.clear()


class _Inlet:
    def __init__(self, pylsl: Any, found: Any) -> None:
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


class _Reader:
    """One thread finds and opens streams, which takes time, while another reads them."""

    def __init__(self, pylsl: Any, place: Place, sink: Sink) -> None:
        self._pylsl, self._place, self._sink = pylsl, place, sink
        self.inlets: dict[str, _Inlet] = {}
        self._gone: deque[str] = deque(maxlen=64)
        self._forces: Forces | None = None  # outlives its stream: lost forces are not zero
        self._frames: deque[tuple[float, int, float, dict[str, Floats]]] = deque()
        self._rate: float | None = None
        self._metres, self._forces_late = 1.0, False

    def look(self, stop: threading.Event) -> None:
        resolver, since = self._pylsl.ContinuousResolver(forget_after=SILENCE), math.inf
        while not stop.wait(_LOOK_EVERY):
            now = time.perf_counter()
            found = [each for each in resolver.results() if each.uid() not in self._gone]
            listed_now = {each.uid() for each in found}
            for role, inlet in list(self.inlets.items()):
                if now - inlet.heard > SILENCE and inlet.uid not in listed_now:
                    self.inlets.pop(role, None)  # a pulled cable closes no connection
            # Markers come last, so that their first frame has its forces.
            roles = [role for role in ("forces", "emg", "markers") if role not in self.inlets]
            wanted = {role: fits for role in roles if (fits := self._matching(role, found))}
            since = min(since, now) if wanted else math.inf
            if not wanted and not self.inlets:
                others = listed(f"{each.name()} ({each.type()})" for each in found) or "none"
                self._sink.waiting(f"No LSL stream fits. Those found are: {others}.")
            for role, fits in wanted.items() if now - since > _SETTLING else ():
                if not self._open(role, fits):
                    since = math.inf
                    if role == "forces" and "markers" not in self.inlets:
                        break  # or forces would be estimated, with no word of the plates

    def _matching(self, role: str, found: list[Any]) -> list[Any]:
        asked, name = self._place.options.get(role), self._place.name
        numeric = [each for each in found if each.channel_format() != self._pylsl.cf_string]
        if asked is not None:
            wanted = asked.casefold()
            named = [each for each in numeric if each.name().casefold() == wanted]
            return named or [each for each in numeric if each.type().casefold() == wanted]
        return [
            each
            for each in numeric
            if role_of(each.type()) == role
            and (name is None or f"{each.name()} ".casefold().startswith(f"{name} ".casefold()))
        ]

    def _open(self, role: str, fits: list[Any]) -> bool:
        if len({(each.name(), each.source_id()) for each in fits}) > 1:
            names = listed(sorted(each.name() for each in fits))
            self._sink.waiting(f"LSL has the streams {names}. Choose one with ?{role}=NAME.")
            return False
        found = max(fits, key=lambda each: each.created_at())
        where = f"The stream {found.name()}"
        try:
            inlet = _Inlet(self._pylsl, found)
            if role == "markers":
                inlet.decoder = Markers(inlet.channels, self._place.options, where)
            elif role == "forces":
                inlet.decoder = Forces(inlet.channels, where)
            else:
                names, volts = emg_columns(inlet.channels)
                inlet.decoder = Columns(names), volts
            inlet.open()
        except BAD_PACKET as error:
            self._sink.waiting(f"{error} To do without it, add ?{role}=none.")
            return False
        except RuntimeError:
            self._sink.waiting(f"{where} does not answer.")
            return False
        self.inlets[role] = inlet
        return True

    def read(self) -> None:
        inlets = self.inlets.copy()
        if "markers" in inlets:
            self._read_markers(inlets["markers"], 0.001 if self._frames else 0.01)
        else:
            time.sleep(0.005)
        if inlet := self.inlets.get("forces"):
            self._read_forces(inlet, alone="markers" not in self.inlets and not self._frames)
        self._release()
        if "emg" in inlets and (samples := self._pull("emg", inlets["emg"], 0.0)):
            _, times, rows = zip(*samples, strict=True)
            columns, volts = inlets["emg"].decoder
            run = Series(np.array(times), columns, np.array(rows) * volts)
            self._sink.take(Packet(arrived=inlets["emg"].heard, channels=run))

    def _pull(self, role: str, inlet: _Inlet, wait: float) -> list[tuple[int, float, Floats]]:
        try:
            samples = inlet.pull(wait)
        except RuntimeError:
            self._gone.append(inlet.uid)
            self.inlets.pop(role, None)
            self._sink.waiting(f"The stream {inlet.name} has ended.")
            return []
        sound = [sample for sample in samples if not math.isnan(sample[1])]
        for _ in range(len(samples) - len(sound)):
            self._sink.refuse(f"A sample of {inlet.name} has no time.")
        return sound

    def _read_markers(self, inlet: _Inlet, wait: float) -> None:
        for number, stamp, row in self._pull("markers", inlet, wait):
            try:
                self._frames.append((inlet.heard, number, stamp, inlet.decoder.positions(row)))
            except BAD_PACKET as error:
                self._sink.refuse(f"{error}.")
            self._rate, self._metres = inlet.rate or None, inlet.decoder.metres or 1.0

    def _read_forces(self, inlet: _Inlet, alone: bool) -> None:
        forces = self._forces = inlet.decoder
        for number, stamp, row in self._pull("forces", inlet, 0.0):
            forces.add(stamp, row)
            # For markers that come from another source.
            if alone and self._place.options.get("markers") == "none":
                loads, rate = forces.loads(row, {}, 1.0), inlet.rate or None
                self._sink.take(
                    Packet(arrived=inlet.heard, time=stamp, number=number, rate=rate, loads=loads)
                )

    def _release(self) -> None:
        """Deliver the frames whose forces have come, or will not."""
        forces = self._forces
        while self._frames:
            arrived, number, stamp, markers = self._frames[0]
            if forces is None or forces.reach(stamp):
                self._forces_late = False
            elif self._forces_late or time.perf_counter() - arrived > _PATIENCE:
                self._forces_late = True
            else:
                return
            self._frames.popleft()
            loads = [] if forces is None else forces.at(stamp, markers, self._metres)
            timing: dict[str, Any] = {"time": stamp, "number": number, "rate": self._rate}
            self._sink.take(Packet(arrived=arrived, markers=markers, loads=loads, **timing))


def open_source(url: str) -> LslSource:
    return LslSource(url)
