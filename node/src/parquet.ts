/** The core's Parquet port, on Polars. */
import fs from "node:fs";
import { resolve } from "node:path";
import { debuglog } from "node:util";
import pl, { type DataFrame } from "nodejs-polars";
import { blamingData, GluestickError } from "./errors";
import { discard, nativeOf, type Pieces, piecesOf, selectColumns } from "./frames";

/** Rows that are decoded together. */
type Run = readonly [firstRow: number, rowCount: number];

const log = debuglog("gluestick");

/** By an absolute path, or Polars could take it for a URL. */
const scan = (path: string) => pl.scanParquet(resolve(path), { glob: false, hivePartitioning: false, cache: false });

function versionOf(path: string): string {
  const found = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return `${found?.ino} ${found?.size} ${found?.mtimeNs}`;
}

/**
 * Has the core read a stream of Parquet files. If it would change nothing, it leaves them to Polars, which is about
 * five times as fast as taking the rows out of Polars and back.
 */
export function readWhole(stream: string, paths: string[], readWithCore: () => DataFrame | undefined): DataFrame {
  const started = performance.now();
  const versions = paths.map(versionOf);
  const typed = readWithCore();
  if (typed) return typed;
  const frames = paths.map((path, index) => {
    const frame = blamingData(path, () => scan(path).collectSync());
    if (versionOf(path) === versions[index]) return frame;
    throw new GluestickError(`${path} was replaced or changed after the read began`);
  });
  const [whole, ...rest] = frames as [DataFrame];
  for (const frame of rest) nativeOf(whole).vstackMut(nativeOf(frame));
  const count = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const time = Math.floor(performance.now() - started);
  log("%s: %s read from %s (%d ms)", stream, count(nativeOf(whole).height, "row"), count(paths.length, "file"), time);
  return whole;
}

/** Yields an empty frame, which gives the types, and only then decodes rows. */
function* readFrames(source: string | Buffer, columns: string[], runs: Run[]): Generator<DataFrame> {
  const file = typeof source === "string" ? scan(source) : pl.readParquet(source).lazy();
  const empty = file.slice(0, 0).collectSync();
  const names = nativeOf(empty).columns;
  const rows = columns.length > 0 ? file.select(columns.map((name) => pl.nth(names.indexOf(name)))) : file;
  yield columns.length > 0 ? selectColumns(empty, columns) : empty;
  for (const [firstRow, rowCount] of runs) yield rows.slice(firstRow, rowCount).collectSync();
}

/** No `columns` means all. A file that `isFleeting` is gone once this returns. */
export function readParquet(path: string, columns: string[], runs: Run[], isFleeting: boolean): Pieces {
  return piecesOf(readFrames(isFleeting ? fs.readFileSync(path) : path, columns, runs), true);
}

/** Writes each Arrow IPC stream that it is lent as a whole file. */
export function parquetSink(path: string): (chunk: Buffer) => void {
  return (chunk) => {
    const frame = nativeOf(pl.readIPCStream(chunk));
    frame.writeParquet(path, "zstd");
    discard(frame);
  };
}
