"""Starts the `gluestick` command, which is written in C.

This lies outside the package so that it can skip the imports that the command has no use for, which take longer than
a small job does.
"""

import gc
import os
import sys

# pyarrow is built to do without these, and then loads in a third of the time.
UNUSED = "cloudpickle", "numpy", "pyarrow._azurefs", "pyarrow._gcsfs", "pyarrow._hdfs", "pyarrow._s3fs"


def _add_package_without_running_it(name: str) -> None:
    """By hand, since importlib.util alone takes longer to import than the core."""
    spec = next(filter(None, (finder.find_spec(name, None) for finder in sys.meta_path)))
    package = type(sys)(name)
    vars(package).update(__spec__=spec, __path__=spec.submodule_search_locations)
    sys.modules.setdefault(name, package)


def main() -> None:
    # Imports make many objects and no garbage.
    gc.set_threshold(100_000)
    _add_package_without_running_it("gluestick")
    for name in UNUSED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]

    from gluestick._core import run_command

    # The command has flushed its own output, and Python has nothing to put away.
    os._exit(run_command(sys.argv[1:]))


def run_map() -> None:
    """Meltano starts a mapper by a single name."""
    sys.argv.insert(1, "map")
    main()
