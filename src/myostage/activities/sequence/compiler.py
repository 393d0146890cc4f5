"""Joins movements into one motion, on one clock that counts from the first slide."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from myostage.activities.sequence.library import Movements, titled
from myostage.activities.sequence.movement import Body, Side
from myostage.activities.sequence.steps import Cue, Sequence
from myostage.activities.sequence.synthesis import minimum_jerk
from myostage.analysis.from_msm import check_msm_name, write_columns
from myostage.analysis.motion import Motion
from myostage.formats.msm import LONGEST, PAUSE, RATE, write_asf
from myostage.signals.series import Series
from myostage.signals.timing import interpolate
from myostage.support.arrays import Floats, Ints
from myostage.support.errors import MyostageError, listed
from myostage.support.files import replacing

_JUMP = math.radians(1)  # a smaller one is blended in without a word
_RADIANS_A_METRE = 3.0  # so that a sliding joint's jump can be weighed against a turning one's
_BRIDGE_SHARES = (0.15, 0.5)  # of a slide's time


class Span(NamedTuple):
    """A slide's place in the motion. Its rows are those from `start` up to, but not at, `end`."""

    slide: int
    movement: str  # as in the sequence file: with its side if it was moved there, or PAUSE
    title: str
    side: Side | None  # whose limbs move, if that is one side's or both alike
    start: float
    end: float
    bridged: float  # seconds at its start that lead to the movement's first pose


@dataclass
class Compiled:
    name: str
    body: Body
    series: Series  # the degrees of freedom that any movement names, in SI units
    spans: list[Span]
    span_of_row: Ints
    notes: list[str]
    warnings: list[str]  # of jumps

    @property
    def slides(self) -> Ints:
        """Each row's slide number."""
        return np.array([span.slide for span in self.spans])[self.span_of_row]

    @property
    def movements(self) -> list[str]:
        """Each row's movement name."""
        return [self.spans[k].movement for k in self.span_of_row.tolist()]

    @cached_property
    def motion(self) -> Motion:
        """Angles and labels. `analysis.effort.with_effort` adds muscles."""
        notes, q = [*self.warnings, *self.notes], self.body.angles(self.series)
        labels = [(span.start, span.end, span.title) for span in self.spans]
        model, time = self.body.model, self.series.time
        return Motion(self.name, model, time, q, labels=labels, notes=notes, synthesised=True)

    def save(self, path: Path) -> Path:
        """Write the .msm file and, beside it, the .asf file, whose path is returned."""
        check_msm_name(path)
        labels = path.with_suffix(".asf")
        with replacing(path.parent, [path.name, labels.name], []) as drafts:
            write_columns(drafts[path.name], self.body.dofs, self.series)
            write_asf(drafts[labels.name], self.series.time, self.slides.tolist(), self.movements)
        return labels


def compile_sequence(sequence: Sequence, library: Movements, bridge: bool = True) -> Compiled:
    return compile_cues(sequence.cues(), library, sequence.name, sequence.side, bridge)


class _Piece(NamedTuple):
    """A movement on its side, in the columns of the whole."""

    name: str
    title: str
    side: Side | None
    time: Floats
    columns: list[int]
    values: Floats
    from_anywhere: bool


