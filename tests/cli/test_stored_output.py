"""Each file in stored/ is a transcript from the example job: commands after "$ ", their output, any failing status.

Run with GLUESTICK_STORE=1 to store what the commands print now.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def replay(transcript, gluestick):
    """The transcript with what its commands print now."""
    define = f'gluestick() {{ {shlex.join(gluestick.words)} "$@"; }}'
    printed = ""
    for command in re.findall(r"^\$ (.*)", transcript, re.MULTILINE):
        done = subprocess.run(
            ["sh", "-c", f"{define}; exec </dev/null 2>&1; {command}"], stdout=subprocess.PIPE, encoding="utf-8"
        )
        printed += f"$ {command}\n{done.stdout}" + (f"[exit {done.returncode}]\n" if done.returncode else "")
    return printed


def without_times_and_paths(text):
    text = text.replace(os.getcwd(), ".")
    return re.sub(r"\d{8}T\d{6}", "20260301T060000", re.sub(r"in \d+\.\d\d s", "in 0.01 s", text))


@pytest.mark.parametrize("path", sorted(HERE.glob("stored/*.txt")), ids=lambda path: path.stem)
def test_transcript(gluestick, example, path):
    printed = without_times_and_paths(replay(path.read_text("utf-8"), gluestick))
    if os.environ.get("GLUESTICK_STORE"):
        path.write_text(printed, "utf-8")
    assert printed == path.read_text("utf-8")


def test_manual(gluestick, example):
    manual = (HERE.parents[1] / "docs/cli.md").read_text("utf-8")
    transcript = "".join(re.findall(r"^```console\n(.*?)^```", manual, re.MULTILINE | re.DOTALL))
    assert "$ gluestick" in transcript
    printed = re.sub(r"^\[exit \d+\]\n", "", replay(transcript, gluestick), flags=re.MULTILINE)
    assert without_times_and_paths(printed) == transcript
