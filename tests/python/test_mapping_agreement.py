"""The walk over Python objects is held to the core, on random mappings and rows."""

import json
import random

import gluestick as gs
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

VALUES = {
    "n": [1, 2, 7, None],
    "s": ["1", "007", "b", "True", None],
    "b": [True, False, None],
    "ids": [["b", "1"], ["007"], [], None],
    "o": [{"s": "b", "p": {"n": 7}}, {"s": None, "p": None}, {"s": "1", "p": {"n": 2}}, None],
    "o.s": ["own", None],
    "text": ['{"s": "b", "n": 1}', "{'n': 'two', 'p': {'n': 7}}", "plain", "{broken", None],
}
SOURCES = [*VALUES, "o.p", "o.p.n", "o.absent", "s.x", "text.s", "text.n", "text.p.n", "absent"]
IDS = ["n", "s", "ids", "o.p.n", "text.n", "text.s"]
TABLE = {"id": ["1", "7", "b", "b", "007", None], "n": [1, 1, 2, 1, None, 7], "v": ["x", None, "y", "z", "w", "u"]}
CONSTANTS = ["k", 3, True, None, ["k", "l"], {"k": "l"}]


def random_source(rng, depth):
    form = rng.choice(["field"] * 3 + ["const", "lookup", "pick", "pattern"] + ["list", "object"] * (depth < 3))
    if form == "field":
        return rng.choice([*SOURCES, None])
    if form == "const":
        return {"const": rng.choice(CONSTANTS)}
    if form == "lookup":
        entries = {key: rng.choice(CONSTANTS[:4]) for key in rng.sample(["1", "7.0", "b", "True", "false"], 3)}
        return {"lookup": {"src": rng.choice(SOURCES), "map": entries}}
    if form == "pick":
        options = {"objects": "t", "id_field": "id", "filter_ids": rng.choice(["rec." + rng.choice(IDS), "s", "7"])}
        options |= {"target_fields": rng.choice(["v", ["v", "n"]]), "is_list": rng.random() < 0.5}
        return {"pick": options | {"partition_key": rng.choice([None, "n"])}}
    if form == "pattern":
        return {"pickregex": {"regex_field": rng.choice(["n|s", "b", "none"]), "return_as_cf": rng.random() < 0.5}}
    parts = [random_source(rng, depth + 1) for _ in range(rng.randrange(4))]
    return parts if form == "list" else dict(zip("xyz", parts, strict=False))


def random_case(seed):
    rng = random.Random(seed)
    rows = [{name: rng.choice(values) for name, values in VALUES.items()} for _ in range(6)]
    rows.append({name: values[0] for name, values in VALUES.items()})
    return rows, {name: random_source(rng, 0) for name in "pqr"}


def without_nulls(value):
    """Structs cannot tell a null field from an absent one."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def exported(table, folder):
    gs.to_export(table, "out", folder, export_format="jsonl")
    lines = (folder / "out.jsonl").read_text().splitlines()
    return json.dumps([without_nulls(json.loads(line)) for line in lines], sort_keys=True)


def json_columns(rows):
    fields = [pa.field(name, pa.string(), metadata={"ARROW:extension:name": "arrow.json"}) for name in VALUES]
    return pa.table([[json.dumps(row[name]) for row in rows] for name in VALUES], schema=pa.schema(fields))


@pytest.mark.parametrize("seeds", [range(start, start + 100) for start in range(0, 300, 100)], ids=str)
def test_frames_agree(seeds, tmp_path):
    for seed in seeds:
        rows, mapping = random_case(seed)
        table = pl.DataFrame(TABLE)
        walked = gs.map_fields_df(pd.DataFrame(rows, dtype=object), mapping, {"t": table})
        expected = exported(walked, tmp_path)
        for source in pl.DataFrame(rows), json_columns(rows):
            mapped = gs._core.map_table(source, json.dumps(mapping), (("t", table),))
            assert exported(mapped, tmp_path) == expected, (seed, mapping)
        for frame in pl.DataFrame(rows), pl.LazyFrame(rows):
            assert exported(gs.map_fields_df(frame, mapping, {"t": table}), tmp_path) == expected, (seed, mapping)


def test_rows_agree_with_frames_but_for_hotglues_differences():
    compared = 0
    for seed in range(600):
        rows, mapping = random_case(seed)
        text = json.dumps(mapping)
        if any(word in text for word in ('"is_list": false', '"filter_ids": "s"', '"none"')):
            continue
        tables = {"t": pd.DataFrame(TABLE, dtype=object)}
        frame = gs.map_fields_df(pd.DataFrame(rows, dtype=object), mapping, tables)
        for row, of_frame in zip(
            rows, frame[[name for name in mapping if name in frame]].to_dict("records"), strict=False
        ):
            assert pruned(gs.map_fields(row, mapping, tables)) == pruned(of_frame), (seed, mapping)
            compared += 1
    assert compared > 2000


def pruned(value):
    """A row keeps the null of a pick or a constant, and so the objects and lists around it."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := pruned(item)) is not None} or None
    if isinstance(value, list):
        return [kept for item in value if (kept := pruned(item)) is not None] or None
    return value
