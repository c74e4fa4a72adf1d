#!/usr/bin/env python3
"""Write and sync as many bytes as an export would, with no work behind them: the floor of any job.

bare_write.py FILE MEGABYTES
"""

import os
import sys
import time

block = b"x" * (384 << 10)
started = time.perf_counter()
with open(sys.argv[1], "wb", buffering=0) as file:
    for _ in range(int(float(sys.argv[2]) * 1e6 / len(block)) + 1):
        file.write(block)
    os.fsync(file.fileno())
print(f"seconds {time.perf_counter() - started:.4f}")
