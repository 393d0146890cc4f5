"""`myostage demo --text`."""

import myostage
from myostage.cli.output import new_table, out, print_json, print_verdict, progress_bar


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
