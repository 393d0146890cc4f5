"""Which muscles take over in a motion, and where it is no longer possible.

Both compare the injured body with the healthy one in the same motion.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from myostage.analysis.injury.course import Course, Loading
from myostage.analysis.injury.limb import Limb, injured_limbs
from myostage.model.anatomy import muscle_name
from myostage.model.model import Parts
from myostage.signals import filters
from myostage.signals.gaps import runs
from myostage.support.arrays import Bools, Floats
from myostage.support.errors import listed

CHECK, NOT_POSSIBLE = "injured body", "Not possible"
_MOST_FRAMES = 5000  # of a longer trial, evenly spaced ones are compared
_BLOCK = 4096
_MOST_LABELLED = 3
_STIFF, _STIFF_NM = 0.5, 20.0  # a passive moment beyond both, the first a share of strength
_BRIEFEST = 0.03  # s
_LEAST_RISE, _LEAST_GAIN = 0.005, 1.1  # in mean activation; in mean force


def consequences(
    parts: Parts, time: Floats, angles: Floats, loading: Loading, most_frames: int = _MOST_FRAMES
) -> dict[str, Any]:
    """The `injury` entry of a summary."""
    stride = math.ceil(len(time) / most_frames)
    step = (time[-1] - time[0]) / (len(time) - 1) if len(time) > 1 else 0.01
    reach, limbs = filters.reach(loading.cutoff, 1 / step), injured_limbs(parts)
    solvers = parts.with_injuries(()).solver(), parts.solver()
    short = np.zeros((len(time[::stride]), len(parts.names)))
    totals, peaks = np.zeros((2, 2, 2, len(parts.spec.muscles)))  # body; activation or force
    counts, stiff = np.zeros(len(parts.spec.muscles)), np.zeros(len(parts.names), bool)
    for start in range(0, len(time), _BLOCK):
        rows = slice(max(start - reach, 0), start + _BLOCK + reach)
        course = Course(
            parts, time[rows], angles[rows], replace(loading, wrenches=loading.wrenches[rows])
        )
        for t in range(start + -start % stride, min(start + _BLOCK, len(time)), stride):
            judged = [limb for limb in limbs if loading.judges(t, limb.walks)]
            if not judged:
                continue
            own = slice(t - rows.start, t - rows.start + 1)
            frame = course.chart.channels(solvers[0], course.state[:, own], step)
            loads = course.links, course.wrenches[own]
            outs = [solver.solve(frame, *loads) for solver in solvers]
            now = np.nan_to_num([(out.activations[0], out.forces[0]) for out in outs])
            for limb in judged:
                forces = limb.look(frame, *loads)
                short[t // stride, limb.joints] = limb.shortfall(forces)
                passive = np.abs(forces.passive @ forces.arms)
                stiff[limb.joints] |= passive > np.maximum(_STIFF * limb.strength, _STIFF_NM)
                m = limb.muscles
                totals[..., m] += now[..., m]
                peaks[..., m] = np.maximum(peaks[..., m], now[..., m])
                counts[m] += 1
    compared = [int(counts[limb.muscles[0]]) for limb in limbs]
    impossible = _impossible(limbs, time[::stride], short, step * stride)
    unseen = {parts.names[c] for c in np.flatnonzero(loading.unmeasured)}
    counts[parts.unmeasured_muscles] = 0
    means = totals / np.maximum(counts, 1)
    return {
        "injuries": msgspec.to_builtins(list(parts.spec.injuries)),
        "described": [str(injury) for injury in parts.spec.injuries],
        "frames_compared": min(compared, default=len(short)),
        "compensating": compensating(parts, means * (counts > 0), peaks[:, 0]),
        "held": _held(parts),
        "too_stiff": [parts.names[c] for c in np.flatnonzero(stiff)],
        "impossible": [each for each in impossible if each["coordinate"] not in unseen],
        "unmeasured": [each["movement"] for each in impossible if each["coordinate"] in unseen],
    }


def _held(parts: Parts) -> list[str]:
    """The joints that the injury reaches, but that the subject's markers left to be held still."""
    held = parts.spec.subject.held if parts.spec.subject else []
    reached = parts.damage.reaches(parts.muscles, len(parts.names))
    return [parts.names[c] for c in reached if parts.names[c] in held]


