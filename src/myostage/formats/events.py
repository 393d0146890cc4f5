"""The events of a C3D file."""

import re
from typing import Literal

from myostage.formats.c3d_layout import Layout
from myostage.signals.trial import Event

_KINDS = {
    "strike": "(foot|heel)?(strike|contact)|initialcontact|footon|hs|fs|ic|fc|on",
    "off": "(foot|toe)?off|to|fo",
}
_SIDES: dict[str, Literal["r", "l"]] = {"r": "r", "right": "r", "l": "l", "left": "l"}


def named_event(time: float, label: str, context: str = "") -> Event:
    """A gait event, however it is spelled. Any other keeps its label."""
    text = re.sub(r"[\W\d_]", "", label).lower()
    side = _SIDES.get(context.lower())
    for kind, pattern in _KINDS.items():
        # BTS puts an e in front.
        match = re.fullmatch(f"e?(?P<a>right|left|r|l)?(?:{pattern})(?P<b>right|left|r|l)?", text)
        if match and (foot := _SIDES.get(match["a"] or match["b"], side)):
            return Event(time, kind, foot)
    return Event(time, label, side)


def c3d_events(layout: Layout, person: str | None, notes: list[str]) -> list[Event]:
    """Those of the parameters and of the header that fall in the recording, in order."""
    given = layout.parameters
    stamps, used = given.numbers("EVENT:TIMES"), given.count("EVENT:USED")
    count = len(stamps) // 2 if used is None else min(used, len(stamps) // 2)
    texts = (given.texts(f"EVENT:{key}", count) for key in ("LABELS", "CONTEXTS", "SUBJECTS"))
    marks = [
        (float(60 * stamps[2 * k] + stamps[2 * k + 1]), label, context)
        for k, (label, context, whose) in enumerate(zip(*texts, strict=True))
        if not (person and whose) or whose.casefold() == person.casefold()
    ]
    marks += [(time, label, "") for label, time in layout.header_events]
    slack, length = 1 / layout.rate, layout.frames / layout.rate
    events = [
        named_event(round(time, 5), label, context)
        for time, label, context in marks
        if -slack <= time - layout.start <= length + slack
    ]
    if len(events) < len(marks):
        notes.append(
            f"{len(marks) - len(events)} events lie outside the recording, and are left out."
        )
    return sorted(dict.fromkeys(events), key=lambda event: event.time)