def compile_cues(
    cues: list[Cue], library: Movements, name: str, side: Side = "right", bridge: bool = True
) -> Compiled:
    """Without `bridge`, movements are joined as they are, jumps and all."""
    cues = [cue._replace(movement=library.entry(cue.movement).name) for cue in cues]
    if all(cue.movement == PAUSE for cue in cues):
        raise MyostageError(f"{name} has no movement to play. Add one, or show a hidden slide.")
    notes: list[str] = []
    body, warnings = library.body, []
    names, pieces = _pieces(cues, library, side, notes)
    lengths = [cue.milliseconds or library.milliseconds(cue.movement) for cue in cues]
    # Whole milliseconds add up exactly, so no error grows from slide to slide.
    edges = [0, *accumulate(lengths)]
    if edges[-1] > 1000 * LONGEST:
        longest = cues[int(np.argmax(lengths))].slide
        raise MyostageError(
            f"{name} lasts {edges[-1] / 1000:,.0f} s, and the limit is {LONGEST:,.0f}. Check the "
            f"time of slide {longest}, the longest, or split it."
        )
    firsts = [-(-edge * RATE // 1000) for edge in edges]
    pose = body.dofs.read(body.parts.values(None)[None], names)[0]
    weights = np.array([_RADIANS_A_METRE if body.dofs.slides(n) else 1.0 for n in names])
    values, spans, begun = np.empty((firsts[-1] + 1, len(names))), [], False
    for k, cue in enumerate(cues):
        rows, start, end = values[firsts[k] : firsts[k + 1]], edges[k] / 1000, edges[k + 1] / 1000
        piece = pieces.get((cue.movement, cue.side))
        rows[:] = pose
        if piece is None:
            spans.append(Span(cue.slide, PAUSE, "Pause", None, start, end, 0.0))
            continue
        if not begun:
            # Nothing came before, so the body waits in this movement's first pose.
            pose[piece.columns] = piece.values[0]
            values[: firsts[k + 1]] = pose
        begun, share = True, 0.0
        offset = pose[piece.columns] - piece.values[0]
        jumps = np.abs(offset) * weights[piece.columns]
        if jumps.max() > _JUMP and not (piece.from_anywhere and bridge):
            travel = (np.ptp(piece.values, axis=0) * weights[piece.columns]).max()
            share = bridge * float(np.clip(jumps.max() / (jumps.max() + travel), *_BRIDGE_SHARES))
            worst = int(np.argmax(jumps))
            finding = _jump(body, names[piece.columns[worst]], float(offset[worst]))
            cure = (
                f"Its first {share * (end - start):.2f} s bridge that." if bridge else "It jumps."
            )
            warnings.append(f"Slide {cue.slide} ({piece.title}) starts {finding}. {cure}")
        rows[:, piece.columns] = _played(piece, len(rows), offset * bridge, share)
        pose[piece.columns] = piece.values[-1]
        spans.append(
            Span(cue.slide, piece.name, piece.title, piece.side, start, end, share * (end - start))
        )
    values[-1] = pose
    counts = np.diff(firsts)
    if brief := [str(cue.slide) for cue, count in zip(cues, counts, strict=True) if count < 2]:
        notes.append(f"Too brief to be seen at {RATE} frames a second: slide {listed(brief)}.")
    notes += [
        f"Slide {cue.slide} has no time, so {span.title} keeps its own {length / 1000:g} s."
        for cue, span, length in zip(cues, spans, lengths, strict=True)
        if not cue.milliseconds
    ]
    span_of_row = np.append(np.repeat(np.arange(len(cues)), counts), len(cues) - 1)
    series = Series(np.arange(len(values)) / RATE, names, values)
    return Compiled(name, body, series, spans, span_of_row, notes, warnings)


def _jump(body: Body, name: str, offset: float) -> str:
    slides = body.dofs.slides(name)
    size = f"{100 * abs(offset):.0f} cm" if slides else f"{math.degrees(abs(offset)):.0f} degrees"
    return f"{size} from where {name} was left"


def _played(piece: _Piece, count: int, offset: Floats, share: float) -> Floats:
    """`count` rows from the first pose to the last. `offset` fades in the first `share` of them."""
    done = np.linspace(0, 1, count) if count > 1 else np.ones(count)
    own = np.clip((done - share) / (1 - share), 0, 1) * piece.time[-1]
    fading = 1 - minimum_jerk(done / (share or 1.0))
    rows: Floats = interpolate(piece.time, piece.values, own) + fading[:, None] * offset
    return rows


def _pieces(
    cues: list[Cue], library: Movements, usual: Side, notes: list[str]
) -> tuple[list[str], dict[tuple[str, Side | None], _Piece]]:
    """A joint that movements name differently gets one column, under the first of its names."""
    body = library.body
    wanted = dict.fromkeys((cue.movement, cue.side) for cue in cues if cue.movement != PAUSE)
    sided = {key: body.on_side(library.movement(key[0]).series, key[1], usual) for key in wanted}
    for name in dict.fromkeys(name for name, _ in wanted):
        notes += library.movement(name).notes
    tables = {key: each.series for key, each in sided.items()}
    for side in ("right", "left"):
        clinical = (
            len(body.dofs.coordinates(n)) == 3 and body.side_of(n) == side
            for table in tables.values()
            for n in table
        )
        if any(clinical):
            tables = {key: body.clinical(table, side) for key, table in tables.items()}
    chosen: dict[object, str] = {}
    pieces = {}
    for key, table in tables.items():
        names = [chosen.setdefault(body.dofs.joint(name), name) for name in table]
        values = [body.dofs.renamed(table[a], a, b) for a, b in zip(table, names, strict=True)]
        columns = [list(chosen.values()).index(name) for name in names]
        moved, own = sided[key].side, body.own_side(table)
        pieces[key] = _Piece(
            f"{key[0]}_{moved}" if moved else key[0],
            titled(library.entry(key[0]).title, moved),
            moved or ("right" if own == "right" else "left" if own else None),
            table.time,
            columns,
            np.column_stack(values),
            library.movement(key[0]).from_anywhere,
        )
    return list(chosen.values()), pieces
