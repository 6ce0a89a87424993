#!/usr/bin/python3
"""Prints every figure in docs/nes/performance.md and docs/nes/driver.md. Usage: bench/run.py CARTUNE SHARED"""

import csv
import itertools
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
MODULES = SHARED / "corpus/nes"
EFFECTS = Path(__file__).resolve().parent.parent / "examples/nes-game/effects.txt"
RIVALS = ("nes-best.tsv", "nes-expansion-best.tsv")
RUNS = 3


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed_build(module: Path, track: str, scratch: Path) -> tuple[float, float, dict[str, int]]:
    """The best of a few runs on one core, the assembler included: CPU seconds, megabytes and the report."""
    memory = scratch / "memory"
    command: list[str | Path] = ["/usr/bin/time", "-f", "%M", "-o", memory, "taskset", "-c", str(min(os.sched_getaffinity(0))),
                                 CARTUNE, "build", module, "--track", track, "-o", scratch / "song.nsf", "--json", "-Wno-loop"]
    times = []
    for _ in range(RUNS):
        start = cpu_seconds()
        report = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        times.append(cpu_seconds() - start)
    return min(times), int(memory.read_text()) / 1024, json.loads(report)


def rearranged(text: str, copies: int) -> str:
    """The song's order list several times, each channel's patterns shuffled so that it does not just repeat."""
    generator = random.Random(1)
    lines = text.splitlines()
    orders = [line.split()[3:] for line in lines if line.startswith("ORDER")]
    columns = [[pattern for _ in range(copies) for pattern in generator.sample(column, len(column))] for column in zip(*orders)]
    first = next(number for number, line in enumerate(lines) if line.startswith("ORDER"))
    lines[first:first + len(orders)] = [f"ORDER {number:02X} : {' '.join(row)}" for number, row in enumerate(zip(*columns))]
    return "\n".join(lines)


def unrepeating(copies: int) -> str:
    """Random notes on every row: the packer's worst case, which at ten copies also needs banks."""
    generator = random.Random(1)
    lines = ["MACRO 0 0 -1 -1 0 : 15 12 9 6 3", 'INST2A03 0 0 -1 -1 -1 -1 ""', 'TRACK 64 6 150 "random"']
    for order in range(16 * copies):
        lines += [f"ORDER {order:02X} :" + f" {order:02X}" * 5, f"PATTERN {order:02X}"]
        for row in range(64):
            notes = [f"{generator.choice('CDEFGAB')}-{generator.randrange(2, 6)}" for _ in range(3)] + [f"{generator.randrange(16):X}-#", "..."]
            lines.append(f"ROW {row:02X}" + "".join(f" : {note} 00 {generator.randrange(8, 16):X} ..." for note in notes))
    return "\n".join(lines)


def print_prices(songs: list[dict[str, str]], scratch: Path) -> None:
    """What each option adds to a game's folder, as the median over the songs."""
    def figures(*flags: str | Path, chosen: slice = slice(None)) -> list[list[int]]:
        rows = []
        for song in songs[chosen]:
            report = report_of(MODULES / song["input"], "--track", song["track"], "-o", f"{scratch}/audio/", *flags)
            rows.append([report["driver_bytes"], report["data_bytes"], report["ram_bytes"], report["zero_page_bytes"],
                         report["songs"][0]["mean_cycles"], report["peak_cycles"]])
        return rows

    def print_row(name: str, rows: list[list[int]], base: list[list[int]]) -> None:
        added = [[a - b for a, b in zip(row, other)] for row, other in zip(rows, base)]
        print(f"{name:28}" + "".join(f"{statistics.median(column):+8}" for column in zip(*added)), flush=True)

    print(f"\n{'option':28}  driver    data     RAM  page 0    mean    peak")
    plain, effects = figures(), figures("--sfx", EFFECTS)
    print_row("none", plain, [[0] * 6] * len(songs))
    print_row("--sfx", effects, plain)
    for option in ("--with volume", "--with mute", "--with cues", "--with tempo", "--region all", "--bank-size 16K",
                   "--zero-page 8", "--zero-page fast"):
        print_row(option, figures(*option.split()), plain)
        print_row("  on top of --sfx", figures("--sfx", EFFECTS, *option.split()), effects)
    # The third song has no samples, whose keys would add effects.
    print_row("--compat famitone2", figures("--compat", "famitone2", "--zero-page", "64", chosen=slice(2, 3)), plain[2:])


def report_of(*arguments: str | Path) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(subprocess.run([CARTUNE, "build", *arguments, "--json", "-Wno-loop"], check=True, stdout=subprocess.PIPE).stdout)
    return report


def print_costs(name: str, report: dict[str, Any]) -> None:
    print(f"{name:28} driver {report['driver_bytes']}, data {report['data_bytes']}, RAM {report['ram_bytes']}, "
          f"mean {report['songs'][0]['mean_cycles']}, peak {report['peak_cycles']}", flush=True)


