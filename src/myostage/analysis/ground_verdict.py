"""What the summary says of where the ground forces came from."""

from typing import Any

import numpy as np

from myostage.analysis.record import Record
from myostage.model.model import Parts
from myostage.support.arrays import Bools

_NOISY = 0.05  # of body weight; good marker data leave half of that
_MOST_UNCARRIED = 0.2  # of the solved frames; the edges of a capture are often this poor


def figures(record: Record) -> dict[str, Any]:
    footing, source = record.footing, "measured" if record.footing.measured else "none"
    if record.estimated.any():
        source = "partly estimated" if footing.measured else "estimated"
    belt = None if footing.belts is None or not footing.belts.any() else footing.belts.mean(axis=0)
    return {
        "ground_forces": source,
        "floor_m": footing.floor,
        "belt_speed_m_s": None if belt is None else float(np.linalg.norm(belt)),
        "belt_velocity_m_s": None if belt is None else belt.tolist(),
    }


def problems(record: Record) -> list[str]:
    solved = ~record.flags["unsolved"]
    uncarried = np.count_nonzero(solved & record.estimated & record.flags["unsupported"])
    if uncarried <= _MOST_UNCARRIED * np.count_nonzero(solved):
        return []
    where = f"In {uncarried} of {len(solved)} frames"
    if record.footing.seated:
        return [f"{where} the body is upright, so the legs' results are wrong. Leave out --seated."]
    return [
        f"{where} feet on a level floor cannot be what carries the body, so the legs' moments and "
        "muscle forces are wrong. It may be sitting (use --seated), lying, on stairs or holding "
        "on to something."
    ]


def notes(parts: Parts, record: Record, judged: Bools) -> list[str]:
    if record.footing.legless:
        return [
            "No marker sees the legs, so only the results above the pelvis are the subject's. They "
            "need no ground forces, and residuals were not checked."
        ]
    estimated = record.estimated
    if not estimated.any():
        missed = record.footing.measured and record.flags["unsupported"].any() and parts.floats
        advice = (
            "Where steps miss the plates, --fill-steps estimates their forces, if both legs are "
            "measured and the analysis is not causal."
        )
        return [advice] * bool(missed)
    where = "" if estimated.all() else f" in {estimated.sum()} of {len(estimated)} frames"
    found = [
        f"Moments and muscle forces rest on estimated ground forces{where}: they were worked out "
        "from the motion, not measured."
    ]
    if record.footing.seated:
        feet = "what was measured" if record.footing.measured else "only the relaxed legs"
        found.append(f"Seated: the feet carry {feet}, and a seat under the pelvis all the rest.")
    if record.footing.noise > _NOISY:
        found.append(
            f"The motion is noisy, or the trunk is not tracked: {record.footing.noise:.0%} of body "
            "weight is usually left unexplained, so the estimate is rough. Try a lower --cutoff."
        )
    if (judged & ~estimated).any():
        return [*found, "Residuals are judged only where every force was measured."]
    return [*found, "Residuals were not checked: against estimated forces they prove nothing."]
