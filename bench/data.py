"""Generated data, made at first use and kept for each seed, and the environments of the other packages."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from race import empty, run, script


class Cache(NamedTuple):
    folder: Path
    seed: int

    def made(self, name: str, command: str) -> Path:
        """The folder that a command fills. It gets its name only once it is complete."""
        path = self.folder / f"seed-{self.seed}" / name
        if not path.exists():
            print(f"Making {name}", file=sys.stderr)
            draft = empty(path.with_suffix(".draft"))
            run(f"{command} .", draft)
            draft.rename(path)
        return path

    def records(self, shape: str, rows: int) -> Path:
        return self.made(f"{shape}-{rows}", script("make_job.py", "records", shape, rows, self.seed))

    def job(self, shape: str, rows: int, form: str, files: int = 1) -> Path:
        command = script("make_job.py", form, shape, self.records(shape, rows), -(-rows // files))
        return self.made(f"{shape}-{rows}-{form}-{files}", command)

    def singer(self, shape: str, rows: int, form: str = "singer") -> Path:
        command = script("make_job.py", form, shape, self.records(shape, rows))
        return self.made(f"{shape}-{rows}-{form}", command) / "data.singer"

    def history(self, shape: str, rows: int, copies: int) -> Path:
        command = script("sync.py", "prepare", self.job(shape, rows, "parquet"), copies)
        return self.made(f"{shape}-{rows}-history-{copies}", command)

    def environment(self, requirement: str) -> Path:
        folder = self.folder / requirement.replace("==", "-")
        if not (folder / "ready").exists():
            print(f"Installing {requirement}", file=sys.stderr)
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], check=True, stdout=sys.stderr)
            (folder / "ready").touch()
        return folder