def compensating(parts: Parts, means: Floats, peaks: Floats) -> list[dict[str, Any]]:
    """Whole muscles that pull harder, most first.

    `means` is (healthy or injured, activation or force, lines), and `peaks` the same of activation.
    """
    groups: dict[str, list[int]] = {}
    for m in np.flatnonzero(means[1, 1] > 0):
        groups.setdefault(muscle_name(parts.spec.muscles[m].name).group, []).append(int(m))
    found = []
    for name, lines in groups.items():
        activation, force = means[:, 0, lines].mean(axis=1), means[:, 1, lines].sum(axis=1)
        if activation[1] - activation[0] >= _LEAST_RISE and force[1] >= _LEAST_GAIN * force[0]:
            figures = {
                "mean_activation": activation,
                "peak_activation": peaks[:, lines].max(axis=1),
                "mean_force_n": force,
            }
            entry = {k: {"healthy": float(a), "injured": float(b)} for k, (a, b) in figures.items()}
            found.append((activation[0] - activation[1], {"muscle": name, **entry}))
    return [entry for _, entry in sorted(found, key=lambda each: each[0])]


def _impossible(
    limbs: list[Limb], time: Floats, short: Floats, step: float
) -> list[dict[str, Any]]:
    found = []
    for limb in limbs:
        for c, names in zip(limb.joints, limb.movements, strict=True):
            for name, lacking in zip(names, (short[:, c], -short[:, c]), strict=True):
                if spans := _lasting(lacking > 0, step):
                    found.append(
                        {
                            "movement": name,
                            "coordinate": limb.parts.names[c],
                            "lacking_nm": max(float(lacking[a:b].max()) for a, b in spans),
                            "spans_s": [time[[a, b - 1]].tolist() for a, b in spans],
                        }
                    )
    return sorted(found, key=lambda each: -each["lacking_nm"])


def _lasting(mask: Bools, step: float) -> list[tuple[int, int]]:
    least = min(round(_BRIEFEST / step), len(mask))
    return [(start, stop) for start, stop in runs(mask) if stop - start >= least]


def add_to_summary(summary: dict[str, Any], injury: dict[str, Any]) -> None:
    """As a check and a note, which the verdict, the report and the stage all show."""
    impossible = [_lack(each) for each in injury["impossible"]]
    if not injury["frames_compared"]:
        finding = "No frame has the forces to judge whether the movement is still possible."
    elif impossible:
        more = f"; and {len(impossible) - 4} more" if len(impossible) > 4 else ""
        finding = f"The movement is no longer possible: {'; '.join(impossible[:4])}{more}."
    else:
        finding = "Its muscles can still do all that the healthy body's can in this movement."
    if unseen := injury["unmeasured"]:
        finding += (
            " That leaves out joints that were not measured, and could not hold their default "
            f"pose: {listed(map(_lower, unseen), 3)}."
        )
    if injury["held"]:
        finding += f" Not judged, as no marker sees them: {listed(injury['held'], 3)}."
    if injury["too_stiff"]:
        finding += (
            f" The model's passive force at {listed(injury['too_stiff'], 3)} is far above a "
            "person's, so do not rely on this there."
        )
    passed = bool(injury["frames_compared"]) and not impossible
    rises = [
        "{} from {healthy:.2f} to {injured:.2f}".format(
            _lower(each["muscle"]), **each["mean_activation"]
        )
        for each in injury["compensating"]
    ]
    note = f"The model is injured. {'. '.join(injury['described'])}."
    if rises:
        note += f" Compensating, by mean activation: {listed(rises, 5)}."
    elif injury["frames_compared"]:
        note += " No muscle takes over."
    summary["checks"].append({"name": CHECK, "passed": passed, "finding": finding})
    summary["notes"].insert(0, note)
    summary |= {"passed": summary["passed"] and passed, "injury": injury | {"note": note}}


def _lack(each: dict[str, Any]) -> str:
    spans = listed((f"{start:.2f}-{end:.2f} s" for start, end in each["spans_s"]), 3)
    moment = float(f"{each['lacking_nm']:.2g}")
    return f"{_lower(each['movement'])} lacks up to {moment:g} N m at {spans}"


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:]


def without_injury(summary: dict[str, Any]) -> dict[str, Any]:
    """A saved summary, less what it says about muscles that are to be worked out again."""
    checks, notes, injury = (summary.get(key) for key in ("checks", "notes", "injury"))
    said = injury.get("note") if isinstance(injury, dict) else None
    if not isinstance(checks, list) or not isinstance(notes, list):
        return summary
    stale = (CHECK, "reserves")
    checks = [each for each in checks if isinstance(each, dict) and each.get("name") not in stale]
    return summary | {"checks": checks, "notes": [note for note in notes if note != said]}


def injury_labels(
    summary: Mapping[str, Any], others: list[tuple[float, float, str]]
) -> list[tuple[float, float, str]]:
    """Where the movement is not possible. The stage shows the last label that applies."""
    impossible = (summary.get("injury") or {}).get("impossible", [])
    own = [
        (start, end, f"{NOT_POSSIBLE}: {_lower(each['movement'])}")
        for each in reversed(impossible[:_MOST_LABELLED])
        for start, end in each["spans_s"]
    ]
    return [*others, *own]
