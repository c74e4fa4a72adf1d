"""One sync of a job that runs unchanged on hotglue's package and on ours. Prints what it sent and what is stored."""

import json
import sys
from pathlib import Path

import gluestick as gs
import pandas as pd

sync, use_csv = int(sys.argv[1]), sys.argv[2] == "csv"
# Each sync adds two rows, and changes the row that has its number.
ids = range(1, 2 * sync + 5)
versions = [id if id <= sync else 0 for id in ids]
flat = {
    "id": [f"k{id}" for id in ids],
    "version": versions,
    "name": [None if id % 3 == 0 else f'Åse "{id}", Ltd' for id in ids],
    "amount": [None if id == 2 else id / 8 for id in ids],
    "active": [id % 2 == 0 for id in ids],
    "seen": pd.to_datetime([f"2024-03-{id:02} 12:00:00.25" for id in ids], utc=True),
}
nested = {"place": [{"floor": version, "wing": "A"} for version in versions], "tags": [["a", str(id)] for id in ids]}
# Each package's reader has its own dtypes.
pd.DataFrame(flat).to_parquet("sync-output/read-20240301T000000.parquet")
types = {"id": "string", "version": "integer", "name": "string", "amount": "number", "active": "boolean"}
fields = {name: {"type": [kind, "null"]} for name, kind in types.items()}
fields["seen"] = {"type": ["string", "null"], "format": "date-time"}
entry = {"stream": "read", "tap_stream_id": "read", "schema": {"properties": fields}}
Path("catalog.json").write_text(json.dumps({"streams": [entry]}))
streams = {
    "read": (gs.Reader("sync-output", ".").get("read", catalog_types=True), ["id"]),
    "flat": (pd.DataFrame(flat), ["id"]),
    "numbers": (pd.DataFrame({"id": ids, "version": versions, "price": [id * 1.5 for id in ids]}), ["id"]),
    "lines": (pd.DataFrame({"order": "A", "id": ids, "version": versions}), ["order", "id"]),
    "nested": (pd.DataFrame({"id": ids, "version": versions} | nested), ["id"]),
}

report = {}
for name, (frame, keys) in streams.items():
    sent = gs.drop_redundant(frame, name, "snapshots", keys, use_csv=use_csv)
    stored = gs.snapshot_records(sent, name, "snapshots", keys, use_csv=use_csv and name != "nested")
    numbers = [[int(str(id).lstrip("k")) for id in rows["id"]] for rows in (sent, stored)]
    report[name] = {
        "sent": sorted(numbers[0]),
        "stored": sorted(zip(numbers[1], map(int, stored["version"]), strict=True)),
    }
    if name == "nested":
        assert [place["floor"] for place in stored["place"]] == stored["version"].tolist()
        assert [list(tags) for tags in stored["tags"]] == [["a", str(id)] for id in numbers[1]]
print(json.dumps(report))
