// The main job: read each CSV stream with its catalog types, add a column, and export it as Singer.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import * as gs from "gluestick-c";
import pl from "nodejs-polars";

const root = process.env.ROOT_DIR ?? fileURLToPath(new URL("job", import.meta.url));
const outputDir = path.join(root, "etl-output");
const output = path.join(outputDir, "data.singer");
fs.rmSync(output, { force: true }); // Exports append to it.

const reader = new gs.Reader(undefined, root);
for (const stream of reader.keys()) {
  const frame = reader.get(stream, { catalogTypes: true }).withColumn(pl.lit("acme").alias("tenant"));
  gs.toExport(frame, stream, outputDir, { keys: reader.getPk(stream) });
}
process.stdout.write(fs.readFileSync(output));
