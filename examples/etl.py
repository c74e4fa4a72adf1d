"""The main job: read each stream with its catalog types, add a column, and export it as Singer."""

import os

import gluestick as gs

output_dir = os.path.join(os.environ.get("ROOT_DIR", "."), "etl-output")

reader = gs.Reader()
for stream in reader:
    frame = reader.get(stream, catalog_types=True)
    frame["tenant"] = "acme"
    gs.to_export(frame, stream, output_dir, keys=reader.get_pk(stream))
