"""`myostage model`."""

import math
from typing import Annotated, Any

import typer

import myostage
from myostage.cli.output import AsJson, new_table, out, print_json

app = typer.Typer(help="Look into a model.", no_args_is_help=True)


@app.command()
def info(
    model: Annotated[
        str | None, typer.Argument(help="An .osim or MJCF file. Without it, the built-in body.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a model's coordinates, muscles and markers, and what in its file is ignored."""
    facts = myostage.load_model(model).info()
    if as_json:
        print_json(facts)
        return
    counts = ", ".join(
        f"{count} {what.replace('_', ' ')}" for what, count in facts["counts"].items()
    )
    out.print(f"{facts['name']} ({facts['format']}, {facts['mass_kg']:.2f} kg): {counts}\n")
    table = new_table("Coordinate", "Default", "From", "To", "Unit", "")
    for coordinate in facts["coordinates"]:
        table.add_row(*_row(coordinate))
    out.print(table)
    for key, separator in (
        ("muscles", ", "),
        ("markers", ", "),
        ("ignored", "\n"),
        ("changes", "\n"),
    ):
        if facts[key]:
            out.print(f"\n{key.capitalize()}", style="bold")
            out.print(separator.join(facts[key]))


def _row(coordinate: dict[str, Any]) -> list[str]:
    angle = coordinate["unit"] == "rad"
    values = [
        "" if value is None else f"{math.degrees(value):.1f}" if angle else f"{value:.3f}"
        for value in (coordinate["default"], *coordinate["range"])
    ]
    state = "locked" if coordinate["locked"] else "clamped" if coordinate["clamped"] else ""
    state = f"follows {coordinate['follows']}" if coordinate["follows"] else state
    return [coordinate["name"], *values, "deg" if angle else "m", state]
