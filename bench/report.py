"""Markdown tables, and the chart of the README."""

from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import escape

COLOURS = ["#1a7f5a", "#8c959f", "#c3c9d0"]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(title: str, *cells: str, caption: str = "") -> None:
    print(f"\n### {title}\n\n{caption}\n" if caption else f"\n### {title}\n")
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))


def digits(value: float) -> str:
    """Three significant digits, or all of the whole ones."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 99.95 else f"{ratio:.1f}x" if ratio >= 2 else f"{ratio:.2f}x"


class Notes:
    """The reasons for a table's empty cells."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def mark(self, reason: str) -> str:
        return f"[{self.numbers.setdefault(reason, len(self.numbers) + 1)}]"

    def print(self) -> None:
        for reason, number in self.numbers.items():
            print(f"\n[{number}] {reason}", end="")
        print(flush=True)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def draw_chart(path: Path, series: list[str], rows: Iterable[tuple[str, list[float]]]) -> None:
    """A group of bars for each job, in seconds."""
    groups = list(rows)
    scale = 480 / max(seconds for _, times in groups for seconds in times)
    parts, y = [], 40.0
    for index, name in enumerate(series):
        x = 130 + 130 * index
        parts += [f'<rect x="{x}" y="12" width="11" height="11" fill="{COLOURS[index]}"/>', _text(x + 16, 22, name)]
    for name, times in groups:
        parts.append(_text(120, y + 7 * len(times) + 4, name, "end"))
        for colour, seconds in zip(COLOURS, times, strict=True):
            parts.append(f'<rect x="130" y="{y:.0f}" width="{seconds * scale:.0f}" height="12" fill="{colour}"/>')
            parts.append(_text(135 + seconds * scale, y + 10, f"{seconds:.2f} s"))
            y += 14
        y += 10
    size = f'width="680" height="{y:.0f}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#24292f">'
    path.write_text("\n".join([head, f'<rect {size} fill="#fff"/>', *parts, "</svg>\n"]))
