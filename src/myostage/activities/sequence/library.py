"""The movements that a sequence can use: the built-in ones, and those in a user's folder."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from myostage.activities.sequence.catalogue import ALIASES, RECIPES
from myostage.activities.sequence.generated import generate
from myostage.activities.sequence.movement import Body, Movement, Side
from myostage.activities.sequence.synthesis import Pose, between, stretch_of
from myostage.analysis.from_msm import in_si, title_of, write_columns
from myostage.analysis.motion import Motion
from myostage.formats.msm import PAUSE, read_msm
from myostage.model.loading import BUILT_IN, load_model
from myostage.model.model import Model
from myostage.signals.series import Series
from myostage.support.errors import MyostageError, UnknownNameError, listed
from myostage.support.files import replacing

PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_PAUSE_MS, _POSTURE_SECONDS = 1000, 2.0
_UNUSABLE = re.compile(
    r'[<>:"/\\|?*\x00-\x1f]|^[.=+\-@]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I
)


class Entry(NamedTuple):
    name: str
    title: str
    region: str  # a heading to list it under
    file: Path | None = None  # None if it is built in


def key_of(text: str) -> str:
    """One spelling, whatever the case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def titled(title: str, side: Side | None) -> str:
    return f"{title} ({side})" if side else title


class Movements:
    """A file in `folder` takes the place of a built-in movement of the same name.

    Movements are made or read when first asked for.
    """

    def __init__(self, model: Model, folder: Path | None = None) -> None:
        self.body, self.folder = Body(model), folder
        self.recipes = {r.title.lower().replace(" ", "_"): r for r in RECIPES}
        self.refresh()

    def refresh(self) -> None:
        """Look through the folder again."""
        entries = {key_of(n): Entry(n, r.title, r.region) for n, r in self.recipes.items()}
        self.images: dict[str, Path] = {}  # the user's own pictures, by movement
        files = self._files()
        for path in (each for each in files if each.suffix.lower() == ".msm"):
            key = key_of(path.stem)
            if key in entries and (twin := entries[key].file):
                raise MyostageError(
                    f"{self.folder}: a slide cannot tell {twin.name} from {path.name}. Rename one."
                )
            entries[key] = Entry(path.stem, title_of(path.stem), "Your own", path)
        self._entries = entries | {key_of(PAUSE): Entry(PAUSE, "Pause", "Pause")}
        self._entries.pop("", None)
        for path in (each for each in files if each.suffix.lower() in PICTURE_ENDINGS):
            if entry := self._entries.get(key_of(path.stem)):
                self.images.setdefault(entry.name, path)
        self._aliases = {key_of(alias): key_of(title) for alias, title in ALIASES.items()}
        self._made: dict[str, Movement] = {}

    def _files(self) -> list[Path]:
        try:
            found = [] if self.folder is None else sorted(self.folder.iterdir())
        except OSError as error:
            raise MyostageError(
                f"{self.folder}: cannot be read as a library ({error.strerror}). Give a folder of "
                ".msm files and their pictures."
            ) from None
        return [path for path in found if not path.name.startswith(".") and path.is_file()]

    def entries(self) -> list[Entry]:
        """Those that the model has the joints for, with the pause last."""
        return [e for e in self._entries.values() if e.file or e.name == PAUSE or self._fits(e)]

    def _fits(self, entry: Entry) -> bool:
        recipe = self.recipes[entry.name]
        return all(map(self.body.dofs.coordinates, {**recipe.start, **recipe.end}))

    def find(self, text: str) -> Entry | None:
        key = key_of(text)
        return self._entries.get(key) or self._entries.get(self._aliases.get(key, ""))

    def nearest(self, text: str) -> list[str]:
        """The titles of the three movements most like it."""
        keys = get_close_matches(key_of(text)[:100], self._entries, 3, 0)
        return [self._entries[key].title for key in keys]

    def entry(self, text: str) -> Entry:
        if (entry := self.find(text)) is None:
            nearest = listed(self.nearest(text))
            raise UnknownNameError(f"There is no movement {text!r}. The nearest are {nearest}.")
        return entry

    def milliseconds(self, name: str) -> int:
        """A movement's own time."""
        entry = self.entry(name)
        if entry.name == PAUSE:
            return _PAUSE_MS
        own = self.movement(name).seconds if entry.file else self.recipes[entry.name].seconds
        return max(round(1000 * own), 1)

    def movement(self, name: str) -> Movement:
        entry = self.entry(name)
        if entry.name not in self._made:
            if entry.file:
                self._made[entry.name] = self._read(entry.file)
            elif entry.name != PAUSE and self._fits(entry):
                made = generate(self.recipes[entry.name], self.built_in)
                self._made[entry.name] = self.body.known(made)
            else:
                raise MyostageError(f"{self.body.model.name} has no joints for {entry.title}.")
        return self._made[entry.name]

    @cached_property
    def built_in(self) -> Body:
        own = self.body.model.name == BUILT_IN and self.body.parts.spec.source is None
        return self.body if own else Body(load_model())

    def _read(self, path: Path) -> Movement:
        trial = read_msm(path)
        notes = list(trial.notes)
        columns = in_si(self.body.dofs, trial, notes)
        values = np.column_stack(list(columns.values()))
        for row, column in np.argwhere(np.isnan(values)):
            raise MyostageError(
                f"{path}: {list(columns)[column]} has no value at {trial.time[row]:g} s. A "
                "movement can have no gaps: fill it in."
            )
        # Some programs write -30 degrees as 330, which is no jump from zero.
        turning = [not self.body.dofs.slides(name) for name in columns]
        angles = np.unwrap(values[:, turning], axis=0)
        values[:, turning] = angles - 2 * np.pi * np.round(angles[0] / (2 * np.pi))
        series = Series(trial.time - trial.time[0], list(columns), values)
        self.body.angles(series, notes)  # for its note on ranges
        if len(values) > 1:
            return Movement(series, notes=notes)
        # A file of one row is a posture to move to.
        posture = dict(zip(columns, values[0], strict=True))
        return Movement(between(self.body, [{}, posture], _POSTURE_SECONDS, False), True, notes)

    def add(self, title: str, series: Series, overwrite: bool = False) -> Entry:
        """Keep a movement in the folder, as `synthesis` makes them. `Album` draws its picture."""
        name = "_".join(title.split())
        if self.folder is None:
            raise MyostageError("There is no folder to keep movements in. Give one with --library.")
        if key_of(name) in ("", key_of(PAUSE)) or len(name) > 80 or _UNUSABLE.search(name):
            raise MyostageError(f"{title!r} cannot name a movement. Use a few plain words.")
        old = self._entries.get(key_of(name))
        if old and not overwrite:
            raise MyostageError(
                f"There is a movement named {old.title} already. Choose another name."
            )
        file = old.file.name if old and old.file else f"{name}.msm"
        with replacing(self.folder, [file], []) as drafts:
            write_columns(drafts[file], self.body.dofs, series)
        self.refresh()
        return self.entry(name)

    def add_poses(self, title: str, poses: Sequence[Pose], seconds: float = 2.0) -> Entry:
        """`seconds` is for each move."""
        return self.add(title, between(self.body, poses, seconds))

    def add_recording(self, title: str, motion: Motion, start: float, end: float) -> Entry:
        return self.add(title, stretch_of(self.body, motion, start, end))
