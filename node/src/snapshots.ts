/** Snapshots. */
import type { DataFrame } from "nodejs-polars";
import { addon } from "./addon";
import { GluestickError } from "./errors";
import { toPieces } from "./frames";
import { Reader, type ReadOptions } from "./reader";

export type Keys = string | readonly string[] | null;

export interface MergeOptions {
  /** Remove the stored rows that agree with a new row in these columns, such as all lines of an invoice. */
  replaceBy?: string | readonly string[];
  /** A column that flags the rows whose keys are to be removed. */
  deleted?: string;
  /** Of a stored CSV file that is not UTF-8. */
  encoding?: string;
}

/** Reads `{stream}.snapshot.parquet` or `.csv`, or returns null. The options are those of `Reader.get`. */
export function readSnapshots(stream: string, snapshotDir: string, options: ReadOptions = {}): DataFrame | null {
  const { encoding, ...others } = options;
  const whole = () => addon.readSnapshot({ stream, snapshotDir, encoding }) ?? null;
  if (Object.values(others).every((value) => value === undefined)) return whole();
  const path = addon.snapshotPath({ stream, snapshotDir });
  if (path) {
    const reader = new Reader(path);
    const [name] = reader.keys();
    if (name !== undefined) return reader.get(name, options);
  }
  if (whole() === null) return null;
  throw new GluestickError(`the snapshot "${stream}" has unfinished changes, so it takes no options`, "ARGUMENT");
}

/**
 * Merges rows into a snapshot, keeping the last row of each key, and returns the snapshot. A failure changes nothing.
 *
 * @param streamData With null, nothing is written.
 * @param justNew Return `streamData` instead. The stored rows then pass through in flat memory.
 * @param useCsv Store CSV instead of Parquet.
 * @param coerceTypes Convert stored columns to the types of `streamData`, instead of widening them.
 * @param localizeDatetimeTypes Stored date-times without a zone become UTC.
 * @param overwrite Store `streamData` alone, whatever its keys.
 */
export function snapshotRecords(
  streamData: DataFrame | null,
  stream: string,
  snapshotDir: string,
  pk: Keys = "id",
  justNew = false,
  useCsv = false,
  coerceTypes = false,
  localizeDatetimeTypes = false,
  overwrite = false,
  options: MergeOptions = {},
): DataFrame | null {
  const { replaceBy, deleted, encoding } = options;
  if (streamData == null) return justNew || overwrite ? null : readSnapshots(stream, snapshotDir, { encoding });
  const merging = { justNew, useCsv, coerceTypes, localizeDatetimeTypes, overwrite, replaceBy, deleted, encoding };
  return addon.mergeSnapshot({ rows: toPieces(streamData), stream, snapshotDir, pk, ...merging }) ?? streamData;
}
