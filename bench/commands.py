"""The shell commands that the suites time. `{python}` stands for the interpreter, and `{job}` for the job folder."""

import shlex
from pathlib import Path

HERE = Path(__file__).resolve().parent
FRAMES = "pandas", "polars", "lazy"
ENGINES = "polars", "duckdb"


def python(script: str, arguments: str) -> str:
    return f"{{python}} {shlex.quote(str(HERE / script))} {arguments}"


def node(script: str, arguments: str = "") -> str:
    return f"node --expose-gc {shlex.quote(str(HERE / script))} {arguments}"


def gluestick(arguments: str) -> str:
    return f"{{python}} -m gluestick {arguments}"


def on(interpreter: Path, command: str) -> str:
    return command.replace("{python}", shlex.quote(str(interpreter)))


MAIN_JOB = {frame: python("etl.py", frame) for frame in FRAMES} | {
    "typescript": node("etl.mjs"),
    "command": gluestick("export --set tenant=acme --keep-nulls --no-parse-nested"),
}
MAIN_JOB_PEERS = {engine: python("peer.py", f"{engine} {{job}}") for engine in ENGINES}

MAKE_SINGER = gluestick("export --output {job}/tap")
CHECK_SINGER = gluestick("check {job}/tap/data.singer")
LOAD_SINGER = gluestick("load {job}/tap/data.singer --format csv --root {job}/etl-output")
SINGER_PEERS = {engine: python("singer_peer.py", f"{engine} {{job}}/tap/data.singer") for engine in ENGINES}
