"""Adds the compiled files to the wheel. ./dev builds them, with a toolchain of its own."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompiledFiles(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("To work on Colonnade, use ./dev build and ./dev run python")
        self._staged = tempfile.TemporaryDirectory()
        python = f"{sys.version_info.major}.{sys.version_info.minor}"
        # pip's build environment would hide the toolchain's own packages.
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [Path(self.root, "dev"), "stage-wheel", python, self._staged.name]
        subprocess.run(list(map(str, command)), env=environment, check=True)
        build_data["force_include"][self._staged.name] = "colonnade"
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staged.cleanup()
