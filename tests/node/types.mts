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
