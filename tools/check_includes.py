"""Check the order of the core's folders, and which of its private headers the bindings use."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder of src/ includes only those before it.
LAYERS = "base text value arrow publish catalog parquet read write transform state singer partition diff commands"
BINDINGS = "cli", "python/ext", "node/addon", "parquet"
OPEN_TO_BINDINGS = {
    "arrow/builder.h",
    "arrow/cell_format.h",
    "arrow/stream.h",
    "arrow/table.h",
    "base/buffer.h",
    "base/host.h",
    "base/memory.h",
    "base/suggest.h",
    "catalog/document.h",
    "text/json/write.h",
    "text/number/number.h",
    "transform/mapping/mapping.h",
    "value/choose.h",
}
VECTOR_CODE = re.compile(r"intrin\.h|arm_neon\.h|vector_size")


def sources(folder: str) -> list[Path]:
    return sorted(path for path in Path(folder).rglob("*") if path.suffix in (".c", ".h", ".cpp"))


def private_includes(path: Path) -> list[str]:
    return [name for name in re.findall(r'#include "(.+)"', path.read_text()) if Path("src", name).is_file()]


def faults() -> Iterator[str]:
    layers = LAYERS.split()
    for path in sources("src"):
        allowed = layers[: layers.index(path.parts[1]) + 1]
        for name in private_includes(path):
            if name.partition("/")[0] not in allowed:
                yield f"{path}: {name} lies in a later folder"
        if not path.is_relative_to("src/base/simd") and VECTOR_CODE.search(path.read_text()):
            yield f"{path}: vector code belongs in src/base/simd"
    for folder in BINDINGS:
        for path in sources(folder):
            for name in set(private_includes(path)) - OPEN_TO_BINDINGS:
                yield f"{path}: {name} is private to the core"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
