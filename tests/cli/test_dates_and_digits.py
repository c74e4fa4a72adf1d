"""The command guesses no date and loses no digit."""

import pytest

READS = [("head", "t", "--json"), ("export", "--output", "-")]


@pytest.mark.parametrize("words", READS)
def test_an_ambiguous_date_needs_dayfirst(job, gluestick, monkeypatch, words):
    job.csv("t.csv", "due\n03/04/2026\n")
    job.catalog("t", due="date-time")
    monkeypatch.setenv("GLUESTICK_ON_BAD_CELL", "null")
    assert "dayfirst" in gluestick(*words, status=1).stderr
    monkeypatch.setenv("GLUESTICK_DAYFIRST", "false")
    assert "2026-03-04" in gluestick(*words).stdout
    assert "2026-04-03" in gluestick(*words, "--dayfirst").stdout


@pytest.mark.parametrize("words", READS)
def test_every_digit_is_kept(job, gluestick, words):
    job.csv("t.csv", "rate\n0.5\n0.33333333333333333333\n")
    job.catalog("t", rate="number")
    assert '{"rate":0.33333333333333333333}' in gluestick(*words).stdout


def test_the_environment_sets_what_bad_cells_become(job, gluestick, monkeypatch):
    job.csv("t.csv", "n\n1\none\n")
    job.catalog("t", n="integer")
    monkeypatch.setenv("GLUESTICK_ON_BAD_CELL", "null")
    assert gluestick.records() == [{"n": 1}, {}]
    assert "one" in gluestick("export", "--on-bad-cell", "error", status=1).stderr
