"""Muscle activity that a source sends by action line, put on a model's muscles."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from myostage.analysis.hbm_muscles import lines_by_muscle
from myostage.analysis.live import Instant
from myostage.formats.hbm import ACTION_LINES
from myostage.signals.series import Columns, Sample


class SentActivity:
    """Each muscle takes the mean of its lines. One with none has no data."""

    def __init__(self, muscles: list[str]) -> None:
        self._muscles, self._lines = Columns(muscles), Columns(ACTION_LINES)
        self._shares = np.zeros((len(muscles), len(ACTION_LINES)))
        for muscle, lines in lines_by_muscle(muscles).items():
            self._shares[self._muscles.index(muscle), [*map(self._lines.index, lines)]] = 1
        self.lines = Sample(self._lines, np.full(len(ACTION_LINES), np.nan))

    def read(self, sent: Mapping[str, float]) -> Sample:
        """Refuses an unknown line. Set `lines` to the result once the whole packet is accepted."""
        values = np.full(len(ACTION_LINES), np.nan)
        values[[*map(self._lines.index, sent)]] = list(sent.values())
        return Sample(self._lines, np.where(np.isfinite(values), values, np.nan))

    def over(self, instant: Instant) -> Instant:
        """Our own muscle forces would not belong with these activations, so they are left out."""
        values = self.lines.array
        counts = self._shares @ ~np.isnan(values)
        means = self._shares @ np.nan_to_num(values) / np.where(counts, counts, np.nan)
        return replace(
            instant,
            activations=Sample(self._muscles, means),
            forces=Sample(self._muscles, np.full(len(means), np.nan)),
            flags=instant.flags | {"activations_sent"},
        )
