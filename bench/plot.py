#!/usr/bin/python3
"""Prints docs/nes/bytes-and-peaks.svg: ROM against peak cycles on each benchmark song. Usage: bench/plot.py CARTUNE SHARED"""

import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
GOALS = ("size", "balanced", "speed")
LIMITS = (2000, 1500, 1200, 1000, 850, 780)
OURS = "#d62728"
COLOURS = ("#000000", "#7f7f7f", "#1f77b4", "#17becf", "#2ca02c", "#bcbd22", "#9467bd", "#ff7f0e", "#e377c2", "#8c564b",
           "#393b79", "#006d5b", "#c49c94")
COLUMNS, CELL_WIDTH, CELL_HEIGHT, LEFT, TOP, WIDTH, HEIGHT = 3, 300, 230, 58, 28, 226, 160
CYCLE_TICKS, MOST_CYCLES = (500, 1000, 2000, 4000, 8000), 12000


class Point(NamedTuple):
    rom: int
    peak: int
    name: str
    exact: bool = True


def table(name: str) -> list[dict[str, str]]:
    with open(SHARED / "peers" / name, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def build(song: dict[str, str], option: str, value: str) -> Point:
    with tempfile.TemporaryDirectory() as folder:
        command = [CARTUNE, "build", SHARED / "corpus/nes" / song["input"], "--track", song["track"], "-o", f"{folder}/song.nsf",
                   "--json", "-Wno-loop", option, value]
        report = json.loads(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)
    return Point(report["driver_bytes"] + report["data_bytes"], report["peak_cycles"], value)


def rivals_of(song: str) -> list[Point]:
    """Each driver that can play the song, in its smallest configuration."""
    points = [Point(int(row["code_bytes"]) + int(row["data_bytes"]), int(row["peak_cycles"]), row["driver"], row["lossless"] == "yes")
              for row in table("nes.tsv") if row["song"] == song and "NA" not in (row["peak_cycles"], row["code_bytes"], row["data_bytes"])]
    return list({point.name: point for point in sorted(points, reverse=True)}.values())


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def dot(x: float, y: float, colour: str, filled: bool, radius: float = 3.5) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" stroke="{colour}" stroke-width="1.6" fill="{colour if filled else "white"}"/>'


def panel(song: dict[str, str], colours: dict[str, str]) -> list[str]:
    rivals = rivals_of(song["song"])
    goals = [build(song, "--optimize", goal) for goal in GOALS]
    limited = [build(song, "--max-cycles", str(limit)) for limit in LIMITS]
    most_kb = math.ceil(max(point.rom for point in rivals + goals + limited) / 4096) * 4

    def x(rom: float) -> float:
        return LEFT + WIDTH * rom / (most_kb * 1024)

    def y(cycles: float) -> float:
        return TOP + HEIGHT * math.log(MOST_CYCLES / cycles) / math.log(MOST_CYCLES / CYCLE_TICKS[0])

    out = [text(LEFT, TOP - 8, song["song"].removeprefix("stb_").replace("_", " ").title(), 'font-weight="bold" font-size="13"')]
    for cycles in CYCLE_TICKS:
        out += [f'<path d="M{LEFT} {y(cycles):.1f}h{WIDTH}" stroke="#ddd"/>', text(LEFT - 5, y(cycles) + 4, str(cycles), 'text-anchor="end"')]
    for kb in range(0, most_kb + 1, most_kb // 4):
        out += [f'<path d="M{x(kb * 1024):.1f} {TOP}v{HEIGHT}" stroke="#ddd"/>', text(x(kb * 1024), TOP + HEIGHT + 14, str(kb), 'text-anchor="middle"')]
    out += [text(LEFT + WIDTH / 2, TOP + HEIGHT + 28, "driver and data, KB", 'text-anchor="middle" fill="#555"'),
            text(-TOP - HEIGHT / 2, 18, "peak cycles", 'transform="rotate(-90)" text-anchor="middle" fill="#555"')]
    out += [dot(x(point.rom), y(point.peak), colours[point.name], point.exact) for point in rivals]
    line = " ".join(f"{x(point.rom):.1f},{y(point.peak):.1f}" for point in [goals[0], *limited])
    out.append(f'<polyline points="{line}" fill="none" stroke="{OURS}" stroke-width="1.6"/>')
    for point, side, anchor in zip(goals, (-6, 6, 6), ("end", "start", "start")):
        out += [dot(x(point.rom), y(point.peak), OURS, True, 2.5),
                text(x(point.rom) + side, y(point.peak) + 2, point.name, f'text-anchor="{anchor}" font-size="9" fill="{OURS}"')]
    return out


def legend(colours: dict[str, str]) -> list[str]:
    out = [f'<path d="M{LEFT - 14} 14h16" stroke="{OURS}" stroke-width="1.6"/>', text(LEFT + 8, 18, f"cartune, down to --max-cycles {LIMITS[-1]}")]
    for number, (name, colour) in enumerate(colours.items(), 1):
        out += [dot(LEFT - 6, 14 + 14 * number, colour, True), text(LEFT + 8, 18 + 14 * number, name)]
    return [*out, text(LEFT - 10, 22 + 14 * (len(colours) + 1), "Hollow: it does not play the song exactly", 'fill="#555"')]


def main() -> None:
    songs = table("nes-best.tsv")
    colours = dict(zip(sorted({point.name for song in songs for point in rivals_of(song["song"])}), COLOURS))
    cells = [*(panel(song, colours) for song in songs), legend(colours)]
    width, height = COLUMNS * CELL_WIDTH, math.ceil(len(cells) / COLUMNS) * CELL_HEIGHT
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="11">')
    print('<title>ROM against peak cycles, for cartune and other NES drivers</title><rect width="100%" height="100%" fill="white"/>')
    for number, cell in enumerate(cells):
        print(f'<g transform="translate({number % COLUMNS * CELL_WIDTH} {number // COLUMNS * CELL_HEIGHT})">{"".join(cell)}</g>')
    print("</svg>")


if __name__ == "__main__":
    main()
