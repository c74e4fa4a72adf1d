/** The shapes of schemas and catalogs, under the names that hotglue's package gives them. */

// biome-ignore lint/suspicious/noExplicitAny: scripts written for hotglue's declarations read these without a cast.
type Members = Record<string, any>;

/** Any JSON Schema. The calls take this. */
export interface JsonSchema extends Members {
  type?: string | readonly string[];
  format?: string;
  properties?: Record<string, JsonSchema>;
  items?: JsonSchema;
}

/** A JSON Schema that names its type, as all do that the library infers. */
export interface SingerSchema extends JsonSchema {
  type: string | string[];
  properties?: Record<string, SingerSchema>;
  items?: SingerSchema;
}

/** The schema of a stream's records. */
export interface SingerHeaderMap extends SingerSchema {
  type: string[];
  properties: Record<string, SingerSchema>;
}

export type TypeMapping = Record<string, SingerSchema>;

/** The Polars type of each column. */
export type PolarsSchema = Members;

/** An entry of `catalog.json`. */
export interface CatalogStream {
  stream: string;
  tap_stream_id: string;
  schema: { properties: Members };
  metadata: { breadcrumb: string[]; metadata: Members }[];
}

export interface Catalog {
  streams: CatalogStream[];
}
