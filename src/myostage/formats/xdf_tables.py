"""XDF's streams as tables: joined where their channels changed, and put on an even clock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from myostage.formats.xdf import Stream, XdfFile
from myostage.formats.xdf_channels import Channel, channels_of
from myostage.signals.series import Series
from myostage.signals.timing import interpolate
from myostage.support.arrays import Floats, Ints
from myostage.support.errors import MyostageError

PAUSE = 0.25  # s; a longer gap between stamps is not jitter
_MOST_FILLED = 100  # frames for each one recorded
_FREELY_FILLED = 200_000  # frames


class Piece(NamedTuple):
    stamps: Floats
    names: Sequence[str]
    values: Floats  # (stamps, names, …)


def channels(stream: Stream) -> list[Channel]:
    return channels_of(stream.info, stream.values.shape[1])


def rows(stream: Stream) -> Floats:
    with np.errstate(invalid="ignore"):
        values: Floats = stream.values.astype(float)
    # Beyond this, squares overflow.
    values[~(np.abs(values) < 1e30)] = np.nan
    return values


def joined(pieces: Sequence[Piece], file: XdfFile) -> Series:
    """With NaN where a piece lacks a name. Each keeps its own order, as stamps may jitter."""
    names = list(dict.fromkeys(name for piece in pieces for name in piece.names))
    stamps = np.concatenate([piece.stamps for piece in pieces])
    values, start = np.full((len(stamps), len(names), *pieces[0].values.shape[2:]), np.nan), 0
    for piece in pieces:
        end = start + len(piece.stamps)
        values[start:end, [names.index(name) for name in piece.names]] = piece.values
        start = end
    sound = np.flatnonzero(np.abs(stamps) < 1e11)
    if not len(sound):
        raise MyostageError(f"{file.path}: the time stamps are damaged.")
    reached = np.concatenate([np.fmax.accumulate(piece.stamps) for piece in pieces])
    order = sound[np.argsort(reached[sound], kind="stable")]
    return Series(stamps[order], names, values[order])


def gaps_in(stamps: Floats, least: float) -> Ints:
    """The samples after which there is a leap of `least` seconds and several periods."""
    gaps = np.abs(np.diff(stamps))
    return np.flatnonzero(gaps > max(least, 2.5 * float(np.median(gaps)) if len(gaps) else 0))


def steadied(series: Series, notes: list[str]) -> Series:
    """Many senders stamp a sample as they push it. Its true time is on a line through those."""
    stamps = series.time.copy()
    for part in np.split(stamps, gaps_in(stamps, PAUSE) + 1):
        if len(part) < 10 or part[-1] == part[0]:
            continue
        steps = np.diff(part) / (np.median(np.diff(part)) or np.inf)
        counted = np.maximum(np.rint(steps), 1)
        # Stamps that are good enough show where samples were dropped.
        precise = np.mean(np.abs(steps - counted) < 0.2) > 0.98
        slots = np.concatenate([[0], np.cumsum(counted if precise else np.ones(len(steps)))])
        line = part[0] + np.polynomial.Polynomial.fit(slots, part - part[0], 1)(slots)
        if (worst := np.abs(line - part).max()) < PAUSE / 2:
            part[:] = line
            if not precise:
                notes.append(f"Time stamps that jitter by up to {1000 * worst:.0f} ms were evened.")
    rising = stamps > np.maximum.accumulate(np.concatenate([[-np.inf], stamps[:-1]])) + 1e-9
    if not rising.all():
        notes.append(f"{np.sum(~rising)} samples are left out, as their times do not rise.")
    return Series(stamps[rising], series.names, series.values[rising])


def check_span(stamps: Floats, rate: float, file: XdfFile) -> None:
    if (stamps[-1] - stamps[0]) * rate > max(_MOST_FILLED * len(stamps), _FREELY_FILLED):
        raise MyostageError(
            f"{file.path}: its {len(stamps)} frames are spread over {stamps[-1] - stamps[0]:.0f} "
            "s, so nearly all of it is silence, or its time stamps are damaged."
        )


def held(series: Series, time: Floats) -> Floats:
    """Values at other instants. Through a pause they stay as they were, as the stage's did."""
    found = interpolate(series.time, series.values, time, np.inf)
    before = np.searchsorted(series.time, time, "right") - 1
    paused = np.append(np.diff(series.time) > PAUSE, False)[before]
    found[paused] = series.values[before[paused]]
    found[time < series.time[0] - PAUSE] = np.nan
    return found


def recorded(file: XdfFile, name: str, kind: str = "Result") -> Series | None:
    """One of our own recording's tables of numbers."""
    streams = file.load(lambda s: (s["name"], s["type"]) == (name, kind) and not s.is_text)
    pieces = [Piece(s.stamps, [c.get("label", "") for c in channels(s)], rows(s)) for s in streams]
    if not pieces or not file.ours:
        return None
    found = joined(pieces, file)
    order = np.argsort(found.time, kind="stable")
    return Series(found.time[order], found.names, found.values[order])
