#!/usr/bin/python3
"""Prints the tables for music alone and effects alone in docs/sms/performance.md, and fails if a target is missed.

Usage: sms.py CARTUNE SHARED [--prices]"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import NamedTuple

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/sms"
EFFECTS = ["--sfx", str(CORPUS / "afb/abbaye.afb")]
GAME = [*EFFECTS, "--with", "volume", "--region", "all"]


class Figures(NamedTuple):
    driver: int
    data: int
    ram: int
    mean: int
    peak: int


Pairs = list[tuple[Figures, Figures]]  # ours and a rival's, for each song


def build(*arguments: str | Path) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [CARTUNE, "build", *arguments, "--target", "sms", "-o", folder + "/", "--json", "-Wno-convert", "-Wno-loop"]
        report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    first = (report["songs"] + report["effects"])[0]
    return Figures(report["driver_bytes"], report["data_bytes"], report["ram_bytes"], first["mean_cycles"], report["peak_cycles"])


def rivals(config: str) -> dict[str, Figures]:
    with open(SHARED / "peers/sms.tsv", newline="") as table:
        rows = {row["song"]: row for row in csv.DictReader(table, delimiter="\t") if row["config"].startswith(config)}
    with open(SHARED / "peers/sms-best.tsv", newline="") as table:
        songs = [row["input"] for row in csv.DictReader(table, delimiter="\t")]
    columns = ("code_bytes", "data_bytes", "ram_bytes", "mean_cycles", "peak_cycles")
    return {song: Figures(*(int(rows[song][column]) for column in columns)) for song in songs}


def compare(theirs: dict[str, Figures], *flags: str) -> Pairs:
    pairs = [(build(CORPUS / song, *flags), figures) for song, figures in theirs.items()]
    print("\n| Song | Driver | Data | RAM | Mean | Peak |\n|---|---|---|---|---|---|")
    for song, (ours, other) in zip(theirs, pairs):
        print(f"| {Path(song).stem} |", *(f"{a} ({b}) |" for a, b in zip(ours, other)))
    data, mean = ratios(pairs)
    print(f"| Geometric mean of ours over theirs | | {data:.3f} | | {mean:.3f} | |")
    return pairs


def ratios(pairs: Pairs) -> tuple[float, float]:
    return geometric_mean(a.data / b.data for a, b in pairs), geometric_mean(a.mean / b.mean for a, b in pairs)


def print_prices(songs: list[str]) -> None:
    plain = [build(CORPUS / song) for song in songs]
    print("\n| Music alone |", *(f"{median(column):.0f} |" for column in zip(*plain)))
    for flags in (EFFECTS, ["--with", "volume"], ["--with", "mute"], ["--with", "cues"], ["--with", "tempo"],
                  ["--region", "all"], ["--bank-size", "16K"], ["--compat", "psglib"], GAME,
                  [*GAME, "--optimize", "speed"], [*GAME, "--with", "tempo"]):
        added = [[a - b for a, b in zip(build(CORPUS / song, *flags), base)] for song, base in zip(songs, plain)]
        print(f"| `{' '.join(flags)}` |", *(f"{median(column):+.0f} |" for column in zip(*added)))


def measure() -> tuple[Pairs, Pairs, Figures]:
    """Returns our figures beside the rivals' for `balanced` and for `speed`, and those of the effects."""
    balanced = compare(rivals("C library as shipped"))
    speed = compare(rivals("PSGlib_minimal"), "--optimize", "speed")
    effects = build(*sorted(CORPUS.glob("afx/*.afx")))
    print(f"\nThe 48 effects alone: {effects}")
    return balanced, speed, effects


def meets_targets(balanced: Pairs, speed: Pairs, effects: Figures) -> bool:
    targets = {
        "data at most 0.50 of PSGlib's": ratios(balanced)[0] <= 0.5,
        "mean at most 0.90 of PSGlib's": ratios(balanced)[1] <= 0.9,
        "every peak at most 2200": all(ours.peak <= 2200 for ours, _ in balanced),
        "no driver larger than PSGlib": all(ours.driver <= theirs.driver for ours, theirs in balanced),
        "speed beats PSGlib_minimal": all(a.peak < b.peak and a.mean < b.mean and a.data <= b.data for a, b in speed),
        "effects in 12 bytes and 1200 T-states": effects.ram <= 12 and effects.peak <= 1200,
    }
    for target in (name for name, met in targets.items() if not met):
        print("MISSED:", target)
    return all(targets.values())


def main() -> int:
    balanced, speed, effects = measure()
    if "--prices" in sys.argv:
        print_prices(list(rivals("C library as shipped")))
    return not meets_targets(balanced, speed, effects)


if __name__ == "__main__":
    sys.exit(main())
