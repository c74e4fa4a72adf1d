"""The tests run the command as pip installs it or, if GLUESTICK_PREFIX is set, the native one installed there."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PREFIX = os.environ.get("GLUESTICK_PREFIX")


class Command:
    words = (
        (f"{PREFIX}/bin/gluestick",)
        if PREFIX
        else (sys.executable, "-c", "from _gluestick_command import main; main()")
    )

    def __call__(self, *arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([*self.words, *map(str, arguments)], timeout=60, **options)
        assert done.returncode == status, done.stderr
        return done

    def start(self, *arguments, **options):
        return subprocess.Popen([*self.words, *arguments], **options)

    def messages(self, *arguments):
        """What an export sends to standard output."""
        return [json.loads(line) for line in self("export", "--output", "-", *arguments).stdout.split("\n")[:-1]]

    def records(self, *arguments):
        return [message["record"] for message in self.messages(*arguments) if message["type"] == "RECORD"]


@pytest.fixture
def gluestick():
    return Command()


@pytest.fixture
def example(job):
    """The job folder, filled with the example's sync."""
    shutil.copy(EXAMPLES / "job/catalog.json", job.root)
    shutil.copytree(EXAMPLES / "job/sync-output", job.input, dirs_exist_ok=True)
    return job


@pytest.fixture
def contents(job):
    """Every file under the job folder, with its bytes, but for the marks that tell the next run why it resends."""
    return lambda: {p: p.read_bytes() for p in job.root.rglob("*") if p.is_file() and ".hash.pending-" not in p.name}
