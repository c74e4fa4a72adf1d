// Python and TypeScript on the same folders. GLUESTICK_PYTHON is a Python that has the package; `make test` sets it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import * as gs from "gluestick-c";
import { copyExampleJob, frameOf, inJobFolders, largeFrame, records, text, write, writeCatalog } from "./support.mjs";

inJobFolders();

const PYTHON = process.env.GLUESTICK_PYTHON;
const withPython = { skip: !PYTHON && "GLUESTICK_PYTHON is not set" };
const python = (...lines) =>
  execFileSync(PYTHON, ["-c", ["import gluestick as gs, pandas as pd", ...lines].join("\n")], { encoding: "utf8" });

test("both write the same Singer bytes, from CSV and from each other's Parquet", withPython, () => {
  copyExampleJob();
  const exportAll = (input, output) => {
    const reader = new gs.Reader(input);
    for (const stream of reader.keys()) {
      const frame = reader.get(stream, { catalogTypes: true });
      const keys = reader.getPk(stream);
      gs.toExport(frame, stream, output, { keys });
      gs.toExport(frame, stream, output, { keys, schema: gs.getCatalogSchema(stream), keepNullFields: true });
      gs.toExport(frame, stream, output, { keys, exportFormat: "parquet" });
    }
  };
  exportAll("sync-output", "node");
  python(
    "for source, output in ('sync-output', 'python'), ('node', 'python-again'):",
    "  reader = gs.Reader(source)",
    "  for stream in reader:",
    "    frame, keys = reader.get(stream, catalog_types=True), reader.get_pk(stream)",
    "    gs.to_export(frame, stream, output, keys)",
    "    gs.to_export(frame, stream, output, keys, schema=gs.get_catalog_schema(stream), keep_null_fields=True)",
    "    gs.to_export(frame, stream, output, keys, export_format='parquet')",
  );
  exportAll("python", "node-again");
  assert.equal(records("node/data.singer").length, 10);
  for (const other of ["python", "python-again", "node-again"]) {
    // Python has two kinds of number, and JavaScript one.
    const asInJavaScript = text(`${other}/data.singer`).replace(/("(?:total|price)":\d+)\.0\b/g, "$1");
    assert.equal(asInJavaScript, text("node/data.singer"), other);
  }
});

test("each opens the other's snapshots and fingerprints", withPython, () => {
  const rows = [
    { id: 1, name: "a" },
    { id: 2, name: "b" },
  ];
  gs.snapshotRecords(frameOf(...rows), "parquet", "snapshots");
  gs.snapshotRecords(frameOf(...rows), "csv", "snapshots", "id", false, true);
  gs.dropRedundant(frameOf(...rows), "sent", "snapshots", "id");
  gs.commit();
  const printed = python(
    "batch = pd.DataFrame({'id': [2, 3], 'name': ['b', 'c']})",
    "for name in 'parquet', 'csv':",
    "  print(gs.snapshot_records(batch, name, 'snapshots', use_csv=name == 'csv')['id'].tolist())",
    "print(gs.drop_redundant(batch, 'sent', 'snapshots', 'id')['id'].tolist())",
  );
  assert.equal(printed, "[1, 2, 3]\n[1, 2, 3]\n[3]\n");
  const all = [...rows, { id: 3, name: "c" }];
  for (const name of ["parquet", "csv"]) assert.deepEqual(gs.readSnapshots(name, "snapshots").toRecords(), all);
  assert.equal(gs.dropRedundant(frameOf(...all), "sent", "snapshots", "id").height, 0);
  gs.commit();
});

test("bad input has the same message in both", withPython, () => {
  writeCatalog("items", { n: { type: "integer" } });
  write("sync-output/items.csv", "n\n1\nmany\n");
  const message = python(
    "try: gs.Reader().get('items', catalog_types=True)",
    "except gs.GluestickError as error: print(error, end='')",
  );
  assert.throws(() => new gs.Reader(undefined, process.cwd()).get("items", { catalogTypes: true }), {
    name: "GluestickError",
    message,
  });
});

test("bytes, and far dates in Parquet's INT96, reach the exports", withPython, () => {
  fs.mkdirSync("sync-output");
  python(
    "import datetime, pyarrow as pa, pyarrow.parquet as pq",
    "at = datetime.datetime(9999, 12, 31)",
    "table = pa.table({'id': [b'a'], 'at': [at], 'log': [[{'at': at}]]})",
    "pq.write_table(table, 'sync-output/items.parquet', use_deprecated_int96_timestamps=True, store_schema=False)",
  );
  const frame = new gs.Reader().get("items");
  gs.toExport(frame, "items", "out");
  gs.toExport(frame, "items", "out", { exportFormat: "csv" });
  const at = "9999-12-31T00:00:00.000000Z";
  assert.deepEqual(records(), [{ id: "YQ==", at, log: [{ at }] }]);
  assert.match(text("out/items.csv"), /\nYQ==,9999-12-31T00:00:00.000000,/);
});

test("logical types of Parquet and extensions of Arrow keep their meaning", withPython, () => {
  fs.mkdirSync("sync-output");
  python(
    "import pyarrow as pa, pyarrow.parquet as pq",
    "ids, month = pa.array([bytes(15) + b'a'], pa.uuid()), pa.array(pd.period_range('2024-01', periods=1, freq='M'))",
    "columns = {'id': ids, 'ids': pa.ListArray.from_arrays([0, 1], ids), 'json': pa.array(['[1]'], pa.json_())}",
    "pq.write_table(pa.table(columns), 'sync-output/plain.parquet', store_schema=False)",
    "columns |= {'month': month, 'flag': pa.array([2], pa.int8()).cast(pa.bool8()), 'at': [pd.Timestamp(0)]}",
    "pq.write_table(pa.table(columns), 'sync-output/typed.parquet', use_deprecated_int96_timestamps=True)",
    "pq.write_table(pa.table({'n': pa.array([1], pa.decimal256(50))}), 'sync-output/wide.parquet')",
  );
  const reader = new gs.Reader();
  for (const stream of ["plain", "typed"]) gs.toExport(reader.scan(stream), stream, "out");
  const id = "00000000-0000-0000-0000-000000000061";
  const plain = { id, ids: [id], json: [1] };
  assert.deepEqual(records(), [plain, { ...plain, month: "2024-01", flag: true, at: "1970-01-01T00:00:00.000000Z" }]);
  assert.deepEqual(reader.get("typed", { columns: ["id", "flag"] }).toRecords(), [{ id, flag: true }]);
  assert.equal(reader.get("typed").getColumn("json").get(0), "[1]");
  assert.throws(() => reader.get("wide"), /wide.parquet: nodejs-polars cannot read .* more than 38 digits/);
});

test("pyarrow reads a Parquet export that was joined from several", withPython, () => {
  gs.toExport(largeFrame(), "items", "out", { exportFormat: "parquet" });
  python(
    "import pyarrow.parquet as pq",
    "file = pq.ParquetFile('out/items.parquet')",
    "assert file.num_row_groups > 1 and file.metadata.num_rows == 40_000",
    "assert file.read().to_pylist() == [{'id': n, 'text': str(n).ljust(1000, 'x')} for n in range(40_000)]",
  );
});
