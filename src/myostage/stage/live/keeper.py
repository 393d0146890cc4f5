"""Where a session's inputs, results and events go: a recording, and other programs."""

import threading
import time
from datetime import datetime
from itertools import count
from pathlib import Path

import platformdirs

from myostage.analysis.session.arrivals import Arrival
from myostage.analysis.session.update import Update
from myostage.model.model import Model, parts_of
from myostage.stage.live import messages
from myostage.stage.live.session import Session
from myostage.streams.outputs import Output, open_output
from myostage.streams.recorder import Recorder
from myostage.support.arrays import Floats
from myostage.support.errors import MyostageError


class Keeper:
    """Any thread may call it. A recording that fails stops, and the session goes on."""

    def __init__(self, session: Session) -> None:
        self._session, self._changing = session, threading.Lock()
        self._outputs: list[Output] = []
        self._recorder: Recorder | None = None
        self._on, self._since = False, 0.0
        self._model: Model | None = None  # the last that the recording was told of
        self._folder: Path | None = None
        session.on_update.append(self._update)
        session.on_packet.append(self._packet)

    def begin(self, sources: list[str], outputs: list[str], path: Path | None) -> list[str]:
        """Gives the sources' URLs. If one cannot be opened, no empty recording is left behind."""
        for url in outputs:
            self._send_to(url)
        with self._session.held():
            urls = [self._session.add(url) for url in sources]
            if path is not None:
                self.record(path)
        return urls

    def _send_to(self, url: str) -> None:
        output, model = open_output(url), self._session.model
        self._outputs.append(output)
        names = dict.fromkeys(("angles", "moments"), parts_of(model).names)
        output.check(names | dict.fromkeys(("activations", "forces"), model.muscle_names))

    def record(self, path: Path | None = None) -> Path:
        """With no path, it is named for the time, beside the last or else in Documents."""
        with self._changing:
            if self._active is not None:
                raise MyostageError(f"{self._active.path.name} is being recorded. Stop that first.")
            if path is None:
                folder = self._folder or platformdirs.user_documents_path() / "myostage"
                stem = datetime.now().strftime("live %Y-%m-%d %H.%M.%S")
                names = (f"{stem}{f' ({k})' * (k > 1)}.xdf" for k in count(1))
                path = next(folder / name for name in names if not (folder / name).exists())
            elif path.suffix.lower() != ".xdf":
                raise MyostageError(f"{path}: a recording is an XDF file. End its name in .xdf.")
            self._model, self._recorder = None, Recorder(path)
            self._on, self._since, self._folder = True, time.perf_counter(), path.parent
        return path

    def stop(self) -> None:
        with self._changing:
            self._on = False
            if self._recorder is not None:
                self._recorder.close()

    def close(self) -> None:
        self.stop()
        for output in self._outputs:
            output.close()

    def mark(self, text: str, at: float | None = None) -> None:
        """Label an instant on `time.perf_counter`'s clock, or now, if there is a recording."""
        if recorder := self._active:
            recorder.event(text, at)

    def signal(self, name: str, channels: list[str], values: Floats, at: float) -> None:
        """Add a sample to a stream of an activity's own, if there is a recording."""
        if recorder := self._active:
            recorder.signal(name, channels, values, at)

    @property
    def _active(self) -> Recorder | None:
        recorder = self._recorder
        return recorder if self._on and recorder and recorder.problem is None else None

    def _packet(self, arrival: Arrival) -> None:
        if recorder := self._active:
            recorder.packet(arrival.source, arrival.packet)

    def _update(self, update: Update) -> None:
        recorder, now, arrival = self._active, update.instant, update.arrival
        if recorder is None and not self._outputs:
            return
        kinds = ("angles", "moments", "activations", "forces", "ground_forces")
        signals = {kind: getattr(now, kind) for kind in kinds}
        for output in self._outputs:
            output.send(arrival.time, signals, now.flags)
        if recorder is None:
            return
        if update.model is not self._model:
            self._model = update.model
            recorder.model(update.model)
        if arrival.packet.time is None:
            recorder.result(arrival.time, signals, now.flags)
        else:
            recorder.result(arrival.packet.time, signals, now.flags, arrival.source)

    def outputs(self) -> list[str]:
        return [each.problem or each.url for each in self._outputs]

    def recording(self) -> messages.Recording:
        if (recorder := self._recorder) is None:
            return messages.Recording(False, "", 0.0, "")
        on = self._active is not None
        seconds = (time.perf_counter() - self._since) * on
        return messages.Recording(
            on, str(recorder.path.absolute()), seconds, recorder.problem or ""
        )
