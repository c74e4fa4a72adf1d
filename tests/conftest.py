"""Every test runs in an empty job folder, which is the working directory."""

import json
import os
from pathlib import Path

import gluestick as gs
import jsonschema
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

SETTINGS = """ROOT_DIR ROOT DEFAULT_EXPORT_FORMAT OUTPUT_FILE_PREFIX USE_CATALOG_SCHEMA INCLUDE_ALL_UNIFIED_FIELDS
    TENANT USER_ID FLOW JOB_ID TAP CONNECTOR_ID ENV_ID GLUESTICK_THREADS GLUESTICK_CHUNK_BYTES
    GLUESTICK_DAYFIRST GLUESTICK_ON_BAD_CELL GLUESTICK_ON_BAD_ROW"""


def field(spec):
    if spec in ("date-time", "date", "time", "singer.decimal"):
        return {"type": ["string", "null"], "format": spec}
    return {"type": [spec, "null"]} if isinstance(spec, str) else spec


class Job:
    def __init__(self, root):
        self.root, self.entries = root, {}
        self.input, self.output, self.snapshots = root / "sync-output", root / "etl-output", root / "snapshots"
        self.input.mkdir(parents=True)

    def csv(self, name, content):
        (self.input / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def parquet(self, name, columns, **metadata):
        pq.write_table(pa.table(columns, metadata=metadata or None), self.input / name)

    def catalog(self, stream, keys=(), /, **fields):
        """Fields are given as a type's name, a format's name or a schema."""
        schema = {"type": "object", "properties": {name: field(spec) for name, spec in fields.items()}}
        self.entries[stream] = {"stream": stream, "schema": schema, "key_properties": list(keys)}
        (self.root / "catalog.json").write_text(json.dumps({"streams": list(self.entries.values())}))

    def lines(self, name="data.singer"):
        def refuse(word):
            raise AssertionError(f"{word} is not JSON")

        *lines, rest = (self.output / name).read_bytes().split(b"\n")
        assert not rest
        return [json.loads(line, parse_constant=refuse) for line in lines]

    def records(self):
        """The Singer records, each checked against the SCHEMA before it."""
        records, validators = [], []
        for message in self.lines():
            if message["type"] == "SCHEMA":
                drafts = jsonschema.Draft4Validator, jsonschema.Draft202012Validator
                validators = [draft(message["schema"]) for draft in drafts]
                for validator in validators:
                    validator.check_schema(message["schema"])
            elif message["type"] == "RECORD":
                for validator in validators:
                    validator.validate(message["record"])
                    assert set(message["record"]) <= set(validator.schema["properties"])
                records.append(message["record"])
        return records


class Kind:
    """The calls that differ between the three kinds of frame."""

    def __init__(self, name):
        self.name = name
        self.frame = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "lazy": pl.LazyFrame}[name]
        self.reader = {"pandas": gs.Reader, "polars": gs.PolarsReader, "lazy": gs.PLLazyFrameReader}[name]

    def read(self, stream, catalog_types=True, **options):
        return to_cells(self.reader().get(stream, catalog_types=catalog_types, **options))


def to_cells(frame):
    if isinstance(frame, pd.DataFrame):
        return {name: [None if pd.isna(v) is True else v for v in frame[name].tolist()] for name in frame.columns}
    return frame.lazy().collect().to_dict(as_series=False)


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    for name in SETTINGS.split():
        monkeypatch.delenv(name, raising=False)
    # So that child processes import the same package.
    monkeypatch.setenv("PYTHONPATH", str(Path(gs.__file__).parents[1]), prepend=os.pathsep)
    job = Job(tmp_path / "job")
    monkeypatch.chdir(job.root)
    return job


@pytest.fixture(params=["pandas", "polars", "lazy"])
def kind(request):
    return Kind(request.param)


@pytest.fixture
def cells():
    """Any kind of frame as a dict of lists, with None for null."""
    return to_cells
