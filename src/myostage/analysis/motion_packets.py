"""A motion as the packets that an MSMS sender or D-Flow would have made of it.

Each packet has its frame's time. A frame with no pose is left out.
"""

from collections.abc import Iterator

import numpy as np

from myostage.analysis.components import WALTER_REED
from myostage.analysis.dof_names import DofNames
from myostage.analysis.from_dflow import bones_of_pose
from myostage.analysis.hbm_muscles import lines_by_muscle
from myostage.analysis.motion import Motion
from myostage.analysis.polar_shoulder import wrapped
from myostage.analysis.retarget import figure_of
from myostage.formats.hbm import ACTION_LINES
from myostage.model.model import parts_of
from myostage.streams.packets import Command, Packet
from myostage.support.arrays import Floats, Ints
from myostage.support.errors import MyostageError


def msms_packets(motion: Motion, named: bool = False) -> Iterator[Packet]:
    """With the Walter Reed numbers, or else with the model's own names, which only JSON holds."""
    names, rows = DofNames(motion.model), _posed(motion)
    joints: dict[str | int, tuple[str, ...]] = (
        {name: (name,) for name in motion.model.coordinate_names}
        if named
        else {
            n: dofs for n, dofs in WALTER_REED.joints.items() if any(map(names.coordinates, dofs))
        }
    )
    if not joints:
        raise MyostageError(
            f"No joint of the model {motion.model.name} has a Walter Reed number. Send its "
            "coordinates by name, by adding ?form=json to the URL."
        )
    dofs = [dof for each in joints.values() for dof in each]
    values = np.nan_to_num(names.read(motion.angles[rows], dofs))
    values = np.where([names.slides(dof) for dof in dofs], values, wrapped(values))

    def packet(row: int, frame: Floats) -> Packet:
        rest = iter(frame.tolist())
        commands = [Command(n, "motion", [next(rest) for _ in each]) for n, each in joints.items()]
        return Packet(arrived=0.0, time=float(motion.time[row]), commands=commands)

    return map(packet, rows, values)


def dflow_packets(motion: Motion) -> Iterator[Packet]:
    """An action line takes the mean of the muscles that it colours, unless the motion has it."""
    rows, activities = _posed(motion), _by_line(motion)
    bones = bones_of_pose(figure_of(motion.model, motion.name), motion.angles[rows])
    return (
        Packet(
            arrived=0.0,
            time=float(motion.time[row]),
            activations={line: float(values[row]) for line, values in activities.items()},
            bones={name: values[k] for name, values in bones.items()},
        )
        for k, row in enumerate(rows)
    )


def _posed(motion: Motion) -> Ints:
    angles = motion.angles[:, parts_of(motion.model).independent]
    rows = np.flatnonzero(~np.isnan(angles).any(axis=1))
    if not len(rows):
        raise MyostageError(f"{motion.name} has no frame with a whole pose to send.")
    return rows


def _by_line(motion: Motion) -> dict[str, Floats]:
    if (known := motion.activations) is None:
        return {}
    sources = {line: [line] for line in ACTION_LINES if line in known}
    for muscle, lines in lines_by_muscle(known.names).items():
        for line in lines:
            sources.setdefault(line, []).append(muscle)
    return {line: np.mean([known[n] for n in names], axis=0) for line, names in sources.items()}
