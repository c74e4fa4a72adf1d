"""Writing a snapshot by hand, under the import path that scripts use."""

from gluestick._state.snapshots import LOCK_SUFFIX, finish_snapshot_write, prepare_snapshot_write

__all__ = ["LOCK_SUFFIX", "finish_snapshot_write", "prepare_snapshot_write"]
