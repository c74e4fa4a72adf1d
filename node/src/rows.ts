/** Frames, lazy frames and scans as rows for the core. */
import type { DataFrame, LazyDataFrame } from "nodejs-polars";
import type { Rows } from "./addon";
import { blamingData } from "./errors";
import { kindOf, toPieces } from "./frames";
import { Scan } from "./reader";

/** What the exports take. A lazy frame is collected first. */
export type Table = DataFrame | LazyDataFrame | Scan;

/** @internal */
export function collected(table: Table): DataFrame | Scan {
  if (kindOf(table) !== "LazyDataFrame") return table as DataFrame | Scan;
  return blamingData("cannot run the lazy frame", () => (table as LazyDataFrame).collectSync());
}

/** @internal */
export function toRows(table: Table): Rows {
  const ready = collected(table);
  return ready instanceof Scan ? ready.handle : toPieces(ready);
}
