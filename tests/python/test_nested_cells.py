"""A nested cell that fits its schema takes a short cut, which must change nothing."""

import json
from random import Random

import gluestick as gs
import polars as pl
import pytest

LEAVES = {
    "string": ["a", "", "it's", 'a "b"', "é 東京", "back\\slash", "x" * 40, "7"],
    "integer": [0, -7, 10**30],
    "number": [1.5, -0.0, 80, 1e16, 1e-7],
    "boolean": [True, False],
}
ODD_CELLS = [
    "{'a': 1, 'a': 2}",
    "{'a': 1,}",
    "{'a' : 007}",
    "{'a': 1.}",
    "{'a': 1}x",
    "{'a': true}",
    "{'a': Nonesuch}",
    "{'a': 'b' 'c'}",
    "{'a': -}",
    "{'a': '",
]


def draw_schema(random, depth=0):
    kind = random.choice(
        ["object", "array"] if depth == 0 else [*LEAVES, "object", "array"] if depth < 3 else [*LEAVES]
    )
    schema = {"type": random.choice([kind, [kind, "null"]])}
    if kind == "object":
        schema["properties"] = {name: draw_schema(random, depth + 1) for name in ("a", "b", "it's")}
        return schema | random.choice([{}, {}, {"required": ["a"]}, {"additionalProperties": False}])
    return schema | {"items": draw_schema(random, depth + 1)} if kind == "array" and random.random() < 0.9 else schema


def draw_value(random, schema):
    if random.random() < 0.05:
        return None
    if "properties" in schema:
        names = random.sample(list(schema["properties"]), random.randint(2, 3))
        return {name: draw_value(random, schema["properties"][name]) for name in names}
    if "array" in schema["type"]:
        return [draw_value(random, schema.get("items", {"type": "string"})) for _ in range(random.randrange(3))]
    return random.choice(next(values for kind, values in LEAVES.items() if kind in schema["type"]))


def export(job, schema, cells, lead):
    """Text that starts with a space never takes the short cut."""
    (job.output / "data.singer").unlink(missing_ok=True)
    try:
        gs.to_singer(pl.DataFrame({"v": [lead + cell for cell in cells]}), "t", str(job.output), schema=schema)
    except gs.DataError:
        return "refused"
    return (job.output / "data.singer").read_text("utf-8")


@pytest.mark.parametrize("seed", range(40))
def test_random_cells(job, seed):
    random = Random(seed)
    field = draw_schema(random)
    cells = [random.choice([repr, json.dumps])(draw_value(random, field)) for _ in range(random.choice([1, 30]))]
    schema = {"type": "object", "properties": {"v": field}}
    assert export(job, schema, cells, "") == export(job, schema, cells, " ") != "refused"


@pytest.mark.parametrize("cell", ODD_CELLS)
def test_odd_cells(job, cell):
    schema = {"type": "object", "properties": {"v": {"type": "object", "properties": {"a": {}}}}}
    assert export(job, schema, [cell], "") == export(job, schema, [cell], " ")
