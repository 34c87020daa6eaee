"""Puts the grnforge binary in the wheel. GOOS and GOARCH pick the platform, as they do for Go."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The binary is static, so one build suits every Linux.
PLATFORMS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class BinaryHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise RuntimeError("building grnforge from source needs Go (https://go.dev/dl); a wheel does not")
        system, processor, suffix = self.go("env", "GOOS", "GOARCH", "GOEXE").splitlines()
        binary = Path(self.root, "dist", f"{system}-{processor}", f"grnforge{suffix}")
        self.go("build", "-trimpath", "-ldflags=-s -w", "-o", str(binary), "./cmd/grnforge")
        build_data["shared_scripts"][str(binary)] = binary.name
        build_data["pure_python"] = False
        if platform := PLATFORMS.get((system, processor)):
            build_data["tag"] = f"py3-none-{platform}"
        else:
            build_data["infer_tag"] = True

    def go(self, *arguments: str) -> str:
        environment = os.environ | {"CGO_ENABLED": "0"}
        return subprocess.check_output(["go", *arguments], cwd=self.root, env=environment, text=True)
