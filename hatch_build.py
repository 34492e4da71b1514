"""Puts scispaCy's tokenizer and abbreviation detector into litrec's wheel, as AllenAI ships them.

scispaCy cannot be a dependency: it asks for Python 3.12 or older, for the sake of its entity
linker's libraries. These modules need only spaCy.
"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

RELEASE = "scispacy==0.6.2"
SHA256 = "4a4d38948c95e7233a31bc42751336f4fda0da3a554dd5f29197a2d2eef42452"
MODULES = ("__init__", "abbreviation", "consts", "custom_tokenizer", "version")


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        (pinned := folder / "pinned.txt").write_text(f"{RELEASE} --hash=sha256:{SHA256}")
        options = ["--no-deps", "--ignore-requires-python", "-r", str(pinned), "-d", str(folder)]
        subprocess.run([sys.executable, "-m", "pip", "download", *options], check=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wanted = {f"scispacy/{name}.py": f"scispacy/{name}.py" for name in MODULES}
            wanted |= {each: "scispacy/LICENSE" for each in wheel.namelist() if "LICENSE" in each}
            for member, place in wanted.items():
                build_data["force_include"][wheel.extract(member, folder)] = place

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
