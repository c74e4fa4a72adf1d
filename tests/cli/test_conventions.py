"""Signals, pipes, terminals and what the command costs."""

import contextlib
import fcntl
import os
import pty
import re
import resource
import signal
import struct
import subprocess
import sys
import termios
import time

import gluestick as gs
import pytest


@pytest.fixture
def large(job):
    """More output than a pipe holds."""
    job.catalog("rows", ["id"], id="integer")
    job.csv("rows.csv", "id\n" + "".join(f"{n}\n" for n in range(50_000)))


@contextlib.contextmanager
def terminal(width):
    """Yields the descriptor to give a command, and a list that afterwards holds what it printed."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    printed = []
    yield theirs, printed
    os.write(theirs, b"\0")
    text = b""
    while not text.endswith(b"\0"):
        text += os.read(ours, 65536)
    printed.append(text[:-1].decode())
    os.close(theirs)
    os.close(ours)


def test_version(gluestick):
    assert gluestick("--version").stdout == f"gluestick {gs.__version__}\n"
    assert subprocess.check_output([sys.executable, "-m", "gluestick", "-V"], text=True) == gluestick("-V").stdout


def test_root_defaults_to_the_environments(gluestick, example, monkeypatch):
    monkeypatch.chdir(example.root.parent)
    monkeypatch.setenv("ROOT_DIR", "job")
    assert gluestick("export", "--quiet").stderr == ""
    assert len(example.records()) == 5


@pytest.mark.parametrize("words", [["export", "-o", "-", "--changed-only"], ["head", "rows", "-n", "50000"]])
def test_a_closed_pipe_ends_the_run_quietly(gluestick, large, words):
    with gluestick.start(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == 128 + signal.SIGPIPE
    assert len(gluestick.records("--changed-only")) == 50_000


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_takes_back_an_export_that_waits_for_its_target(gluestick, large, contents, job, stop):
    before = contents()
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(job.root)}}
    # A shell that runs the tests in the background has them ignore SIGINT.
    restore = lambda: signal.signal(stop, signal.SIG_DFL)  # noqa: E731
    with gluestick.start("export", "-o", "-", "--snapshot", "--changed-only", preexec_fn=restore, **options) as run:
        run.stdout.readline()
        run.send_signal(stop)
        assert run.wait(10) == -stop
        assert run.stderr.read() == b"gluestick: interrupted\n"
    assert contents() == before


def test_ctrl_c_stops_a_load_whose_tap_is_silent(gluestick, contents):
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with gluestick.start("load", stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=restore) as run:
        # More than a pipe holds, so the command is reading by the time this returns.
        run.stdin.write(b'{"type":"RECORD","stream":"rows","record":{"id":1}}\n' * 30_000)
        run.stdin.flush()
        run.send_signal(signal.SIGINT)
        assert run.wait(10) == -signal.SIGINT
    assert contents() == {}


def test_a_full_disk_is_a_system_failure(gluestick, large, contents):
    before = contents()
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))  # noqa: E731
    assert "cannot write" in gluestick("export", preexec_fn=limit, status=4).stderr
    assert contents() == before


def test_progress_shows_on_a_terminal_and_is_wiped(gluestick, large, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    with (
        terminal(80) as (screen, printed),
        gluestick.start("export", "-o-", stdout=subprocess.PIPE, stderr=screen) as run,
    ):
        run.stdout.readline()
        time.sleep(0.3)
        run.communicate()
    assert re.search(r"\rrows \[=+\] 100%  288\.9 kB  [\d.]+ [kM]B/s  0:00 left\033\[K", printed[0])
    assert re.search(r"\r\033\[KRead 50,000 rows [^\r]*\r\n$", printed[0])


def test_head_shows_the_columns_that_fit_a_terminal(gluestick, example):
    with terminal(40) as (screen, printed):
        note = gluestick("head", "customers", "-n1", stdout=screen).stderr
    assert printed[0].split() == ["id", "name", "integer", "string", "9007199254740993", "Harbour", "Supplies"]
    assert note == "4 more columns did not fit; see --columns and --json.\n"


def test_load_does_not_wait_for_a_keyboard(gluestick):
    with terminal(80) as (keyboard, _):
        assert "name a file" in gluestick("load", stdin=keyboard, status=2).stderr


def test_load_takes_more_streams_than_the_soft_limit_on_open_files(gluestick, job):
    def lower_the_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    tap = "".join(f'{{"type":"RECORD","stream":"s{n}","record":{{"id":1}}}}\n' for n in range(50))
    gluestick("load", input=tap, preexec_fn=lower_the_limit)
    assert len(list(job.input.glob("*.csv"))) == 50


def test_csv_needs_no_python_library(gluestick, example, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    imported = re.findall(r"\| +(\S+)$", gluestick("export").stderr, re.MULTILINE)
    assert not {"pyarrow", "numpy", "pandas", "polars", "gluestick.reader"} & set(imported)
    assert len(example.records()) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("threads", ["4", "200"])
def test_memory_stays_flat_on_a_wide_csv(gluestick, job, threads):
    job.catalog("rows", **{f"c{n}": "string" for n in range(300)})
    job.csv("rows.csv", ",".join(f"c{n}" for n in range(300)) + "\n" + (",".join(["some text"] * 300) + "\n") * 12_000)
    with gluestick.start("export", "-o", "-", "--threads", threads, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        with open(f"/proc/{run.pid}/status") as status:
            peak_kilobytes = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])
        run.stdout.close()
    assert peak_kilobytes < 64_000
