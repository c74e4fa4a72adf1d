/** Having the core convert some columns of a frame. */
import type { DataFrame, Series } from "nodejs-polars";
import { addon, type CoreReadOptions } from "./addon";
import { GluestickError } from "./errors";
import { columnAt, columnsOf, piecesOfColumns, toPieces, withoutRows } from "./frames";

export const TEXT = { type: "string" };
export const DATE_TIME = { type: "string", format: "date-time" };

export function schemaOf(names: readonly string[], field: object): string {
  return JSON.stringify({ properties: Object.fromEntries(names.map((name) => [name, field])) });
}

/** The columns whose format string, as the Arrow C data interface has it, matches, each with its groups. */
export function columnsOfFormat(frame: DataFrame, pattern: RegExp): [column: Series, ...groups: string[]][] {
  const formats = addon.columnFormats({ rows: toPieces(withoutRows(frame)) });
  return formats.flatMap((format, index) => {
    const match = pattern.exec(format);
    return match ? [[columnAt(frame, index), ...match.slice(1)]] : [];
  });
}

/** The named columns, with the types that reading them under `options.schema` would give. */
export function castColumns(frame: DataFrame, names: readonly string[], options: CoreReadOptions): Series[] {
  return names.length === 0 ? [] : columnsOf(addon.cast({ rows: piecesOfColumns(frame, names), ...options }));
}

/** Whether an option with two choices has the second. The first is the default. */
export function choosesSecond(name: string, value: string | undefined, first: string, second: string): boolean {
  if (value === undefined || value === first || value === second) return value === second;
  throw new GluestickError(`${name} is "${first}" or "${second}", not ${JSON.stringify(String(value))}`, "ARGUMENT");
}
