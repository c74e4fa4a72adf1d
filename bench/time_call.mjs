// As time_call.py, for the TypeScript package:
//
//     ROOT_DIR=JOB node --expose-gc time_call.mjs FEATURE

import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";

const inJob = (name) => path.join(process.env.ROOT_DIR, name);
const readJson = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const [out, snapshots] = [inJob("etl-output"), inJob("snapshots")];
const { streams } = readJson(inJob("catalog.json"));
const [{ stream, schema }] = streams;
const names = Object.keys(schema.properties);

// See calls/inputs.py for the variants.
function frame(variant) {
  const table = pl.readIPC(fs.readFileSync(inJob("table.arrow")));
  const stored = new Set(table.columns);
  const column = (name) => table.getColumn(stored.has(`${name}:${variant}`) ? `${name}:${variant}` : name).alias(name);
  return pl.DataFrame(names.map(column));
}

function rows() {
  const records = frame("json").toRecords();
  for (const name of ["CustomerRef", "Line"]) for (const record of records) record[name] = JSON.parse(record[name]);
  return records;
}

function call(work, ...parameters) {
  return () => work(...parameters);
}

function each(work, values) {
  return () => values.map((value) => work(value));
}

function read(catalogTypes) {
  const reader = new gs.Reader();
  return streams.map((entry) => reader.get(entry.stream, { catalogTypes }));
}

const exporting = (exportFormat) => () => call(gs.toExport, frame(), stream, out, { keys: ["id"], exportFormat });

const CALLS = {
  read_csv_typed: () => call(read, true),
  read_csv_untyped: () => call(read, false),
  read_parquet_typed: () => call(read, true),
  export_singer: exporting("singer"),
  export_csv: exporting("csv"),
  export_json: exporting("json"),
  export_jsonl: exporting("jsonl"),
  export_parquet: exporting("parquet"),
  singer_nested_text: () => call(gs.toSinger, frame("literal"), stream, out, { keys: ["id"], catalogStream: stream }),
  singer_objects: exporting("singer"),
  snapshot_merge() {
    gs.snapshotRecords(frame(), stream, snapshots, "id");
    const updates = frame("changed").select(pl.all().gatherEvery(10));
    return call(gs.snapshotRecords, updates, stream, snapshots, "id");
  },
  first_fingerprints: () => call(gs.dropRedundant, frame(), stream, snapshots, ["id"]),
  drop_redundant: () => call(gs.dropRedundant, frame("changed"), stream, snapshots, ["id"]),
  explode_json_to_rows: () => call(gs.explodeJsonToRows, frame("literal"), "Line"),
  explode_json_to_cols: () => call(gs.explodeJsonToCols, frame("literal"), "CustomerRef"),
  map_fields_df() {
    const { renames, pick, stages } = readJson(new URL("calls/frame_mapping.json", import.meta.url));
    return call(gs.mapFieldsDf, frame(), { ...renames, stageName: { pick } }, { stages: pl.DataFrame(stages) });
  },
  deep_convert_datetimes: () => each(gs.deepConvertDatetimes, rows()),
  localize_datetime: () => call(gs.localizeDatetime, frame("iso").select("created_at"), "created_at"),
  parse_objs: () => each(gs.parseObjs, frame("literal").getColumn("Line").toArray()),
};

const peakMegabytes = () => fs.readFileSync("/proc/self/status", "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1024;

const work = CALLS[process.argv[2]]();
globalThis.gc();
await setImmediate(); // Frames are freed when the event loop turns.
fs.writeFileSync("/proc/self/clear_refs", "5");
const before = peakMegabytes();
const started = performance.now();
work();
const seconds = (performance.now() - started) / 1000;
console.log(`seconds ${seconds.toFixed(6)}\nmegabytes ${Math.max(peakMegabytes() - before, 0).toFixed(1)}`);
