/** Helpers for single values. */
import { addon } from "./addon";
import { GluestickError } from "./errors";

/** GS_MAX_DEPTH. It also ends a walk over a value that holds itself. */
const MAX_DEPTH = 256;

function below(depth: number): number {
  if (depth >= MAX_DEPTH) throw new GluestickError(`a value is nested more than ${MAX_DEPTH} deep`, "LIMIT");
  return depth + 1;
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

const formatDate = (date: Date) => addon.formatInstant({ milliseconds: date.getTime() });

/**
 * As JSON.stringify, but a bigint keeps its digits and a Date is written as in the exports.
 * @internal
 */
export function toJson(value: unknown, depth = 0): string {
  if (typeof value === "bigint") return String(value);
  if (value instanceof Date) return JSON.stringify(formatDate(value));
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${Array.from(value, (item) => toJson(item, below(depth)))}]`;
  if ("toJSON" in value && typeof value.toJSON === "function") return toJson(value.toJSON(), below(depth));
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${toJson(member, below(depth))}`)}}`;
}

/**
 * Reads text as JSON, or else as a Python literal. Other text, and any other value, is returned as it is.
 * Nothing is evaluated, and an integer that a number would round becomes a bigint.
 */
// biome-ignore lint/suspicious/noExplicitAny: as with JSON.parse, the caller knows the type.
export function parseObjs(value: unknown): any {
  const parsed = typeof value === "string" ? addon.parseValue({ text: value }) : undefined;
  return parsed === undefined ? value : parsed;
}

function convertDates(value: unknown, depth: number): unknown {
  if (value instanceof Date) return formatDate(value);
  if (Array.isArray(value)) return value.map((item) => convertDates(item, below(depth)));
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, convertDates(member, below(depth))]));
}

/** Copies arrays and plain objects with each Date as UTC text, such as `2024-03-01T12:00:00.000000Z`. */
// biome-ignore lint/suspicious/noExplicitAny: the shape is the argument's, which the caller knows.
export function deepConvertDatetimes(value: unknown): any {
  return convertDates(value, 0);
}

/** The item at `index`, or null if there is none. */
export function getIndexSafely<Item>(items: readonly Item[], index: number): Item | null {
  return items[index] ?? null;
}

/**
 * The variables that an output prefix can use: the tenant's metadata, overridden by `given`, then the tenant, flow and
 * job that the environment names.
 */
export function buildStringFormatVariables(
  given: Readonly<Record<string, unknown>> = {},
  useTenantMetadata = true,
  subtenantDelimiter = "_",
): Record<string, string> {
  return JSON.parse(addon.prefixVariables({ given: toJson(given), useTenantMetadata, subtenantDelimiter }));
}

/** Replaces each `{name}` whose variable is set and not empty. Values are inserted literally. */
export function formatStrSafely(pattern: string, variables: Readonly<Record<string, unknown>> = {}): string {
  return addon.fillVariables({ pattern, variables: toJson(variables) });
}
