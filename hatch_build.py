"""Puts the built browser client into wheels, source archives and editable installs."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The project's folder is not on the import path during a build.
_CLIENT = runpy.run_path(str(Path(__file__).parent / "tools" / "client.py"))


class ClientHook(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return [] if _CLIENT["is_current"]() else [_CLIENT["NODE"]]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        _CLIENT["build"]()
        build_data["artifacts"].append("/src/myostage/stage/client/")
