"""Which frames of a finished analysis can be relied on, from its table of flags."""

import numpy as np

from myostage.analysis.verdict import NOT_JUDGED
from myostage.signals.series import Series
from myostage.support.arrays import Bools


def flagged(quality: Series, *flags: str) -> Bools:
    """The frames with any of these flags. One that the analysis does not set is never raised."""
    raised = np.zeros(len(quality.time), bool)
    for flag in flags:
        if flag in quality:
            raised |= quality[flag] > 0
    return raised


def unsound(quality: Series) -> Bools:
    """The frames whose moments and muscle forces are left out of the verdict."""
    return flagged(quality, *NOT_JUDGED)


def estimated(quality: Series, side: str = "") -> Bools:
    """The frames in which the ground force on one foot, or with no side on either, is estimated."""
    return flagged(quality, *(f"estimated_{each}" for each in side or "rl"))
