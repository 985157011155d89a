"""Draws the benchmark's CSV as an SVG chart on standard output: kpar's speed over each peer's."""

import argparse
import csv
import math
import sys
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path

WIDTH, LEFT, TOP, BAR, GAP = 760, 190, 74, 12, 8
TICKS = (0.125, 0.25, 0.5, 1, 2, 4, 8)
COLOURS = {"kokkos": "#0072b2", "tiled": "#56b4e9", "cub": "#009e73", "cuda": "#e69f00",
           "openmp": "#e69f00"}  # fmt: skip


@dataclass
class Bar:
    row: str
    peer: str
    ratio: float
    target: float
    wrong: bool


def read(path: Path) -> list[Bar]:
    with path.open(newline="") as file:
        return [
            Bar(f"{r['kernel']} {r['size']}", r["peer"], float(r["ratio"]), float(r["target"]),
                r["wrong"] != "0")
            for r in csv.DictReader(file, restval="")
        ]  # fmt: skip


def position(ratio: float) -> float:
    """On a logarithmic axis, so that a loss is as long as the equal win."""
    clamped = min(max(ratio, TICKS[0]), TICKS[-1])
    return LEFT + (WIDTH - LEFT - 110) * math.log(clamped / TICKS[0], TICKS[-1] / TICKS[0])


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw_bar(bar: Bar, y: int, wrong: bool) -> list[str]:
    left, right = sorted((position(1), position(bar.ratio)))
    shapes = [box(left, y, max(right - left, 1), BAR - 2, COLOURS.get(bar.peer, "#999"))]
    if bar.target:
        shapes.append(box(position(bar.target) - 1, y - 1, 2, BAR, "#000"))
    note = ", wrong result" if wrong else ", missed" if bar.ratio < bar.target else ""
    end = max(right, position(bar.target))
    return [*shapes, text(end + 5, y + BAR - 3, f"{bar.ratio:.2f} {bar.peer}{note}")]


def draw(bars: list[Bar], title: str) -> str:
    shapes, y = [], TOP
    for row, group in groupby(bars, lambda bar: bar.row):
        kpar, *peers = group
        shapes.append(text(LEFT - 20, y + BAR - 3, row, "end"))
        for bar in peers:
            shapes += draw_bar(bar, y, kpar.wrong or bar.wrong)
            y += BAR
        y += GAP
    frame = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}"'
        ' font-family="sans-serif" font-size="11">',
        box(0, 0, WIDTH, y, "#fff"),
        f'<g font-size="15">{text(10, 22, title)}</g>',
        text(10, 40, "kpar's speed over the peer's; right of 1 is faster. Black marks are targets."),
    ]
    for tick in TICKS:
        frame.append(text(position(tick), TOP - 10, f"{tick:g}", "middle"))
        frame.append(box(position(tick), TOP - 6, 1, y - TOP, "#888" if tick == 1 else "#ddd"))
    return "\n".join([*frame, *shapes, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("--title", default="kpar beside its peers")
    options = parser.parse_args()
    try:
        bars = read(options.csv)
    except (OSError, KeyError, ValueError) as error:
        sys.exit(f"chart.py: cannot read {options.csv} as the benchmark's CSV: {error}")
    if not bars:
        sys.exit(f"chart.py: {options.csv} has no rows")
    print(draw(bars, options.title))


if __name__ == "__main__":
    main()
