/** Nested columns to rows and columns, and back. The core makes the new columns, and Polars joins them to the frame. */
import type { DataFrame, Series } from "nodejs-polars";
import { addon, type OfColumn } from "./addon";
import { castColumns } from "./casts";
import { GluestickError, refuseUnknown } from "./errors";
import { columnsOf, nativeOf, piecesOfColumns, takeRows, withColumns, withoutColumns } from "./frames";
import type { JsonSchema } from "./types";
import { toJson } from "./values";

/** Says how an array of objects becomes one object. */
export interface Reducer {
  readonly keyProp?: string;
  readonly valueProp?: string;
}

export interface ExplodeToRowsOptions {
  /** With false, the column stays, with each row's item. */
  drop?: boolean;
  /** Give the new columns the integer and boolean types that this stream's catalog entry has for them. */
  stream?: string;
  /** How many levels of objects inside an item are flattened: 1 by default, all for null. */
  maxLevel?: number | null;
}

export interface ExplodeToColsOptions {
  /** With false, the column stays, parsed. */
  drop?: boolean;
  /** Keys that get a column even if no cell has them. */
  expectedKeys?: readonly string[];
  /** From `arrayToDictReducer`, for cells that are arrays. */
  reducer?: Reducer;
}

/** Which two members to take, and the names of their columns. */
export interface TupleConfig {
  lookUp: Required<Reducer>;
  cols: Required<Reducer>;
}

const NAME_AND_VALUE: TupleConfig = {
  lookUp: { keyProp: "name", valueProp: "value" },
  cols: { keyProp: "Name", valueProp: "Value" },
};

function ofColumn(frame: DataFrame, column: string): OfColumn {
  return { rows: piecesOfColumns(frame, [column]), column };
}

/** The first column of a result says which row of `frame` each of its rows belongs to. */
function besideParents(frame: DataFrame, result: DataFrame): DataFrame {
  const [parents, ...made] = columnsOf(result) as [Series, ...Series[]];
  return withColumns(nativeOf(frame).width > 0 ? takeRows(frame, parents) : frame, made);
}

/** Parses the text in the columns that a JSON Schema declares objects or arrays, into structs and lists. */
export function parseDfCols(frame: DataFrame, schema: JsonSchema): DataFrame {
  const present = new Set(nativeOf(frame).columns);
  const nested = addon.nestedFields({ schema: toJson(schema) }).filter((name) => present.has(name));
  const parsed = nested.flatMap((name) => columnsOf(addon.parseColumn(ofColumn(frame, name))));
  return withColumns(frame, parsed);
}

/**
 * Returns a row for each item of a column's arrays, with a column `{column}.{key}` for each of their keys.
 * A row whose cell is null or empty stays. Items that are no objects stay in the column itself.
 */
export function explodeJsonToRows(frame: DataFrame, column: string, options: ExplodeToRowsOptions = {}): DataFrame {
  refuseUnknown("explodeJsonToRows", options, { drop: true, stream: true, maxLevel: true });
  const { drop = true, stream, maxLevel = 1 } = options;
  const levels = maxLevel ?? Number.MAX_SAFE_INTEGER;
  let exploded = addon.explodeToRows({ ...ofColumn(frame, column), keepValues: !drop, maxLevel: levels });
  const made = new Set(nativeOf(exploded).columns.slice(1));
  const taken = nativeOf(frame).columns.find((name) => name !== column && made.has(name));
  if (taken) throw new GluestickError(`exploding "${column}" would replace the column "${taken}"`, "ARGUMENT");
  if (stream) {
    const schema = addon.explodedSchema({ stream, column });
    const declared = Object.keys(JSON.parse(schema).properties).filter((name) => made.has(name));
    exploded = withColumns(exploded, castColumns(exploded, declared, { schema }));
  }
  return besideParents(made.has(column) ? frame : withoutColumns(frame, [column]), exploded);
}

/** Makes one object of an array: of its items' keys and values under these names, or else of all their members. */
export function arrayToDictReducer(keyProp?: string, valueProp?: string): Reducer {
  return { keyProp, valueProp };
}

/** Returns the frame with a column `{column}.{key}` for each key of a column's objects, and each expected one. */
export function explodeJsonToCols(frame: DataFrame, column: string, options: ExplodeToColsOptions = {}): DataFrame {
  refuseUnknown("explodeJsonToCols", options, { drop: true, expectedKeys: true, reducer: true });
  const { drop = true, expectedKeys, reducer } = options;
  if (reducer && typeof reducer !== "object") {
    throw new GluestickError("reducer must come from arrayToDictReducer", "ARGUMENT");
  }
  const reducing = { reduceArrays: Boolean(reducer), keyProp: reducer?.keyProp, valueProp: reducer?.valueProp };
  const made = addon.explodeToColumns({ ...ofColumn(frame, column), ...reducing, keepValues: !drop, expectedKeys });
  return withColumns(drop ? withoutColumns(frame, [column]) : frame, columnsOf(made));
}

/** Replaces a column of objects by two of their members. An array stands for its first item. */
export function jsonTupleToCols(frame: DataFrame, column: string, { lookUp, cols } = NAME_AND_VALUE): DataFrame {
  const made = addon.pairToColumns({
    ...ofColumn(frame, column),
    keyProp: lookUp?.keyProp,
    valueProp: lookUp?.valueProp,
    keyColumn: cols?.keyProp,
    valueColumn: cols?.valueProp,
  });
  return withColumns(withoutColumns(frame, [column]), columnsOf(made));
}

/** Undoes `explodeJsonToRows`: the first row of each key, with its rows' `{columnPrefix}.*` as one list column. */
export function compressRowsToCol(frame: DataFrame, columnPrefix: string, pk: string | readonly string[]): DataFrame {
  const keys = [pk].flat();
  const isPart = (name: string) => !keys.includes(name) && `${name}.`.startsWith(`${columnPrefix}.`);
  const parts = nativeOf(frame).columns.filter(isPart);
  const rows = piecesOfColumns(frame, [...new Set([...keys, ...parts])]);
  return besideParents(withoutColumns(frame, parts), addon.compressRows({ rows, column: columnPrefix, pk }));
}
