"""A folder goes back and forth between hotglue's package and ours."""

import json
import sys
from pathlib import Path

import pytest

JOB = Path(__file__).with_name("hotglue_job.py")
HOTGLUE = Path(__file__).parents[2] / "build/peers/gluestick/bin/python"


@pytest.mark.parametrize("stored_as", ["parquet", "csv"])
def test_no_row_is_lost_or_sent_twice(job, run, stored_as):
    job.snapshots.mkdir(exist_ok=True)
    for sync, python in enumerate([HOTGLUE, sys.executable, HOTGLUE, sys.executable, sys.executable, HOTGLUE], 1):
        ids = range(1, 2 * sync + 5)
        expected = {
            "sent": list(ids) if sync == 1 else [sync, *ids[-2:]],
            "stored": [[id, id if id <= sync else 0] for id in ids],
        }
        report = json.loads(run([python, JOB, str(sync), stored_as]).splitlines()[-1])
        assert report == dict.fromkeys(["read", "flat", "numbers", "lines", "nested"], expected), f"sync {sync}"