def print_logs(songs: list[dict[str, str]], scratch: Path) -> None:
    print(f"\n{'ROM against the module':28}    .vgm    .nsf   .tune")
    for song in songs:
        ratios = []
        for kind in ("vgm", "nsf", "tune"):
            direct = report_of(MODULES / song["input"], "--track", song["track"], "-o", scratch / f"between.{kind}")
            again = report_of(scratch / f"between.{kind}", "-o", scratch / "song.nsf")
            ratios.append((again["driver_bytes"] + again["data_bytes"]) / (direct["driver_bytes"] + direct["data_bytes"]))
        print(f"{song['song']:28}" + "".join(f"{ratio:8.2f}" for ratio in ratios), flush=True)
    for log in sorted(MODULES.glob("vgm/*.vgz")):
        print_costs(log.name, report_of(log, "-o", scratch / "song.nsf"))


def print_flow(scratch: Path) -> None:
    """The example's song, and the same with every decision made beforehand."""
    text = (EFFECTS.parent / "chase.tune").read_text(encoding="utf-8")
    fixed = "top: repeat 2 { play run answer\ntranspose -2 }\ntranspose reset\nplay turn\njump top\n"
    (scratch / "fixed.tune").write_text(text[:text.index("  layer")] + fixed + text[text.index("envelope"):], encoding="utf-8")
    print()
    print_costs("chase.tune", report_of(EFFECTS.parent / "chase.tune", "-o", f"{scratch}/audio/"))
    print_costs("  one path of it", report_of(scratch / "fixed.tune", "-o", f"{scratch}/audio/"))


def corpus_tracks() -> list[dict[str, str]]:
    with open(MODULES / "CASES.tsv", encoding="utf-8") as table:
        return [case for case in csv.DictReader(table, delimiter="\t") if case["group"] != "expansion"]


def print_aims(scratch: Path) -> None:
    """The tracks of the whole corpus that stay above a goal's aim."""
    cases = corpus_tracks()
    for goal, aim in (("balanced", 1000), ("speed", 700)):
        print(f"\nof {len(cases)} tracks, above {aim} with --optimize {goal}")
        for case in cases:
            peak = report_of(MODULES / case["input"], "--track", case["track"], "-o", scratch / "song.nsf", "--optimize", goal)["peak_cycles"]
            if peak > aim:
                print(f"{case['input']:48} {case['track']:>3} {peak:6}", flush=True)


def print_banked_peaks(scratch: Path) -> None:
    print()
    for size in ("16K", "8K", "4K"):
        reports = (report_of(MODULES / case["input"], "--track", case["track"], "-o", f"{scratch}/audio/", "--bank-size", size) for case in corpus_tracks())
        print(f"highest peak in banks of {size}: {max(report['peak_cycles'] for report in reports)}", flush=True)


def print_times(songs: list[dict[str, str]], scratch: Path) -> None:
    print(f"\n{'building':20} seconds      MB  driver    data")
    for song in songs:
        seconds, megabytes, report = timed_build(MODULES / song["input"], song["track"], scratch)
        print(f"{song['song']:20} {seconds:7.2f} {megabytes:7.0f} {report['driver_bytes']:7} {report['data_bytes']:7}")

    kiki = (MODULES / "modules/stb-kiki.txt").read_text(encoding="latin-1")
    print(f"\n{'ten times as long':20}    once    10 x   ratio      MB")
    for name, texts in {"rearranged": [rearranged(kiki, 1), rearranged(kiki, 10)],
                        "unrepeating": [unrepeating(1), unrepeating(10)]}.items():
        results = []
        for text in texts:
            (scratch / "long.txt").write_text(text, encoding="latin-1")
            results.append(timed_build(scratch / "long.txt", "1", scratch))
        print(f"{name:20} {results[0][0]:7.2f} {results[1][0]:7.2f} {results[1][0] / results[0][0]:7.1f} {results[1][1]:7.0f}")


def rival_songs(name: str) -> list[dict[str, str]]:
    with open(SHARED / "peers" / name, encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def main(scratch: Path) -> None:
    for flags in ("--zero-page 64", "--zero-page 8", "--optimize size", "--optimize speed"):
        print(f"\nin a game, {flags}", flush=True)
        subprocess.run([SHARED / "judge/nes_game.py", CARTUNE, *flags.split()], check=True)
    for rivals, goal in itertools.product(RIVALS, ("balanced", "size", "speed")):
        print(f"\n{rivals}, --optimize {goal}", flush=True)
        subprocess.run([SHARED / "judge/nes_corpus.py", CARTUNE, "bench", "--optimize", goal, "--rivals", rivals], check=True)

    songs = rival_songs(RIVALS[0])
    print_prices(songs, scratch)
    print_flow(scratch)
    print_logs(songs, scratch)
    print_aims(scratch)
    print_banked_peaks(scratch)
    print_times(songs + rival_songs(RIVALS[1]), scratch)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
