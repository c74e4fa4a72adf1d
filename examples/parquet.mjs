// Converts each stream to Parquet, and reads that back with its types and keys.
import path from "node:path";
import { fileURLToPath } from "node:url";
import * as gs from "gluestick-c";

const root = process.env.ROOT_DIR ?? fileURLToPath(new URL("job", import.meta.url));
const outputDir = path.join(root, "etl-output");

const synced = new gs.Reader(undefined, root);
for (const stream of synced.keys()) {
  gs.toExport(synced.scan(stream), stream, outputDir, { exportFormat: "parquet", keys: synced.getPk(stream) });
}

const converted = new gs.Reader(outputDir, root);
for (const stream of converted.keys()) {
  console.log(`${stream}, keyed by ${converted.getPk(stream)}:\n${converted.get(stream)}`);
}
