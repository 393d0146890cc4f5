"""Whole muscles' activations, and measured EMG beside them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from myostage.analysis.emg import Channel, mean_of
from myostage.analysis.emg_names import side_of, without_side
from myostage.analysis.report.quantity import Quantity
from myostage.model.anatomy import muscle_name
from myostage.support.arrays import Bools

if TYPE_CHECKING:
    from myostage.analysis.result import Result

_MOST_CHARTED = 15
MOST_CHANNELS = 48
_OF_GAIT = (
    "Gluteus maximus",
    "Gluteus medius",
    "Iliacus",
    "Iliopsoas",
    "Rectus femoris",
    "Vastus lateralis",
    "Vastus medialis",
    "Vasti",
    "Semimembranosus",
    "Biceps femoris",
    "Hamstrings",
    "Adductor longus",
    "Tibialis anterior",
    "Gastrocnemius",
    "Soleus",
)


@dataclass
class Muscle:
    name: str
    lines: dict[str, list[str]] = field(default_factory=dict)  # by side
    # By side, over the sound frames: the mean of its lines' activations, and their forces' sum.
    peaks: dict[str, tuple[float, float]] = field(default_factory=dict)


def whole_muscles(result: "Result", sound: Bools) -> list[Muscle]:
    """Those that have a result in any sound frame, the busiest first."""
    muscles: dict[str, Muscle] = {}
    unmeasured = set(result.summary.get("unmeasured_muscles", ()))
    for line in (name for name in result.activations if name not in unmeasured):
        name, side = without_side(muscle_name(line).group)
        muscles.setdefault(name, Muscle(name)).lines.setdefault(side, []).append(line)
    for muscle in muscles.values():
        for side, lines in muscle.lines.items():
            activation, force = (
                float(np.fmax.reduce(mean_of(table, lines)[sound], initial=np.nan))
                for table in (result.activations, result.forces)
            )
            if not np.isnan(activation):
                muscle.peaks[side] = (activation, force * len(lines))
    found = [each for each in muscles.values() if each.peaks]
    return sorted(found, key=lambda each: -max(each.peaks.values())[0])


def activations(result: "Result", muscles: list[Muscle], walking: bool) -> Iterator[Quantity]:
    by_name = {each.name: each for each in muscles}
    usual = [by_name[name] for name in _OF_GAIT if walking and name in by_name]
    for muscle in usual or muscles[:_MOST_CHARTED]:
        curves = {side: mean_of(result.activations, muscle.lines[side]) for side in muscle.peaks}
        count = max(map(len, muscle.lines.values()))
        names = ", ".join(lines[0] for _, lines in sorted(muscle.lines.items()))
        remark = f"mean of {count} lines" if count > 1 else names
        yield Quantity(muscle.name, "0 to 1", curves, 0.2, remark)


def with_emg(channels: list[Channel], any_sound: bool) -> Iterator[Quantity]:
    for channel in channels[:MOST_CHANNELS]:
        site, estimate = channel.site, channel.estimate
        if channel.signal == "empty":
            continue
        if site is None or estimate is None or np.isnan(estimate).all() or not any_sound:
            side = site.side if site else side_of(channel.name) or "r"
            remark = f"{site.muscle} has no estimate" if site else "matches no muscle"
            emg = {side: channel.envelope}
            yield Quantity(channel.name, "% of peak", {}, 100, remark, kinetic=False, emg=emg)
            continue
        agreement = "" if channel.correlation is None else f", r = {channel.correlation:.2f}"
        remark = f"channel {channel.name}{agreement}".replace("= -", "= \N{MINUS SIGN}")
        emg = {site.side: channel.envelope}
        yield Quantity(site.muscle, "0 to 1", {site.side: estimate}, 0.05, remark, emg=emg)
