#!/usr/bin/python3
"""Prints the figures of docs/atari-performance.md and the prices of docs/atari-driver.md, and plays each song to the end
of its log in MAME. Usage: bench/atari.py CARTUNE SHARED"""

import csv
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/atari"
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
SCRATCH = tempfile.TemporaryDirectory()
ROM = Path(SCRATCH.name, "sound.a26")
HEADER = "tune 1\nconsole a2600\nspeed 1\ntuning 440\n"


def build(source: Path | str, *flags: str | Path) -> dict[str, Any]:
    """The report, with the processor's seconds. A string is a score."""
    if isinstance(source, str):
        Path(SCRATCH.name, "score.tune").write_text(HEADER + source)
        source = Path(SCRATCH.name, "score.tune")
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    report: dict[str, Any] = json.loads(subprocess.run([CARTUNE, "build", source, "-o", ROM, "--json", "-Wno-step", *flags],
                                                       check=True, stdout=subprocess.PIPE).stdout)
    return report | {"seconds": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def songs(goal: str) -> None:
    shares, peaks = [], []
    with (SHARED / "peers/atari.tsv").open() as table:
        peers = [peer for peer in csv.DictReader(table, delimiter="\t") if peer["song"].endswith(".ttt")]
    for peer in peers:
        name, report = Path(peer["song"]).stem, build(CORPUS / peer["song"], "--optimize", goal)
        theirs = int(peer["code_bytes"]) + int(peer["data_bytes"])
        shares.append((report["driver_bytes"] + report["data_bytes"]) / theirs)
        peaks.append(report["peak_cycles"])
        if goal == "balanced":
            subprocess.run([SHARED / "judge/check_tia.py", ROM, CORPUS / f"reference/{name}.tia.xz"], check=True,
                           stdout=subprocess.DEVNULL)
            row(name, f"{report['driver_bytes']} + {report['data_bytes']}", theirs, f"{shares[-1]:.2f}", peaks[-1],
                peer["peak_cycles"], report["songs"][0]["mean_cycles"], peer["mean_cycles"], report["ram_bytes"],
                f"{report['seconds']:.2f}")
    print(f"--optimize {goal}: {statistics.geometric_mean(shares):.2f} of the ROM, peaks of {min(peaks)} to {max(peaks)}")


def price(label: str, source: Path | str, *flags: str | Path) -> None:
    report = build(source, *flags)
    row(label, *(report[key] for key in ("driver_bytes", "data_bytes", "ram_bytes", "stack_bytes", "peak_cycles")),
        max(track["start_cycles"] for track in report["songs"] + report["effects"]))


def effects(count: int, steps: int, ending: str = "") -> str:
    """No two steps are alike."""
    return "".join(f"effect E{effect}\n" + "".join(
        f"{'top:' if step == 1 else ''}\nrows | ch0\n{step + 2} | {number % 32} vol={number // 32 + 1}\n"
        for step, number in enumerate(range(effect * steps, (effect + 1) * steps))) + ending for effect in range(count))


def prices() -> None:
    price("Four effects of five steps", effects(4, 5))
    price("51 effects of five steps", effects(51, 5))
    price("Four that loop", effects(4, 5, "jump top\n"))
    price("48, of which 12 loop", effects(48, 5, "jump top\n").replace("jump top\n", "", 36))
    price("Four, `--if-idle`", effects(4, 5), "--if-idle")
    price("Four, `--priorities`", effects(4, 5), "--priorities")
    price("Four, and one step on both channels", effects(4, 5) + "effect Both\nrows | ch0 | ch1\n9 | 30 | 31\n")
    price("aliens2600.json", CORPUS / "sfx/aliens2600.json")
    marsh = (EXAMPLES / "marsh.tune").read_text()
    song = marsh[marsh.index("envelope"):marsh.index("song Marsh")] + "song A\nspeed 5\ntop:\nplay verse verse answer\n%s\njump top\n"
    price("A song", song % "play fill")
    price("The song and the four effects", song % "play fill" + effects(4, 5))
    price("The song, with an entry", song % "entry fill:\nplay fill")
    price("The song, with an `intensity`", song % "intensity { 0: 1: play fill }")
    price("The song, with a `choose`", song % "choose { 1: 1: play fill }")


row("Song", "ROM", "Theirs", "Share", "Peak", "Theirs", "Mean", "Theirs", "RAM", "Seconds")
for optimize in ("balanced", "size", "speed"):
    songs(optimize)
row("Soundtrack", "Code", "Data", "RAM", "Stack", "Peak", "To start")
prices()
