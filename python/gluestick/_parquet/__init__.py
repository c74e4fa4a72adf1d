"""The Parquet ports. The extension calls `read`, `metadata` and `write` of the one that suits the frame library."""
