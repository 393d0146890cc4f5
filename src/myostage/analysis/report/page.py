"""Gathers a result's figures and charts, and fills the template."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

import myostage
from myostage.analysis import emg
from myostage.analysis.emg import Channel
from myostage.analysis.emg_names import without_side
from myostage.analysis.gait import Gait
from myostage.analysis.report import drawing, muscles
from myostage.analysis.report.charts import Charts
from myostage.analysis.report.drawing import Chart
from myostage.analysis.report.joints import Joints
from myostage.analysis.report.quantity import Quantity
from myostage.analysis.soundness import estimated, unsound
from myostage.model.anatomy import muscle_name
from myostage.model.model import Parts
from myostage.support.errors import listed

if TYPE_CHECKING:
    from myostage.analysis.result import Result


@dataclass
class Section:
    key: str
    cycle: list[Chart] = field(default_factory=list)
    time: list[Chart] = field(default_factory=list)


def render(result: "Result", parts: Parts, gait: Gait, channels: list[Channel]) -> str:
    summary, quality = result.summary, result.quality
    charts, joints, sound = Charts(quality, gait), Joints(result, parts, gait), ~unsound(quality)
    whole = muscles.whole_muscles(result, sound)
    quantities: dict[str, Iterable[Quantity]] = {"angles": joints.angles()}
    if sound.any():
        quantities |= {
            "moments": joints.moments(),
            "powers": joints.powers(),
            "ground": joints.ground_forces() if parts.weight else [],
            "activations": muscles.activations(result, whole, bool(gait.strides)),
        }
    quantities["emg"] = muscles.with_emg(channels, bool(sound.any()))
    sections = [Section(key) for key in quantities]
    # One at a time, since a long trial's curves are large.
    for section in sections:
        for quantity in quantities[section.key]:
            section.time.append(charts.over_time(quantity))
            if quantity.cyclic and (chart := charts.over_cycle(quantity)):
                section.cycle.append(chart)
    unmeasured = summary.get("unmeasured_muscles") or []
    return _template().render(
        version=myostage.__version__,
        s=summary,
        time=quality.time[[0, -1]],
        floats=parts.floats,
        gait=gait.summary,
        gait_notes=gait.notes,
        sections=sections,
        overview=_overview(result, charts, gait),
        estimated={side: float(estimated(quality, side).mean()) for side in "lr"},
        joints_left_out=joints.left_out,
        muscles=whole,
        muscle_sides=[side for side in ("l", "r", "") if any(side in m.peaks for m in whole)],
        unmeasured=list(dict.fromkeys(without_side(muscle_name(n).group)[0] for n in unmeasured)),
        channels=channels,
        most_channels=muscles.MOST_CHANNELS,
        method=emg,
    )


def _overview(result: "Result", charts: Charts, gait: Gait) -> list[Chart]:
    """The marker error and the stances, over time."""
    found = []
    if not np.isnan(errors := 100 * result.quality["marker_rms_m"]).all():
        error = Quantity("Marker error", "cm RMS", {"": errors}, 2.0, kinetic=False)
        found.append(charts.over_time(error))
    if gait.strides:
        strip = charts.over_time(Quantity("Stance", "", {}, 1.0))
        strip.remark, strip.y_ticks = "shaded: frames left out of the verdict", []
        strip.shapes += charts.footfalls(gait)
        strip.ends = ("Left", "Right")
        found.append(strip)
    return found


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": drawing.number, "listed": listed}
    return environment.get_template("report.html")
