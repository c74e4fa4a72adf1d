"""gluestick diff"""

import json

import pytest

REPORT = """\
new: 1 same, 1 changed, 1 removed, 1 added
  total: 1 changed
    {"id":2}: 7.5 -> 7.25
  removed: {"id":3}
  added: {"id":4}
Differences in 1 of 1 stream.
"""


@pytest.fixture(autouse=True)
def sides(job):
    (job.root / "old.csv").write_text("id,total\n1,5.0\n2,7.5\n3,1\n")
    (job.root / "new.csv").write_text("total,id\n1,4\n7.25,2\n5,1\n")


def test_the_report(gluestick):
    assert gluestick("diff", "old.csv", "new.csv", status=1).stdout == REPORT
    assert gluestick("diff", "old.csv", "old.csv").stdout == "old: 3 same\nNo difference in 1 stream.\n"
    assert gluestick("diff", "old.csv", "new.csv", "-q", status=1).stdout == ""


def test_the_report_as_json(gluestick):
    options = "--json", "--key", "total", "--ignore", "*.id", "--examples", "1"
    report = json.loads(gluestick("diff", "old.csv", "new.csv", *options, status=1).stdout)
    assert report["agree"] is False
    assert [example["row"] for example in report["streams"]["new"]["examples"]] == [{"total": 7.5}, {"total": 7.25}]


def test_trouble_has_a_status_of_its_own(gluestick, job):
    (job.root / "cut.csv").write_text("id,total\n1,5.0\n2")
    assert "line 3" in gluestick("diff", "old.csv", "cut.csv", status=5).stderr
    assert "none.csv" in gluestick("diff", "none.csv", "old.csv", status=3).stderr
    assert "folder" in gluestick("diff", "old.csv", ".", status=2).stderr


def test_data_cannot_steer_the_terminal(gluestick, job):
    (job.root / "new.csv").write_text('id,total,"\x1b[2J\n"\n1,5,\x1b[31m\x9b\n', "utf-8")
    assert not {"\x1b", "\x9b"} & set(gluestick("diff", "old.csv", "new.csv", status=1).stdout)
