"""Every feature: its data, and how each interface, hotglue's package and the peers run it."""

import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

from datasets import Form

import commands
from commands import FRAMES, gluestick

INTERFACES = {"pandas": "pandas", "polars": "Polars", "lazy": "Lazy", "typescript": "TypeScript", "command": "Command"}


class Step(NamedTuple):
    command: str
    form: Form


Steps = list[Step]  # They run in one job folder, and the last is timed.


@dataclass(frozen=True)
class Feature:
    name: str
    shape: str
    ours: dict[str, Steps]  # by interface
    peers: list[Steps] = field(default_factory=list)
    hotglue: tuple[str, ...] = ()  # the interfaces of ours that its package has
    any_shape: bool = False
    reads_files: bool = False
    one_column: bool = False
    is_call: bool = True  # or else a whole job


def call(
    name: str,
    shape: str,
    form: Form = "frames",
    *,
    frames: tuple[str, ...] = FRAMES,
    hotglue: tuple[str, ...] = ("pandas",),
    typescript: bool = True,
    command: Steps | None = None,
    peer: bool = True,
    earlier: str | None = None,
    any_shape: bool = False,
    one_column: bool = False,
) -> Feature:
    """A feature of calls/. `earlier` names a call that another process makes first."""
    calls = [earlier, name] if earlier else [name]
    ours = {frame: [Step(commands.python("time_call.py", f"{c} {frame}"), form) for c in calls] for frame in frames}
    if typescript:
        ours["typescript"] = [Step(commands.node("time_call.mjs", c), form) for c in calls]
    if command:
        ours["command"] = command
    peers = [[Step(commands.python("time_call.py", f"{name} peer"), form)]] if peer else []
    return Feature(name, shape, ours, peers, hotglue, any_shape, form != "frames", one_column)


def exporting(options: str, *forms: Form) -> Steps:
    return [Step(gluestick(f"export {options}"), form) for form in forms]


def export(format: str) -> Feature:
    command = exporting(f"--format {format}", "csv")
    return call(f"export_{format}", "flat", hotglue=FRAMES, command=command, any_shape=True)


def main_job(form: Form) -> Feature:
    ours = {interface: [Step(command, form)] for interface, command in commands.MAIN_JOB.items()}
    peers = [[Step(command, form)] for command in commands.MAIN_JOB_PEERS.values()]
    return Feature(f"main_job_{form}", "flat", ours, peers, FRAMES, any_shape=True, reads_files=True, is_call=False)


def singer_input(name: str, command: str) -> Feature:
    ours, *peers = (
        [Step(commands.MAKE_SINGER, "csv"), Step(c, "csv")] for c in (command, *commands.SINGER_PEERS.values())
    )
    return Feature(name, "flat", {"command": ours}, peers, any_shape=True, is_call=False)


MAP_ROWS = exporting(f"--map {shlex.quote(str(commands.HERE / 'calls/row_mapping.json'))}", "csv")
MERGE = exporting("--snapshot --output {job}/earlier", "csv") + exporting("--snapshot", "updates")
DROP = exporting("--changed-only --output {job}/earlier", "csv") + exporting("--changed-only", "changed")
VALUES = ("pandas",)  # Calls on plain Python values count as pandas', as scripts use them on its rows.

FEATURES = {
    feature.name: feature
    for feature in [
        call("read_csv_typed", "flat", "csv", hotglue=FRAMES, any_shape=True),
        call("read_csv_untyped", "flat", "csv", hotglue=FRAMES, any_shape=True),
        call("read_parquet_typed", "flat", "parquet", hotglue=FRAMES, any_shape=True),
        *map(export, ["singer", "csv", "json", "jsonl", "parquet"]),
        call("singer_nested_text", "nested", command=exporting("", "csv")),
        call("singer_objects", "nested", hotglue=FRAMES),
        call("snapshot_merge", "flat", hotglue=FRAMES, command=MERGE, any_shape=True),
        call("drop_redundant", "flat", earlier="first_fingerprints", command=DROP, any_shape=True),
        call("explode_json_to_rows", "nested"),
        call("explode_json_to_cols", "nested"),
        call("map_fields", "flat", frames=VALUES, typescript=False, command=MAP_ROWS, peer=False),
        call("map_fields_df", "flat"),
        call("clean_convert", "nested", frames=VALUES, typescript=False, peer=False),
        call("deep_convert_datetimes", "nested", frames=VALUES, peer=False),
        call("localize_datetime", "flat", one_column=True),
        call("parse_objs", "nested", frames=VALUES, one_column=True),
        main_job("csv"),
        main_job("parquet"),
        singer_input("check_singer", commands.CHECK_SINGER),
        singer_input("load_singer", commands.LOAD_SINGER),
    ]
}
