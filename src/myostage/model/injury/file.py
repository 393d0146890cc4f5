"""The file that an injured model is kept in. It names the model, and does not hold it."""

import json
from dataclasses import dataclass
from pathlib import Path

import msgspec

from myostage.model.injury.kinds import Injury
from myostage.model.spec import ModelSpec, SubjectSpec
from myostage.support.errors import MyostageError

KIND = "injured model"
VERSION = 1


@dataclass
class InjuredSpec:
    model: str
    model_file: str | None  # none: the built-in body
    injuries: list[Injury]
    subject: SubjectSpec | None = None


def write_injured(path: Path, spec: ModelSpec) -> None:
    source = None if spec.source is None else str(spec.source.resolve())
    fields = msgspec.to_builtins(InjuredSpec(spec.name, source, list(spec.injuries), spec.subject))
    content = {"kind": KIND, "format_version": VERSION, **fields}
    path.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n", encoding="utf-8")


def parse_injured(text: str, path: Path) -> InjuredSpec | None:
    """None if the JSON is of some other kind."""
    if f'"{KIND}"' not in text:
        return None
    try:
        content = msgspec.json.decode(text, type=dict)
        if content.get("kind") != KIND:
            return None
        if (version := content.get("format_version")) != VERSION:
            raise MyostageError(f"format version {version!r} is not known. Update myostage.")
        return msgspec.convert(content, InjuredSpec)
    except msgspec.MsgspecError as error:
        raise MyostageError(
            f"{path}: the injured model is damaged ({error}). Save it again."
        ) from None
    except MyostageError as error:
        raise MyostageError(f"{path}: {error}") from None


def saved_injuries(entry: object, path: Path) -> list[Injury]:
    """From the `injury` entry of an analysis summary."""
    try:
        found = entry.get("injuries") if isinstance(entry, dict) else None
        return msgspec.convert(found, list[Injury])
    except msgspec.MsgspecError as error:
        raise MyostageError(f"{path}: its injuries are damaged ({error}). Analyse again.") from None
