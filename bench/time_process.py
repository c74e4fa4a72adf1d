"""Run a shell command, and print its wall time and peak memory.

A process inherits the peak of the one that starts it, so race.py starts commands through this small one.
"""

import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn("/bin/sh", ["sh", "-c", sys.argv[1]], os.environ), 0)
print(f"\nwall {time.perf_counter() - started:.6f}\npeak {usage.ru_maxrss / 1024:.1f}")
sys.exit(os.waitstatus_to_exitcode(status))
