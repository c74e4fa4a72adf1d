/** Mapping the fields of a frame to another layout. */
import pl, { type DataFrame } from "nodejs-polars";
import { addon, type Rows } from "./addon";
import { blamingData, refuseUnknown } from "./errors";
import { type Table, toRows } from "./rows";
import { toJson } from "./values";

/** A table that a mapping picks from: a frame, a scan or plain records. */
export type LookupTable = Table | readonly object[];

function lookupRows(name: string, table: LookupTable): Rows {
  if (!Array.isArray(table)) return toRows(table as Table);
  const read = () => pl.readJSON(Buffer.from(toJson(table)), { inferSchemaLength: table.length });
  return toRows(table.length === 0 ? pl.DataFrame() : blamingData(`the table "${name}"`, read));
}

/**
 * Returns the rows with a column for each field of the mapping, or with `keepColumns: false` with those alone.
 * `otherData` has the tables that the mapping picks from. A field that has no source adds no column.
 */
export function mapFieldsDf(
  table: Table,
  mapping: Readonly<Record<string, unknown>>,
  otherData: Readonly<Record<string, LookupTable | null | undefined>> = {},
  options: { keepColumns?: boolean } = {},
): DataFrame {
  refuseUnknown("mapFieldsDf", options, { keepColumns: true });
  const json = toJson(mapping);
  const picked = new Set(addon.mappingTables({ mapping: json }));
  const tables = Object.entries(otherData).flatMap(([name, rows]) =>
    rows && picked.has(name) ? [{ name, rows: lookupRows(name, rows) }] : [],
  );
  return addon.mapRows({
    rows: toRows(table),
    mapping: json,
    tableNames: tables.map(({ name }) => name),
    tables: tables.map(({ rows }) => rows),
    keepColumns: options.keepColumns ?? true,
  });
}
