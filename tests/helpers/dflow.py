"""Writes a pair of D-Flow files in which one action line and one bone act at a known time."""

import numpy as np

from myostage.formats.hbm import ACTION_LINES, BONES

START = 1234.5678  # D-Flow's clock at the first row of the motion file
REST = 0.02  # the activity of every line that is not acting


def pulse(time, at):
    """1 within 0.2 s of `at`, and 0 from 0.4 s away."""
    return np.clip((0.4 - np.abs(time - at)) / 0.2, 0, 1)


def write_table(path, labels, time, values):
    """As D-Flow does: the stamps jitter, and both files count the same 100 Hz frames."""
    stamps = START + time + np.random.default_rng(len(labels)).uniform(-0.002, 0.002, len(time))
    rows = np.column_stack([stamps, 5000 + np.rint(100 * time), values])
    header = "\t".join(["TimeStamp", "FrameNumber", *labels])
    np.savetxt(
        path, rows, ["%.6f", "%d", *["%.6f"] * len(labels)], "\t", header=header, comments=""
    )
    return path


def write_pair(
    folder, line="R_GluteusMedius1", bone="rfemur", axis="X", angle=0.8, at=1.0, seconds=2.0
):
    """The paths of motion.txt (every 10 ms) and activity.txt (every 40 ms, from 0.28 s earlier).

    Around `at` seconds into the motion, `line` is fully active and `bone` is turned by `angle`
    radians about `axis`. X points right, Y up and Z backwards, so the defaults flex the right hip.
    """
    time = np.arange(round(100 * seconds) + 1) / 100
    labels = [f"pelvis.Pos{a}" for a in "XYZ"] + [f"{b}.Rot{a}" for b in BONES for a in "XYZ"]
    values = np.zeros((len(time), len(labels)))
    values[:, 1] = 0.95
    values[:, labels.index(f"{bone}.Rot{axis}")] = angle * pulse(time, at)
    motion = write_table(folder / "motion.txt", labels, time, values)
    time = np.arange(-7, round(25 * seconds) + 2) / 25
    values = np.full((len(time), len(ACTION_LINES)), REST)
    values[:, ACTION_LINES.index(line)] += (1 - REST) * pulse(time, at)
    return motion, write_table(folder / "activity.txt", ACTION_LINES, time, values)


def write_mocap(path, trial, plates=(), extra=None, pivot=(0, 0, 0), held=(), rows=slice(None)):
    """A mocap-module file of a 100 Hz trial, with `plates` as FP1, FP2 and moments about `pivot`.

    A hidden marker is a signed zero, or its last position if its name is in `held`.
    """
    columns = {}
    for name in trial.markers:
        positions = trial.markers[name].copy()
        for k in np.flatnonzero(np.isnan(positions[:, 0])):
            positions[k] = positions[k - 1] if name in held and k else (0.0, -0.0, -0.0)
        columns |= {f"{name}.Pos{a}": x for a, x in zip("XYZ", positions.T, strict=True)}
    for n, plate in enumerate(plates, 1):
        force, point, torque = plate.at(trial.time, 0.01).transpose(1, 0, 2)
        parts = {"Cop": point, "For": force, "Mom": np.cross(point - pivot, force) + torque}
        for part, values in parts.items():
            columns |= {f"FP{n}.{part}{a}": x for a, x in zip("XYZ", values.T, strict=True)}
    columns = {key: x for key, x in (columns | (extra or {})).items() if x is not None}
    values = np.column_stack(list(columns.values()))
    return write_table(path, list(columns), (trial.time - trial.time[0])[rows], values[rows])
