"""Random taps through load and export leave a target as a direct pipe does."""

import os
from random import Random

import gluestick as gs
import jsonschema
import pytest
from random_tap import Target, find_times, from_lines, random_syncs, to_lines

SEEDS = range(int(os.environ.get("TAP_SEEDS", "12")))


def assert_valid(job, text):
    (job.root / "sent.singer").write_text(text, "utf-8")
    assert [str(problem) for problem in gs.check_singer("sent.singer").problems if not problem.is_warning] == []
    validators = {}
    for message in from_lines(text):
        if message["type"] == "SCHEMA":
            validators[message["stream"]] = jsonschema.Draft4Validator(message["schema"])
        elif message["type"] == "RECORD":
            validators[message["stream"]].validate(message["record"])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("staging", ["csv", "parquet"])
def test_the_target_ends_up_as_with_a_direct_pipe(gluestick, job, staging, seed):
    random = Random(f"{staging} {seed}")
    syncs = list(random_syncs(random, 4))
    times = find_times(message for sync in syncs for message in sync)
    direct, staged = Target(times), Target(times)
    for sync in syncs:
        direct.take(sync)
        (job.root / "tap.singer").write_text(to_lines(sync))
        gs.load_singer("tap.singer", format=staging)
        if sync is syncs[-1] or random.random() < 0.6:
            sent = gluestick("export", "--output", "-").stdout
            assert_valid(job, sent)
            staged.take(from_lines(sent))
            assert staged.tables() == direct.tables()
            assert staged.state == direct.state


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
@pytest.mark.parametrize(
    "options", [["--changed-only"], ["--snapshot"], ["--snapshot", "--changed-only"]], ids=" ".join
)
def test_the_target_ends_up_with_the_same_rows(gluestick, job, options, seed):
    """Where fields drift only keys are compared, since a dropped field stays in a row that is not sent again."""
    drifts = seed % 2
    random = Random(f"{options} {seed}")
    syncs = list(random_syncs(random, 5, drifts))
    times = find_times(message for sync in syncs for message in sync)
    direct, staged = Target(times), Target(times)
    for sync in syncs:
        direct.take(sync)
        (job.root / "tap.singer").write_text(to_lines(sync))
        gs.load_singer("tap.singer")
        if random.random() < 0.7:
            sent = gluestick("export", "--output", "-", *options).stdout
            assert_valid(job, sent)
            staged.take(from_lines(sent))
            for stream, rows in direct.tables().items():
                if direct.schemas[stream]["key_properties"]:
                    assert [row["id"] for row in staged.tables()[stream]] == [row["id"] for row in rows]
                    assert drifts or staged.tables()[stream] == rows
