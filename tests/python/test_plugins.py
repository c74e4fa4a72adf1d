"""Post-process plugins, which `to_export` runs."""

import json
import textwrap

import gluestick as gs
import pandas as pd
import polars as pl
import pydantic
import pytest


class User(pydantic.BaseModel):
    id: int


@pytest.fixture
def plugin(job):
    def write(body, stream="users"):
        (job.root / "plugins").mkdir(exist_ok=True)
        code = "def main(context, df, model, keys, config):\n" + textwrap.indent(textwrap.dedent(body), "    ")
        (job.root / "plugins" / f"{stream}_post_process.py").write_text(code)

    return write


def test_a_plugin_changes_the_export_and_not_the_frame(job, plugin, monkeypatch):
    monkeypatch.setenv("TENANT", "acme")
    monkeypatch.setenv("HG_UNIFIED_OUTPUT_USERS", "People")
    job.snapshots.mkdir()
    (job.snapshots / "tenant-config.json").write_text(json.dumps({"plan": "gold"}))
    plugin("""
        df.loc[0, "id"] = 2
        df["tenant"], df["_plan"], df["tags"] = context["tenant_id"], config["plan"], [["a"]]
        keys.append("tenant")
        return df, model, keys
    """)
    frame, keys = pd.DataFrame({"id": [1]}), ["id"]
    gs.to_export(frame, "users", job.output, keys, User)
    assert job.records() == [{"id": 2, "tenant": "acme", "_plan": "gold", "tags": ["a"]}]
    assert (job.lines()[0]["stream"], job.lines()[0]["key_properties"]) == ("People", ["id", "tenant"])
    assert (frame.to_dict("list"), keys) == ({"id": [1]}, ["id"])


def test_added_columns_join_the_model(plugin):
    plugin("return df.assign(score=0.5), model, keys")
    _, model, _ = gs.execute_custom_plugins("users", pd.DataFrame({"id": [1], "old": [1]}), User, [], None)
    assert model(id=1, score="2").model_dump() == {"id": 1, "score": 2.0}


def test_only_the_plugin_of_the_stream_runs(job, plugin):
    plugin("raise RuntimeError", stream="others")
    plugin("raise RuntimeError", stream="../users")
    for stream in "users", "../users":
        gs.to_export(pd.DataFrame({"id": [1]}), stream, job.output)
    assert job.records() == [{"id": 1}] * 2


def test_a_plugin_is_skipped_aloud_for_polars(job, plugin, caplog):
    plugin("raise RuntimeError")
    gs.to_export(pl.DataFrame({"id": [1]}), "users", job.output)
    assert job.records() == [{"id": 1}]
    assert "users_post_process.py is not run" in caplog.text


@pytest.mark.parametrize(("body", "error"), [("return df", gs.ArgumentError), ("return df['absent']", KeyError)])
def test_a_failing_plugin_stops_the_export(job, plugin, body, error):
    plugin(body)
    with pytest.raises(error):
        gs.to_export(pd.DataFrame({"id": [1]}), "users", job.output)
    assert not job.output.exists()


def test_a_plugin_needs_a_main(job):
    (job.root / "plugins").mkdir()
    (job.root / "plugins/users_post_process.py").write_text("")
    with pytest.raises(gs.ArgumentError, match=r"users_post_process\.py has no function main"):
        gs.to_export(pd.DataFrame({"id": [1]}), "users", job.output)
