"""Takes a patient through a sequence. It needs a clock and a pace, but no socket."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from myostage.activities.sequence.compiler import Span

Phase: TypeAlias = Literal["counting", "playing", "waiting", "paused", "done"]

LEAD_IN = 3.0  # s
_LONGEST_TICK = 0.25  # s; an input that is read now says nothing of an earlier time


class Player:
    """Counts down, and then moves through the spans at the pace given to `advance`.

    `on_label` gets the instant at which a span starts to play, or None when none does. That is
    the instant itself, and not the tick that came after it.
    """

    def __init__(
        self,
        spans: Sequence[Span],
        now: float,
        on_label: Callable[[float, Span | None], object],
        closed_loop: bool = False,
    ) -> None:
        self.spans, self._on_label, self._closed_loop = spans, on_label, closed_loop
        self.phase: Phase = "counting"
        self.time, self.index, self.pace = 0.0, 0, 0.0
        self.label: Span | None = None
        self._now, self._lead_in = now, LEAD_IN

    @property
    def span(self) -> Span:
        return self.spans[self.index]

    @property
    def progress(self) -> float:
        """Through the present span, from 0 to 1."""
        return (self.time - self.span.start) / (self.span.end - self.span.start)

    @property
    def countdown(self) -> int:
        """Whole seconds until it starts, or else until the span ends at full speed."""
        left = self._lead_in if self.phase == "counting" else self.span.end - self.time
        return math.ceil(left - 1e-9)

    def advance(self, now: float, pace: float = 1.0) -> None:
        """`pace` is the share of full speed since the last call. NaN stops it, as 0 does."""
        since, self._now = self._now, now
        if self.phase in ("paused", "done"):
            return
        if self.phase == "counting":
            since, self._lead_in = since + self._lead_in, self._lead_in - (now - since)
            if self._lead_in > 0:
                return
        if not pace > 0:
            self._halt("waiting", since)
            return
        if self._closed_loop:
            since = max(since, now - _LONGEST_TICK)
        self.phase, self.pace = "playing", pace
        self._tell(since, self.span)
        self.time += (now - since) * pace
        while self.time >= self.span.end:
            crossed = now - (self.time - self.span.end) / pace
            if self.index == len(self.spans) - 1:
                self.time = self.span.end
                self._halt("done", crossed)
                return
            self.index += 1
            self._tell(crossed, self.span)

    def pause(self) -> None:
        if self.phase != "done":
            self._halt("paused", self._now)

    def resume(self) -> None:
        """The patient is counted in again."""
        if self.phase == "paused":
            self.phase, self._lead_in = "counting", LEAD_IN

    def stop(self) -> None:
        self._halt("done", self._now)

    def _halt(self, phase: Phase, at: float) -> None:
        self.phase, self.pace = phase, 0.0
        self._tell(at, None)

    def _tell(self, at: float, span: Span | None) -> None:
        if span is not self.label:
            self.label = span
            self._on_label(at, span)
