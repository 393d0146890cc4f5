"""Finds the EMG among analog channels."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from myostage.formats.c3d_layout import Layout
from myostage.formats.points import distinct
from myostage.signals.series import Series
from myostage.support.errors import listed

VOLTS = {"v": 1.0, "volt": 1.0, "volts": 1.0, "mv": 1e-3, "uv": 1e-6, "\u03bcv": 1e-6}
VOLTS |= {"millivolt": 1e-3, "millivolts": 1e-3, "microvolt": 1e-6, "microvolts": 1e-6}
_MUSCLE = re.compile(
    r"gastr|soleus|tib\w* ?(ant|post)|vast|rect\w* ?(fem|abd)|[bt]i(ceps|c? ?fem)|triceps"
    r"|semi ?[tm]|glut|perone|fibularis|hamstr|quadric|adductor|abductor|tensor|sartor|gracil"
    r"|psoas|erector|obliq|delt(oid|\b)|trapez|pector|latiss|brachi|flexor|extensor"
    r"|spinat|multifid|longiss"
    r"|\b[lr]?(ta|sol|gas|gm|gl|mg|lg|vl|vm|rf|bf|st|sm|mh|lh|pl|tfl|gmax|gmed|ham)\b"
)
_OTHER = re.compile(
    r"sync|trig(?!no)|switch|\bfsw?\b|force|moment|torque|plate|platform|\bacc|gyr|\bimu\b"
    r"|angle|angular|gonio|speed|veloc|pressure|\becg\b|\bekg\b|\bttl\b|battery|\bcop"
    r"|\b[fm] ?\d* ?[xyz]\b|\b(fp|pf)\b|\bframe\b|\bsample\b|\bnothing\b|unused"
    r"|magnet|\bmag[xyz]?\b"
)
_UNNAMED = re.compile(r"(ch(an(nel)?)?|analog|anlg|a|ai|in(put)?|pin|voltage|[\d\s])*")


def _plain(text: str) -> str:
    """Words in small letters, set apart from each other and from digits."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text))


def emg_among(
    analogs: Series,
    notes: list[str],
    *,
    units: Sequence[str] = (),
    descriptions: Sequence[str] = (),
    taken: Collection[int] = (),
    expected: bool = False,
) -> Series | None:
    """The live channels that are named, described or measured as EMG is, in volts if known.

    `taken` are the plates' channels. With `expected`, the user has said that this is EMG, so any
    channel is kept that is not named as something else.
    """
    labels, blank = analogs.names, [""] * len(analogs.names)
    repeats, named, unnamed = Counter(labels), dict[int, str](), dict[int, str]()
    factors = [VOLTS.get(unit.casefold()) for unit in units or blank]
    for k, (label, description) in enumerate(zip(labels, descriptions or blank, strict=True)):
        name, about = _plain(label), _plain(description)
        electric = factors[k] or not units or units[k].casefold() in ("", "au", "a.u.", "%")
        if k in taken or _OTHER.search(name) or not (electric or "emg" in name):
            continue
        nameless = _UNNAMED.fullmatch(name) is not None
        if "emg" in name or _MUSCLE.search(name):
            named[k] = label.removeprefix("Voltage.")
        elif _OTHER.search(about):
            continue
        elif _MUSCLE.search(about) and (nameless or "emg" in about):
            named[k] = description
        elif "emg" in about:
            # A label that was cut short may no longer tell the channels apart.
            lost = nameless or repeats[label] > 1
            named[k] = f"EMG {len(named) + 1}" if lost else label.removeprefix("Voltage.")
        elif not nameless and (expected or (factors[k] or 1) < 1):
            named[k] = label
        elif expected:
            unnamed[k] = label or f"EMG {k + 1}"
    chosen, values = named or unnamed, analogs.values
    live = [k for k in chosen if np.fmax.reduce(values[:, k]) > np.fmin.reduce(values[:, k])]
    if dead := [name for k, name in chosen.items() if k not in live]:
        notes.append(f"Left out, as they hold no signal: the EMG channels {listed(dead)}.")
    if not live:
        return None
    volts = values[:, live] * np.array([factors[k] or 1.0 for k in live], values.dtype)
    return Series(analogs.time, distinct([chosen[k] for k in live], notes), volts)


def c3d_emg(
    layout: Layout, analogs: Series, notes: list[str], expected: bool = False
) -> Series | None:
    given = layout.parameters
    wired = given.numbers(
        "FORCE_PLATFORM:CHANNEL", None if given.count("FORCE_PLATFORM:USED") else 0
    )
    return emg_among(
        analogs,
        notes,
        units=given.texts("ANALOG:UNITS", layout.channels),
        descriptions=given.texts("ANALOG:DESCRIPTIONS", layout.channels),
        taken={int(channel) - 1 for channel in wired if channel > 0},
        expected=expected,
    )
