"""Data sets, each generated once for a seed and then kept."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Literal, NamedTuple

# `frames` has table.arrow in place of input files. `changed` and `updates` are CSV of a later sync: all rows with
# every tenth changed, and those tenth rows alone.
Form = Literal["csv", "parquet", "frames", "changed", "updates"]


class Dataset(NamedTuple):
    shape: str
    rows: int  # in each stream
    files: int = 1  # for each stream
    times_columns: int = 1
    times_streams: int = 1

    @property
    def name(self) -> str:
        """Equal for data sets that have the same records."""
        more = f"+{self.times_columns}c{self.times_streams}s" if self.times_columns * self.times_streams > 1 else ""
        return f"{self.shape}{more}-{self.rows}"


class Cache(NamedTuple):
    folder: Path
    seed: int

    def records(self, dataset: Dataset) -> Path:
        return self.folder / f"{dataset.name}-{self.seed}.jsonl"

    def job(self, dataset: Dataset, form: Form) -> Path:
        """A job folder, generated at first use by a process that then gives its memory back."""
        job = self.folder / f"{dataset.name}-{dataset.files}-{form}-{self.seed}"
        if not (job / "ready").exists():
            print(f"Making {job.name}", file=sys.stderr)
            arguments = [json.dumps(dataset), form, str(self.seed), str(self.records(dataset)), str(job)]
            subprocess.run([sys.executable, Path(__file__).with_name("make_dataset.py"), *arguments], check=True)
            (job / "ready").touch()
        return job
