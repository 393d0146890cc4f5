"""The options of `myostage analyze`, some of which other commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

_SUBJECT, _INPUTS = "The subject", "What goes with the trial"
_GUESSES, _GROUND, _FILTER = "What is otherwise worked out", "Ground forces", "Filter and time"


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


Model = Annotated[
    str | None,
    _option(_SUBJECT, "FILE", "An .osim, MJCF, subject or injured model. Else the built-in body."),
]
Static = Annotated[
    Path | None, _option(_SUBJECT, "FILE", "A trial of standing, to fit the model to.")
]
Mass = Annotated[
    float | None, _option(_SUBJECT, "KG", "The subject's mass. Else the file's, or the plates'.")
]
Scale = Annotated[
    bool | None,
    _option(_SUBJECT, None, "Fit the model or not. Else a generic one is.", "--scale/--no-scale"),
]
IkSetup = Annotated[
    Path | None,
    _option(_INPUTS, "XML", "OpenSim's IK set-up: marker weights, coordinate tasks, time range."),
]
Loads = Annotated[Path | None, _option(_INPUTS, "XML", "OpenSim's external-loads file.")]
Forces = Annotated[
    Path | None,
    _option(_INPUTS, "MOT", "A force file. Without --loads, each step finds its own foot."),
]
Emg = Annotated[Path | None, _option(_INPUTS, "FILE", "EMG, as ANC, C3D or a table.")]
Record = Annotated[
    Path | None, _option(_INPUTS, "FILE", "D-Flow's record file, with belt speeds and events.")
]
Markers = Annotated[
    Path | None, _option(_GUESSES, "FILE", "What labels mean, in lines such as LATMAL_R = RANK.")
]
Person = Annotated[
    str | None, _option(_GUESSES, "NAME", "Whose markers to use, where they are named NAME:LASI.")
]
Up = Annotated[str | None, _option(_GUESSES, "AXIS", "The lab's upward axis: y, z, -y and so on.")]
Forward = Annotated[str | None, _option(_GUESSES, "AXIS", "The lab's axis that the subject faces.")]
LengthUnit = Annotated[str | None, _option(_GUESSES, "m|cm|mm", "Overrules the markers' file.")]
AngleUnit = Annotated[str | None, _option(_GUESSES, "degrees|radians", "Overrules a MOT header.")]
Side = Annotated[
    str | None, _option(_GUESSES, "right|left", "For an MSM file's names that have no side.")
]
NoPlates = Annotated[
    bool, _option(_GROUND, None, "Estimate them all, and ignore measured ones.", "--no-plates")
]
FillSteps = Annotated[
    bool | None,
    _option(
        _GROUND,
        None,
        "Estimate the steps that miss a plate. Done unless --loads is given.",
        "--fill-steps/--no-fill-steps",
    ),
]
Floor = Annotated[float | None, _option(_GROUND, "M", "The floor's height.")]
BeltSpeed = Annotated[float | None, _option(_GROUND, "M/S", "A treadmill's speed.")]
Seated = Annotated[bool, _option(_GROUND, None, "A seat carries the subject.", "--seated")]
Cutoff = Annotated[float, _option(_FILTER, "HZ", "Low-pass filter for motion: 6 unless given.")]
ForceCutoff = Annotated[
    float | None, _option(_FILTER, "HZ", "For forces; 0 for none. Else the same as --cutoff.")
]
LongestGap = Annotated[
    float, _option(_FILTER, "S", "Longest gap in a marker to fill: 1 unless given, 0 for none.")
]
Causal = Annotated[
    bool, _option(_FILTER, None, "Filter as live analysis does, with its delay.", "--causal")
]
Start = Annotated[float | None, _option(_FILTER, "S", "First time.", "--from")]
End = Annotated[float | None, _option(_FILTER, "S", "Last time.", "--to")]
