/** The core's Parquet port, on Polars. */
import fs from "node:fs";
import { resolve } from "node:path";
import pl, { type DataFrame } from "nodejs-polars";
import { discard, nativeOf, type Pieces, piecesOf, selectColumns } from "./frames";

/** Rows that are decoded together. */
type Run = readonly [firstRow: number, rowCount: number];

/** Yields an empty frame, which gives the types, and only then decodes rows. */
function* readFrames(source: string | Buffer, columns: string[], runs: Run[]): Generator<DataFrame> {
  // Absolute, or Polars could take the path for a URL.
  const options = { glob: false, hivePartitioning: false, cache: false };
  const file = typeof source === "string" ? pl.scanParquet(resolve(source), options) : pl.readParquet(source).lazy();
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
