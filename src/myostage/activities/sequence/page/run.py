"""One playing of a sequence to a patient: its pace, its pose and its prompt."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from myostage.activities.sequence.compiler import Compiled, Span, compile_cues
from myostage.activities.sequence.drives import Following
from myostage.activities.sequence.library import Movements
from myostage.activities.sequence.page import views
from myostage.activities.sequence.page.clips import GuidedClip, SequenceClip
from myostage.activities.sequence.page.messages import Manner, Prompt, Shown
from myostage.activities.sequence.player import Player
from myostage.activities.sequence.steps import Sequence
from myostage.formats.msm import PAUSE
from myostage.model.anatomy import split_side
from myostage.signals.series import Series
from myostage.stage.clips import Moment
from myostage.stage.figure import Figure
from myostage.support.errors import MyostageError

# Degrees. A hand that hangs cannot be seen in first person.
_IN_SIGHT = {"Sh_FE": 35, "Elbow_FE": 70}


class Inputs(NamedTuple):
    key: float
    effort: float
    body: Moment | None  # as streamed; None if it is stale


def compiled_for(sequence: Sequence, manner: Manner, library: Movements) -> Compiled:
    """In a mirror, every movement is the affected side's, unless it is both sides'."""
    cues, side, body = sequence.cues(), manner.mirror, library.body
    if side is None:
        return compile_cues(cues, library, sequence.name, sequence.side)
    cues = [c._replace(side="both" if (c.side or sequence.side) == "both" else side) for c in cues]
    compiled = compile_cues(cues, library, sequence.name, side)
    series, held = compiled.series, [f"{name}_{side[0]}" for name in _IN_SIGHT]
    joints = [set(body.dofs.coordinates(name)) for name in held]
    named = {c for name in series for c in body.dofs.coordinates(name)}
    if not all(joints) or any(each & named for each in joints) or "leg" in views.regions(compiled):
        return compiled
    values = np.tile(np.radians(list(_IN_SIGHT.values())), (len(series.time), 1))
    whole = Series(series.time, series.names + held, np.hstack([series.values, values]))
    return replace(compiled, series=whole)


class Run:
    """Making one is slow. `start` then sets its clock going."""

    def __init__(
        self, sequence: Sequence, manner: Manner, library: Movements, figure: Figure
    ) -> None:
        self.manner = manner = msgspec.structs.replace(
            manner, from_intact=manner.from_intact and manner.mirror is not None
        )
        if not sequence.steps and not manner.from_intact:
            raise MyostageError("The sequence is empty. Add a movement to it first.")
        self.player: Player | None = None
        self.compiled = compiled = (
            compiled_for(sequence, manner, library) if sequence.steps else None
        )
        self._whole = whole = SequenceClip(figure, compiled) if compiled else None
        notes = [] if whole is None or manner.from_intact else whole.motion.notes
        self.clip = GuidedClip(figure, sequence.name if whole else "Mirror", notes)
        self.viewpoint = self.shadow = self._following = self._gaze = None
        self.silent, self._pace, self._now = False, math.nan, 0.0
        self._solved = math.nan, math.nan
        if compiled and manner.drive == "follow":
            self._following = Following(compiled, math.radians(manner.tolerance))
            if manner.mirror is None:
                self.shadow = GuidedClip(figure, "the patient", [])
        if manner.mirror is not None:
            self._mirror = library.body.mirror
            foot = compiled is not None and not views.regions(compiled) & {"arm", "hand"}
            self._gaze = views.Gaze(figure, manner.mirror, foot)
            self._image_of = _images(figure.model.muscle_names, manner.mirror)
        elif compiled and whole:
            self.viewpoint = views.close_up(whole, compiled)
        names = (cue.movement for cue in sequence.cues())
        self._entries = [library.entry(name) for name in names]

    def start(self, now: float, on_label: Callable[[float, Span | None], object]) -> None:
        self._now = now
        if self.compiled is not None:
            self.player = Player(self.compiled.spans, now, on_label, self.manner.drive != "clock")

    def advance(self, now: float, inputs: Inputs) -> bool:
        """Returns whether there may be something new to draw."""
        manner, player, clip, body = self.manner, self.player, self.clip, inputs.body
        before, eye = clip.moment, clip.eye
        if body is not None and manner.mirror is not None:
            q = self._mirror.onto(manner.mirror, body.q[None])[0]
            body = Moment(q, body.activations[self._image_of], body.forces[self._image_of])
        self._pace = 1.0 if player is None else self._pace_of(player, inputs._replace(body=body))
        self.silent = math.isnan(self._pace) or (manner.from_intact and body is None)
        if player is not None:
            player.advance(now, math.nan if self.silent else self._pace)
        if manner.from_intact:
            _follow(clip, body)
        elif player and self._whole and self._solved != (player.time, player.pace):
            self._solved = player.time, player.pace
            clip.moment = self._whole.at(*self._solved)
        if self.shadow is not None:
            _follow(self.shadow, body)
            root = clip.figure.parts.tree.coordinates["root"]
            np.copyto(self.shadow.moment.q, clip.moment.q, where=root.astype(bool))
        if self._gaze is not None:
            clip.eye = self._gaze.eye(clip.links_at(0), now - self._now)
        self._now = now
        turned = eye is not None and clip.eye is not None and np.abs(eye - clip.eye).max() > 1e-5
        return bool(turned or clip.moment is not before or self.shadow is not None)

    def _pace_of(self, player: Player, inputs: Inputs) -> float:
        if self._following is not None:
            return self._following.pace(inputs.body and inputs.body.q, player.index, player.time)
        if self.manner.drive == "emg":
            # A pause is for resting, so it needs a signal but no effort.
            resting = player.span.movement == PAUSE and not math.isnan(inputs.effort)
            return 1.0 if resting else inputs.effort
        return inputs.key if self.manner.drive == "key" else 1.0

    def prompt(self) -> Prompt | None:
        if (player := self.player) is None:
            return None
        k, span = player.index, player.span
        titles = [
            "Rest" if each.movement == PAUSE else each.title for each in player.spans[k : k + 2]
        ]
        return Prompt(
            player.phase,
            Shown(titles[0], self._entries[k].name, span.side or ""),
            "".join(titles[1:]),
            k + 1,
            len(player.spans),
            player.countdown,
            round(player.progress, 2),
            None if self.silent else round(self._pace, 2),
        )


def _follow(clip: GuidedClip, body: Moment | None) -> None:
    """A joint that is lost stays where it was, and muscles that are not known say so."""
    q = clip.moment.q
    if body is None:
        unknown = np.full(len(clip.lines), np.nan)
        clip.moment = Moment(q, unknown, unknown)
    else:
        clip.moment = body._replace(q=np.where(np.isnan(body.q), q, body.q))


def _images(muscles: list[str], side: str) -> list[int]:
    """For each muscle, the one whose activity it shows: its twin if it is on `side`."""
    split = [split_side(name) for name in muscles]
    intact = {stem: k for k, (stem, own) in enumerate(split) if own not in (side, "")}
    return [intact.get(stem, k) if own == side else k for k, (stem, own) in enumerate(split)]
