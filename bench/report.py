"""Markdown tables, and their places in the manual's page."""

import re
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple


class Against(NamedTuple):
    """Our time, and the time that it is measured against."""

    ours: float
    theirs: float


Cell = Against | float | str
Rows = list[list[Cell]]


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def times(ratio: float) -> str:
    return f"{number(ratio) if ratio >= 1 else format(ratio, '.2f')}x"


def text(cell: Cell) -> str:
    if isinstance(cell, Against):
        return f"{number(cell.ours)} ({times(cell.theirs / cell.ours)})"
    return cell if isinstance(cell, str) else number(cell)


def table(caption: str, header: Sequence[str], rows: Rows, *, summary: bool = False) -> str:
    lines = [list(header), ["---", *["---:"] * (len(header) - 1)], *([text(cell) for cell in row] for row in rows)]
    if summary:
        columns = list(zip(*rows, strict=True))[1:]
        ratios = [[cell.theirs / cell.ours for cell in column if isinstance(cell, Against)] for column in columns]
        lines.append(["Geometric mean", *(f"**{times(geometric_mean(found))}**" if found else "" for found in ratios)])
        lines.append(["Worst", *(f"**{times(min(found))}**" if found else "" for found in ratios)])
    return f"{caption}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def markers(suite: str) -> re.Pattern[str]:
    return re.compile(rf"(<!-- bench {suite} -->\n).*?(<!-- end -->)", re.DOTALL)


def write(page: Path, suite: str, tables: str) -> None:
    content = page.read_text(encoding="utf-8")
    page.write_text(markers(suite).sub(lambda found: f"{found[1]}\n{tables}\n{found[2]}", content), encoding="utf-8")
