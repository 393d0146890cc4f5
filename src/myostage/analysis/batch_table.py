"""The table that sums up many trials."""

import csv
from pathlib import Path
from typing import Any

from myostage.formats.table import as_label

TABLE = "trials.csv"
_FIGURES = (
    "passed",
    "mass_kg",
    "frames",
    "frames_judged",
    "ground_forces",
    "marker_rms_m",
    "worst_marker",
    "residual_force_share",
    "worst_reserve_joint",
    "worst_reserve_share",
)


def row_of(status: str, summary: dict[str, Any]) -> dict[str, Any]:
    row = {"status": status} | {name: summary.get(name) for name in _FIGURES}
    row |= _numbers(summary.get("gait") or {})
    failed = [check["finding"] for check in summary["checks"] if not check["passed"]]
    return row | {"problem": " ".join(failed)}


def _numbers(gait: dict[str, Any], suffix: str = "") -> dict[str, float]:
    found: dict[str, float] = {}
    for name, value in gait.items():
        if isinstance(value, dict):
            found |= _numbers(value, f"{suffix}_{name}")
        elif isinstance(value, float):
            found[name + suffix] = value
    return found


def write_table(path: Path, rows: list[dict[str, Any]]) -> None:
    """With the byte-order mark that Excel needs."""
    names = [
        n for n in dict.fromkeys(n for row in rows for n in row) if n not in ("problem", "file")
    ]
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, [*names, "problem", "file"])
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.6g}"
    return as_label(value) if isinstance(value, str) else value
