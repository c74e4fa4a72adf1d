"""Starts the `gluestick` command, which is written in C.

This lies outside the package so that it can skip the imports that the command has no use for, which take longer than
a small job does.
"""

import os
import sys
from importlib.util import find_spec, module_from_spec


def main() -> None:
    spec = find_spec("gluestick")
    assert spec
    # The package's modules can be imported through this, though its __init__ has not run.
    sys.modules.setdefault("gluestick", module_from_spec(spec))
    # pyarrow does without NumPy if it is missing, and then loads in a third of the time.
    sys.modules.setdefault("numpy", None)  # type: ignore[arg-type]

    from gluestick._core import run_command

    # The command has flushed its own output, and Python has nothing to put away.
    os._exit(run_command(sys.argv[1:]))
