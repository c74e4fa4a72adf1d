/** Making JSON Schemas, and giving columns the types of one. */
import pl, { type DataFrame, type Series } from "nodejs-polars";
import { addon, log } from "./addon";
import { castColumns, choosesSecond, columnsOfFormat, DATE_TIME, schemaOf, TEXT } from "./casts";
import { refuseUnknown } from "./errors";
import { indexOfColumn, nativeOf, toPieces, withColumns } from "./frames";
import type { JsonSchema, SingerHeaderMap, SingerSchema } from "./types";
import { toJson } from "./values";

/** The `type` and `properties` of a stream's schema in `catalog.json`, with references inlined. */
export function getCatalogSchema(stream: string): SingerHeaderMap {
  return JSON.parse(addon.catalogSchema({ stream }));
}

/** The schema of values like this one. Every type allows null, and an array's `items` fit all of its items. */
export function toSingerSchema(value: unknown): SingerSchema {
  return JSON.parse(addon.schemaOfValue({ value: toJson(value) }));
}

/**
 * Returns a frame that fits the schema which `toSinger` would infer, and that schema.
 *
 * In the frame, dates and date-times are text, as are nested values unless `allowObjects`. A given `schema` is returned
 * as it is, with the frame; with `catalogSchema`, its fields override the inferred ones instead.
 */
export function genSingerHeader(
  frame: DataFrame,
  allowObjects: boolean,
  schema?: JsonSchema | null,
  catalogSchema = false,
  recursiveTyping = true,
): [DataFrame, SingerHeaderMap] {
  if (schema && !catalogSchema) return [frame, schema as SingerHeaderMap];
  const header = JSON.parse(addon.schemaOfRows({ rows: toPieces(frame), allowObjects, recursiveTyping }));
  const names = columnsOfFormat(frame, allowObjects ? /^t[ds]/ : /^t[ds]|^\+/).map(([column]) => column.name);
  const formatted = withColumns(frame, castColumns(frame, names, { schema: schemaOf(names, TEXT) }));
  return [formatted, { ...header, properties: { ...header.properties, ...schema?.properties } }];
}

/**
 * Converts a column to UTC date-times in the frame, and returns it. Values without a zone are taken as UTC.
 * Text that is no date is an error that names its row or, with `errors: "coerce"`, becomes null.
 * `dayfirst` says how to read 03/04/2024, which is refused if neither it nor the column shows the order.
 */
export function localizeDatetime(
  frame: DataFrame,
  columnName: string,
  options: { errors?: "raise" | "coerce"; dayfirst?: boolean } = {},
): Series {
  refuseUnknown("localizeDatetime", options, { errors: true, dayfirst: true });
  const started = Date.now();
  const index = indexOfColumn(frame, columnName);
  const [parsed] = castColumns(frame, [columnName], {
    schema: schemaOf([columnName], DATE_TIME),
    onBadCell: choosesSecond("errors", options.errors, "raise", "coerce") ? "null" : "error",
    dayfirst: options.dayfirst,
  }) as [Series];
  const localized = parsed.cast(pl.Datetime("us", "UTC"));
  nativeOf(frame).replaceAtIdx(index, localized.inner());
  log("localizeDatetime: %d rows (%d ms)", localized.length, Date.now() - started);
  return localized;
}
