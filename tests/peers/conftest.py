"""`make test-peers` installs the peers and runs these tests. Plain pytest skips them, by their file names."""

import json
import subprocess
from pathlib import Path

import pytest

ENVIRONMENTS = Path(__file__).parents[2] / "build/peers"


@pytest.fixture
def peer(job):
    """Gives the command line of a program in a package's environment, with its configuration."""

    def command(package, program, *arguments, **config):
        path = job.root / f"{package}.json"
        path.write_text(json.dumps(config))
        return [ENVIRONMENTS / package / "bin" / program, *arguments, "--config", path]

    return command


@pytest.fixture
def run(monkeypatch):
    """Runs a command that must succeed, and returns its output."""
    # The peers must not find packages of the tests' own environment.
    monkeypatch.delenv("PYTHONPATH")

    def output_of(command, given=b""):
        done = subprocess.run(command, input=given, capture_output=True, timeout=300)
        assert done.returncode == 0, done.stderr.decode()[-3000:]
        return done.stdout

    return output_of
