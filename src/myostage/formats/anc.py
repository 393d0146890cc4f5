"""Motion Analysis's ANC files of analog counts."""

import re
from pathlib import Path

import numpy as np

from myostage.formats.table import Lines, number, read_rows, words
from myostage.signals.series import Series
from myostage.support.errors import MyostageError
from myostage.support.files import open_text

_LONGEST_HEADER = 40


def is_anc(head: list[tuple[int, str]]) -> bool:
    return any(re.search(r"(?i)file_type:.*analog", line) for _, line in head)


def read_anc(path: Path, notes: list[str]) -> Series:
    """Every channel, in volts."""
    with open_text(path, "an ANC file") as file:
        lines = Lines(path, file)
        head = lines.peek(_LONGEST_HEADER)
        rows = {words(line)[0].lower(): k for k, (_, line) in enumerate(head) if words(line)}
        if "name" not in rows or "range" not in rows:
            raise MyostageError(
                f"{path}: the rows that start with Name and Range are missing, so this ANC file "
                "is truncated. Copy or export it again."
            )
        names = words(head[rows["name"]][1])[1:]
        ranges = [number(cell) or 0.0 for cell in words(head[rows["range"]][1])[1:]]
        if len(ranges) != len(names) or not all(0 < each < np.inf for each in ranges):
            raise lines.error(
                head[rows["range"]][0], f"each of the {len(names)} channels needs a range in mV."
            )
        lines.skip(max(rows["name"], rows["range"], rows.get("rate", 0)) + 1)
        table = read_rows(lines, len(names) + 1, time_column=0, group=1, single=True)
    header = "".join(line for _, line in head[: rows["name"]]).lower()
    bits = re.search(r'bitdepth:[\s,;"]*(\d\d?)\b', header)
    if bits is None:
        notes.append(f"{path.name} gives no BitDepth. 12 is assumed, which sets only the volts.")
    counts = 2.0 ** ((int(bits[1]) if bits else 12) - ("unipolar" not in header))
    stated = re.search(r'duration\(sec\.\):[\s,;"]*(\d+([.,]\d+)?)', header)
    length = table.time[-1] - table.time[0]
    if stated and (number(stated[1]) or 0) > length + 0.02:
        notes.append(
            f"{path.name} lasts {length:g} s; its header says {stated[1]}. It may be truncated."
        )
    notes += table.notes
    return Series(table.time, names, table.values * (np.array(ranges) / 1000 / counts))
