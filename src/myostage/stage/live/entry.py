"""`myostage.Live`: live results in a Python program, with no stage."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import msgspec

from myostage.analysis.live import Instant
from myostage.analysis.session.options import Options
from myostage.model.loading import load_model
from myostage.model.model import Model
from myostage.stage.live import report
from myostage.stage.live.keeper import Keeper
from myostage.stage.live.session import Session
from myostage.support.errors import MyostageError, unknown_name
from myostage.support.files import PathLike


class Live:
    """Connects to `sources`, and calls `on_result` with an `Instant` for each frame until closed.

    Sources are URLs, as for `myostage live`, whose flags are the other arguments: `record`, `out`,
    `mass`, `scale`, `markers`, `ik_setup`, `up`, `forward`, `cutoff`, `plates`, `floor`,
    `belt_speed`, `seated`, `side` and `components`.

    The calls come in order, from one thread. A frame that has waited `patience` seconds (0.5) for
    earlier calls to end is skipped, and counted. An instant's time is its markers' own stamp, or
    for joint angles that of `time.perf_counter`.
    """

    def __init__(
        self,
        sources: str | Iterable[str],
        on_result: Callable[[Instant], object],
        *,
        model: Model | None = None,
        record: PathLike | None = None,
        out: str | Iterable[str] = (),
        **options: Any,
    ) -> None:
        for name in options.keys() - Options.__dataclass_fields__:
            raise unknown_name("option", name, Options.__dataclass_fields__)
        if not callable(on_result):
            raise MyostageError(f"on_result is {on_result!r}. Give a function of one Instant.")
        self._session = Session(load_model() if model is None else model, Options(**options))
        self._session.on_update.append(lambda update: on_result(update.instant))
        self._keeper = Keeper(self._session)
        try:
            self._keeper.begin(_each(sources), _each(out), None if record is None else Path(record))
        except BaseException:
            self.close()
            raise

    def status(self) -> list[dict[str, Any]]:
        """For each source, what `/api/state` gives under `sources`."""
        return [msgspec.to_builtins(report.source(each)) for each in self._session.status()]

    @property
    def notes(self) -> list[str]:
        """What was guessed or fitted, and why a recording has stopped."""
        analyst, problem = self._session.analyst, self._keeper.recording().problem
        notes = [*analyst.markers.notes, *analyst.puppet.notes] if analyst else []
        return [*notes, problem] if problem else notes

    def close(self) -> None:
        self._session.close()
        self._keeper.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _each(urls: str | Iterable[str]) -> list[str]:
    return [urls] if isinstance(urls, str) else list(urls)
