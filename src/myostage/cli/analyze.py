"""`myostage analyze` and `myostage demo --text`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import myostage
from myostage.cli.output import AsJson, new_table, out, print_json, print_verdict, progress_bar

_INPUTS, _FILTER = "What goes with the trial", "Filter and time range"


def analyze(
    trial: Annotated[Path, Argument(help="Markers (.trc) or joint angles (.mot, .sto).")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Folder for the results.")
    ],
    model: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="A scaled .osim model, or MJCF. Without it, the built-in body.",
            rich_help_panel=_INPUTS,
        ),
    ] = None,
    ik_setup: Annotated[
        Path | None,
        Option(
            metavar="XML",
            help="OpenSim's IK set-up: marker weights, coordinate tasks and time range.",
            rich_help_panel=_INPUTS,
        ),
    ] = None,
    loads: Annotated[
        Path | None,
        Option(metavar="XML", help="OpenSim's external-loads file.", rich_help_panel=_INPUTS),
    ] = None,
    forces: Annotated[
        Path | None,
        Option(
            metavar="MOT",
            help="A force file. Without --loads, each plate is given to the nearest foot.",
            rich_help_panel=_INPUTS,
        ),
    ] = None,
    length_unit: Annotated[
        str | None,
        Option(metavar="m|cm|mm", help="Overrules a TRC header.", rich_help_panel=_INPUTS),
    ] = None,
    angle_unit: Annotated[
        str | None,
        Option(metavar="degrees|radians", help="Overrules a MOT header.", rich_help_panel=_INPUTS),
    ] = None,
    cutoff: Annotated[
        float, Option(metavar="HZ", help="Low-pass filter for motion.", rich_help_panel=_FILTER)
    ] = 6.0,
    force_cutoff: Annotated[
        float | None,
        Option(
            metavar="HZ",
            help="Low-pass filter for forces; 0 for none. Without it, the same as --cutoff.",
            rich_help_panel=_FILTER,
        ),
    ] = None,
    causal: Annotated[
        bool,
        Option(
            "--causal",
            help="Filter as live analysis does, with its delay.",
            rich_help_panel=_FILTER,
        ),
    ] = False,
    start: Annotated[
        float | None, Option("--from", metavar="S", help="First time.", rich_help_panel=_FILTER)
    ] = None,
    end: Annotated[
        float | None, Option("--to", metavar="S", help="Last time.", rich_help_panel=_FILTER)
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find joint angles, joint moments and muscle forces for a trial, and judge their quality."""
    with progress_bar() as show:
        show("Reading", None)
        data = myostage.load_trial(
            trial,
            loads=loads,
            forces=forces,
            ik_setup=ik_setup,
            length_unit=length_unit,
            angle_unit=angle_unit,
        )
        result = myostage.analyze(
            myostage.load_model(model),
            data,
            cutoff=cutoff,
            force_cutoff=force_cutoff,
            causal=causal,
            start=start,
            end=end,
            progress=lambda done: show("Analysing", done),
        )
        show("Writing", None)
        result.save(output)
    if as_json:
        print_json(result.summary)
    else:
        out.print(f"Wrote the results to {output}", soft_wrap=True)
        print_verdict(result.summary)


def print_reach(as_json: bool) -> None:
    """Synthesise a reaching trial on the built-in body, analyse it and print the result."""
    from myostage.analysis.synthesis import reaching_trial

    with progress_bar() as show:
        show("Analysing", None)
        model = myostage.load_model()
        result = myostage.analyze(model, reaching_trial(model))
    if as_json:
        print_json(result.summary)
        return
    out.print("The built-in body reaches forward with its right arm, then out with its left.\n")
    joints = new_table("Joint", "Peak moment (N m)")
    for name in (f"{joint}_{side}" for joint in ("shoulder_elv", "elbow_flexion") for side in "rl"):
        joints.add_row(name, f"{abs(result.moments[name]).max():.1f}")
    muscles = new_table("Busiest muscles", "Peak activation", "Peak force (N)", "At (s)")
    for name in sorted(model.muscle_names, key=lambda each: -result.activations[each].max())[:8]:
        activation = result.activations[name]
        when = result.activations.time[activation.argmax()]
        force = result.forces[name].max()
        muscles.add_row(name, f"{activation.max():.2f}", f"{force:.0f}", f"{when:.2f}")
    out.print(joints, "", muscles, "")
    print_verdict(result.summary)
