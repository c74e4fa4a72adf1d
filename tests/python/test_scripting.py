"""Folders, settings, tenant mappings and failures."""

import json
from datetime import date, datetime

import gluestick as gs
import pytest


def test_the_environment_overrides_given_settings(job, monkeypatch):
    monkeypatch.setenv("output_dir", "out/deep")
    monkeypatch.setenv("USER_ID", "ada")
    found = gs.establish_directories({"ROOT_DIR": "r", "output_dir": "unused", "TENANT": "acme", "today": "20240301"})
    day = datetime(2024, 3, 1)
    assert found == ("r", "r/sync-output", "out/deep", "r/snapshots", "ada", None, day, "r/tmp", None)
    assert all((job.root / found[place]).is_dir() for place in (1, 2, 3, 7))
    assert not (job.root / "unused").exists()


def test_a_second_call_takes_the_results_of_the_first():
    """Notebooks pass globals() and assign the results to the same names."""
    names = [
        "ROOT_DIR",
        "base_input_dir",
        "output_dir",
        "snapshot_dir",
        "TENANT",
        "FLOW",
        "today",
        "tmp_dir",
        "config_json",
    ]
    first = gs.establish_directories({})
    assert isinstance(first[6], date)
    assert gs.establish_directories(dict(zip(names, first, strict=True))) == first


def test_bad_settings_are_named(job):
    with pytest.raises(gs.ArgumentError, match="1 March"):
        gs.establish_directories({"today": "1 March"})
    (job.root / "tmp").write_text("")
    with pytest.raises(gs.FileError, match="tmp"):
        gs.establish_directories({})


def test_defaults_fill_absent_and_empty_settings(job):
    defaults = {"region": "eu", "limit": 9, "dry": True, "note": "x"}
    assert gs.load_config_json(None, defaults) == gs.load_config_json("config.json", defaults) == defaults
    (job.root / "config.json").write_text('{"region": "", "limit": 0, "note": null, "own": ""}')
    assert gs.load_config_json("config.json", defaults) == {
        "region": "eu",
        "limit": 0,
        "note": None,
        "own": "",
        "dry": True,
    }


@pytest.mark.parametrize("text", ["[]", '{"a": '])
def test_a_malformed_config_is_named(job, text):
    (job.root / "config.json").write_text(text)
    with pytest.raises(gs.DataError, match=r"config\.json"):
        gs.load_config_json("config.json", {})


def test_the_order_of_precedence_among_variables(job, monkeypatch):
    monkeypatch.setenv("TENANT", "acme.eu")
    job.snapshots.mkdir()
    metadata = {"plan": "gold", "day": "stored", "tenant": "stored"}
    (job.snapshots / "tenant-config.json").write_text(json.dumps({"hotglue_metadata": {"metadata": metadata}}))
    variables = gs.build_string_format_variables({"day": date(2024, 3, 1), "tenant": "given"}, subtenant_delimiter=".")
    pattern = "{plan} {day} {tenant} {sub_tenant_id} {job_id}"
    assert gs.format_str_safely(pattern, **variables) == "gold 2024-03-01 acme.eu eu {job_id}"
    assert variables["day"] == date(2024, 3, 1)
    assert "plan" not in gs.build_string_format_variables(use_tenant_metadata=False)


def test_variables_are_inserted_literally_and_once():
    assert gs.format_str_safely("{a}{b}{n}", a=r"\1{b}", b="é", n=7) == r"\1{b}é7"


def test_a_failure_is_written_and_raised(job):
    cause = KeyError("é")
    with pytest.raises(gs.GluestickError) as caught:
        gs.exception(cause, job.root / "new", "No account")
    assert caught.value.__cause__ is cause
    assert (job.root / "new/errors.txt").read_text("utf-8") == str(caught.value) == "ERROR: No account. Cause: 'é'"


def test_a_failure_is_raised_even_if_it_cannot_be_written(job, caplog):
    (job.root / "errors.txt").mkdir()
    with pytest.raises(gs.GluestickError, match="ERROR: no rows"):
        gs.exception("no rows", job.root)
    assert "cannot write errors.txt" in caplog.text


def test_an_item_that_is_not_there_is_none():
    assert [gs.get_index_safely(items, -1) for items in ("ab", [], {}, None, float("nan"))] == ["b", *[None] * 4]


def tenant(mapping):
    return {"hotglue_mapping": {"mapping": mapping}}


def test_a_mapping_is_chosen_by_connector(monkeypatch):
    config = tenant(
        {
            "version": "1.0",
            "crm": [{"source": "users", "target": "Contacts", "fields": {"mail": "email"}}],
            "books": [{"source": "bills", "target": "Bills"}],
        }
    )
    assert gs.read_tenant_custom_mapping(config)[1] == {"users": "Contacts", "bills": "Bills"}
    monkeypatch.setenv("TAP", "books")
    assert gs.read_tenant_custom_mapping(config) == ({"bills": {}}, {"bills": "Bills"})
    monkeypatch.setenv("CONNECTOR_ID", "crm")
    assert gs.read_tenant_custom_mapping(config) == ({"users": {"mail": "email"}}, {"users": "Contacts"})


def test_a_mapping_is_chosen_by_flow(capsys):
    config = tenant({"one": {"a/A/1": {"x": "y"}}, "two": {"b/B": {}}})
    assert gs.read_tenant_custom_mapping(config, "one") == ({"a": {"x": "y"}}, {"a": "A/1"})
    assert gs.read_tenant_custom_mapping(config) == gs.read_tenant_custom_mapping({}) == ({}, {})
    assert not gs.should_map_table("a", {})
    assert capsys.readouterr().out == ""


def test_a_target_that_a_later_one_hides_is_named(caplog):
    config = tenant({"flow": {"a/A": {"x": "y"}, "a/B": {"z": "y"}}})
    assert gs.read_tenant_custom_mapping(config) == ({"a": {"z": "y"}}, {"a": "B"})
    assert caplog.messages == ["'a' maps only to its last target, 'B', and not to 'A'"]


@pytest.mark.parametrize(
    ("mapping", "place"),
    [({"flow": {"users": {}}}, "users"), ({"flow": [1]}, "flow"), ({"version": "1.0", "crm": [{"source": 1}]}, "crm")],
)
def test_a_malformed_mapping_is_named(mapping, place):
    with pytest.raises(gs.DataError, match=place):
        gs.read_tenant_custom_mapping(tenant(mapping))
