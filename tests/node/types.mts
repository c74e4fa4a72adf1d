// Compiled, never run: the declarations as a strict user of `import` meets them.
import * as gs from "gluestick-c";
import pl, { type DataFrame } from "nodejs-polars";

const reader = new gs.Reader();
const frame: DataFrame | null = reader.get("users", { catalogTypes: true, sep: ";", dtypes: { zip: pl.String } });
const schema: gs.SingerHeaderMap = { type: ["object", "null"], properties: { id: { type: ["integer"] } } };
const scan = reader.scan("users");

if (frame && scan) {
  gs.toExport(frame, "users", "out", { exportFormat: "singer", keys: reader.getPk("users"), schema });
  gs.toExport(frame.lazy(), "users", "out");
  gs.toSinger(scan, "users", "out", { filename: "users.singer" });
  // @ts-expect-error: there is no such format.
  gs.toExport(frame, "users", "out", { exportFormat: "xml" });
}

export const count: number = await gs.job(async () => 1);
export const isBadData = (error: unknown) => error instanceof gs.GluestickError && error.code === "DATA";

// @ts-expect-error: rows are no table.
gs.toExport([{ id: 1 }], "users", "out");

// As scripts for hotglue's package write them.
const id: gs.SingerSchema = { type: "integer" };
export const types: gs.TypeMapping = { id };
export const dtypes: gs.PolarsSchema = { id: pl.Int64 };
export const isObject: boolean = gs.getCatalogSchema("users").type.includes("object");
export const idTypes = (catalog: gs.Catalog) =>
  catalog.streams.map((s: gs.CatalogStream) => s.schema.properties.id.type);

interface Own {
  properties: { id: { anyOf: object[] } };
}
export const exportOwn = (table: gs.Table, own: Own) => gs.toExport(table, "users", "out", { schema: own });
export const loaded: number | undefined = gs.loadSinger(process.stdin, "job").streams.users?.records;
