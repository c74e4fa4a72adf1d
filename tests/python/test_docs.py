"""The examples in the README, in docs/ and in docstrings, each run in a copy of the example job."""

import doctest
import importlib.util
import os
import pkgutil
import re
import runpy
import shutil
import subprocess
import sys
import textwrap
from datetime import datetime
from pathlib import Path

import gluestick as gs
import pandas as pd
import polars as pl
import pytest

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```python\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
HAS_DASK = importlib.util.find_spec("dask") is not None


def code_of(page):
    """A page's Python blocks as one script, with each line where the page has it."""
    text, script = page.read_text("utf-8"), ""
    for block in BLOCK.finditer(text):
        script += "\n" * (text.count("\n", 0, block.start(1)) - script.count("\n")) + textwrap.dedent(block[1])
    return script


def docstring_examples():
    names = [module.name for module in pkgutil.walk_packages(gs.__path__, "gluestick.")]
    for name in names:
        if not name.endswith("__main__") and (HAS_DASK or "._dask" not in name):
            found = doctest.DocTestFinder().find(importlib.import_module(name))
            yield from (test for test in found if test.examples)


@pytest.fixture
def example_job(job):
    shutil.copytree(PROJECT / "examples" / "job", job.root, dirs_exist_ok=True)


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page)], ids=lambda page: page.name)
def test_a_page_runs_as_printed(page, example_job, tmp_path):
    if page.name == "dask.md" and not HAS_DASK:
        pytest.skip("Dask is not installed")
    script = tmp_path / f"{page.name}.py"
    script.write_text(code_of(page), "utf-8")
    # In a process of its own, since what happens at a script's exit is part of the examples.
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("example", list(docstring_examples()), ids=lambda example: example.name)
def test_a_docstring_shows_real_results(example, example_job):
    example.globs = {"gs": gs, "pd": pd, "pl": pl, "datetime": datetime, **vars(gs), **example.globs}
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(example, out=report.append).failed == 0, "".join(report)


def test_the_orders_example_sends_every_order_and_line_once(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    log = subprocess.run(
        ["sh", PROJECT / "examples/orders/run.sh"], stdout=subprocess.PIPE, text=True, check=True
    ).stdout
    assert re.findall(r'refused Orders {"externalId": "(\w+)"', log) == ["B"]
    orders = re.findall(r'created Orders {"externalId": "(\w+)".* as (\d+)', log)
    assert [order for order, _ in orders] == ["A", "B", "C"]
    lines = re.findall(r'created Lines {"externalId": "(\w+)", "orderId": (\d+)', log)
    assert lines == [(line, dict(orders)[line[0]]) for line in ("A1", "A2", "B1", "C1")]


def test_the_docs_name_every_public_name():
    words = set(re.findall(r"\w+", " ".join(page.read_text("utf-8") for page in PAGES if page.name != "migration.md")))
    assert [name for name in gs.__all__ if name not in words] == []


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```$", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each link within the project, as its file and its anchor."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        yield (page.parent / path if path else page).resolve(), anchor


def test_links_lead_to_files_and_headings():
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in {*PAGES, *PROJECT.glob("*.md")}
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    linked = {target for target, _ in links_of(PROJECT / "README.md")}
    assert [page.name for page in PROJECT.glob("docs/*.md") if page.resolve() not in linked] == []


def test_the_architecture_names_what_exists():
    text = prose_of(PROJECT / "docs/architecture.md")
    paths = set(re.findall(r"`([\w./]*/[\w./]*)`", text)) - {"sync-output/"}
    assert "src/read/read.c" in paths
    assert sorted(path for path in paths if not (PROJECT / path).exists()) == []
    layers = runpy.run_path(str(PROJECT / "tools/check_includes.py"))["LAYERS"].split()
    assert re.findall(r"^\| `src/(\w+)/` \|", text, re.MULTILINE) == layers
