"""What `cmake --install` gives. `make test-install` runs these."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

PREFIX = os.environ.get("GLUESTICK_PREFIX")
EXAMPLES = Path(__file__).parents[2] / "examples"

pytestmark = pytest.mark.skipif(not PREFIX, reason="needs an installed library: make test-install")


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def build_with_pkg_config(folder):
    settings = os.environ | {"PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig"}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "gluestick-parquet", env=settings))
    strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run("cc", *strict, "-DWITH_PARQUET", EXAMPLES / "etl.c", *flags, f"-Wl,-rpath,{PREFIX}/lib", "-o", folder / "etl")


def build_with_cmake(folder):
    run("cmake", "-S", EXAMPLES, "-B", folder, f"-DCMAKE_PREFIX_PATH={PREFIX}")
    run("cmake", "--build", folder)


@pytest.mark.parametrize("build", [build_with_pkg_config, build_with_cmake])
def test_the_example_exports_csv_and_parquet(gluestick, example, tmp_path, build):
    build(tmp_path)
    expected = gluestick.records("--set", "tenant=acme")
    assert len(expected) == 5
    for _ in "csv", "parquet":
        assert run(tmp_path / "etl") == "customers: 3 rows\ninvoices: 2 rows\n"
        assert example.records() == expected
        shutil.rmtree(example.output)
        gluestick("export", "--format", "parquet")
        shutil.rmtree(example.input)
        example.output.rename(example.input)


def test_the_manual_runs_as_printed_without_the_port(tmp_path):
    """A default install on a machine without libparquet or pyarrow is this one, less the port's files."""
    shutil.copytree(PREFIX, tmp_path / ".local", symlinks=True, ignore=shutil.ignore_patterns("*parquet*"))
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    page = (EXAMPLES.parent / "docs" / "c.md").read_text().partition("## Read a cell")[2]
    (tmp_path / "first_id.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    printed = run("bash", "-ec", script, cwd=tmp_path, env=os.environ | {"HOME": str(tmp_path)})
    assert printed == "9007199254740993\ncustomers: 3 rows\ninvoices: 2 rows\n"


def test_the_headers_serve_c_plus_plus():
    source = "#include <gluestick.h>\n#include <gluestick/parquet.h>\n"
    assert run("c++", "-xc++", "-fsyntax-only", "-Wall", "-Werror", f"-I{PREFIX}/include", "-", input=source) == ""


def test_without_the_port_csv_works_and_parquet_says_how_to_get_it(example, tmp_path):
    alone = shutil.copy(f"{PREFIX}/bin/gluestick", tmp_path)
    run(alone, "export")
    assert len(example.records()) == 5
    example.parquet("rows.parquet", {"id": [1]})
    failed = subprocess.run([alone, "export"], capture_output=True, text=True)
    assert failed.returncode == 4
    assert "rows.parquet: this gluestick has no Parquet support. Build it again with" in failed.stderr
