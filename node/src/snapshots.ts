/** Snapshots. */
import pl, { type DataFrame } from "nodejs-polars";
import { addon } from "./addon";
import { GluestickError, refuseUnknown } from "./errors";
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
  /** How `coerceTypes` reads a stored `03/04/2024`. */
  dayfirst?: boolean;
}

export interface IdOptions {
  /** The column to match. It is `externalId` by default. */
  on?: string;
  /** Match it to `RemoteId`, and add the `InputId`. */
  reverse?: boolean;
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
    const applied = addon.snapshotEncoding({ stream, snapshotDir, encoding });
    if (name !== undefined) return reader.get(name, { ...others, encoding: applied });
  }
  if (whole() === null) return null;
  throw new GluestickError(`the snapshot "${stream}" has unfinished changes, so it takes no options`, "ARGUMENT");
}

/**
 * Merges rows into a snapshot, keeping the last row of each key, and returns the snapshot. A failure changes nothing.
 *
 * @param streamData With null, nothing is written.
 * @param justNew Return `streamData` instead. Memory then follows the batch, not the history.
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
  refuseUnknown("snapshotRecords", options, { replaceBy: true, deleted: true, encoding: true, dayfirst: true });
  const { replaceBy, deleted, encoding, dayfirst } = options;
  if (streamData == null) {
    return justNew || overwrite
      ? null
      : (addon.readSnapshot({ stream, snapshotDir, encoding, asMerged: true }) ?? null);
  }
  const merging = { justNew, useCsv, coerceTypes, localizeDatetimeTypes, overwrite, replaceBy, deleted, encoding };
  return (
    addon.mergeSnapshot({ rows: toPieces(streamData), stream, snapshotDir, pk, dayfirst, ...merging }) ?? streamData
  );
}

/**
 * Adds the ids that a target reported in the snapshot `{stream}_{flowId}`, as the column `pk`.
 *
 * A row gets the last `RemoteId` whose `InputId` is its `externalId`; otherwise it keeps its own id, or has null.
 * Without that snapshot the frame is returned as it is.
 */
export function mergeIdFromSnapshot(
  frame: DataFrame,
  snapshotDir: string,
  stream: string,
  flowId: string,
  pk: string,
  options: IdOptions = {},
): DataFrame {
  refuseUnknown("mergeIdFromSnapshot", options, { on: true, reverse: true });
  const { on = "externalId", reverse = false } = options;
  if (!pk) throw new GluestickError(`the ids of "${stream}" need the name of a column to go in`, "ARGUMENT");
  if (!frame.columns.includes(on)) {
    throw new GluestickError(`the frame of "${stream}" has no column "${on}" to match ids by`, "ARGUMENT");
  }
  const [key, value] = reverse ? ["RemoteId", "InputId"] : ["InputId", "RemoteId"];
  const rows = toPieces(frame.getColumn(on).toFrame());
  const found = addon.lookUpInSnapshot({ rows, stream: `${stream}_${flowId}`, snapshotDir, key, value });
  if (!found) return frame;
  const ids = found.getColumn(value).alias(pk);
  if (!frame.columns.includes(pk)) return frame.withColumn(ids);
  const both = found.withColumn(frame.getColumn(pk).alias(key));
  return frame.withColumn(
    both
      .select(pl.col(value).fillNull(pl.col(key)))
      .getColumn(value)
      .alias(pk),
  );
}
