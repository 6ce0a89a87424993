#!/usr/bin/python3
"""Prints the figures of docs/atari/performance.md and the prices of docs/atari/driver.md, and plays each song to the end
of its log in MAME. .ci/check_atari.py holds them to their limits. Usage: bench/atari.py CARTUNE SHARED"""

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
ALIENS = CORPUS / "sfx/aliens2600.json"
SCRATCH = tempfile.TemporaryDirectory()
ROM = Path(SCRATCH.name, "sound.a26")
HEADER = "tune 1\nconsole a2600\nspeed 1\ntuning 440\n"

TOGETHER = ("heckno2 spookjaune", "salami dubledb", "salami dubledb heckno2 spookjaune",
            "salami dubledb heckno2 silverwoman_nogoto spookjaune")

Report = dict[str, Any]
Figures = dict[str, float]

with (SHARED / "peers/atari.tsv").open() as table:
    PEERS = [peer for peer in csv.DictReader(table, delimiter="\t") if peer["song"].endswith(".ttt")]


def write_score(name: str, text: str) -> Path:
    path = Path(SCRATCH.name, name)
    path.write_text(HEADER + text)
    return path


def build(source: Path | str, *flags: str | Path) -> Report:
    """The report, with the processor's seconds. A string is a score."""
    if isinstance(source, str):
        source = write_score("score.tune", source)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    report: Report = json.loads(subprocess.run([CARTUNE, "build", source, "-o", ROM, "--json", "-Wno-step", *flags],
                                                       check=True, stdout=subprocess.PIPE).stdout)
    return report | {"seconds": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before}


def effects(count: int, steps: int, ending: str = "") -> str:
    """No two steps are alike."""
    return "".join(f"effect E{effect}\n" + "".join(
        f"{'top:' if step == 1 else ''}\nrows | ch0\n{step + 2} | {number % 32} vol={number // 32 + 1}\n"
        for step, number in enumerate(range(effect * steps, (effect + 1) * steps))) + ending for effect in range(count))


def long_effects() -> Path:
    """A bank with too many frames for a step each. A quarter of its effects loop."""
    return write_score("long.tune", effects(16, 6, "jump top\n").replace("jump top\n", "", 12))


def rom_of(report: Report) -> int:
    return int(report["driver_bytes"] + report["data_bytes"])


def rom_of_peer(peer: dict[str, str]) -> int:
    return int(peer["code_bytes"]) + int(peer["data_bytes"])


def build_songs(*flags: str | Path) -> list[Report]:
    return [build(CORPUS / peer["song"], *flags) for peer in PEERS]


def summarise(reports: list[Report]) -> Figures:
    """The ROM's share is of TIATracker's, which has no effects."""
    shares = [rom_of(report) / rom_of_peer(peer) for report, peer in zip(reports, PEERS)]
    return {"peak_cycles": max(report["peak_cycles"] for report in reports),
            "mean_cycles": round(statistics.mean(report["songs"][0]["mean_cycles"] for report in reports), 1),
            "ram_bytes": max(report["ram_bytes"] for report in reports),
            "stack_bytes": max(report["stack_bytes"] for report in reports),
            "rom_bytes": sum(map(rom_of, reports)),
            "rom_share": round(statistics.geometric_mean(shares), 3)}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def play_in_mame(peer: dict[str, str], *flags: str | Path) -> Report:
    report = build(CORPUS / peer["song"], *flags)
    log = CORPUS / f"reference/{Path(peer['song']).stem}.tia.xz"
    subprocess.run([SHARED / "judge/check_tia.py", ROM, log], check=True, stdout=subprocess.DEVNULL)
    return report


def songs_with_effects() -> None:
    row("Song", "ROM", "Peak", "Mean", "RAM", "Long effects: ROM", "Peak", "RAM", "Seconds")
    for peer in PEERS:
        report, long = (play_in_mame(peer, "--sfx", bank) for bank in (ALIENS, long_effects()))
        row(Path(peer["song"]).stem, rom_of(report), report["peak_cycles"], report["songs"][0]["mean_cycles"],
            report["ram_bytes"], rom_of(long), long["peak_cycles"], long["ram_bytes"],
            f"{max(report['seconds'], long['seconds']):.2f}")
    for bank in (ALIENS, long_effects()):
        for flags in ((), ("--priorities",), ("--optimize", "size"), ("--optimize", "speed")):
            print(bank.name, *flags, summarise(build_songs("--sfx", bank, *flags)))


def songs_alone() -> None:
    row("Song", "ROM", "Theirs", "Share", "Peak", "Theirs", "Mean", "Theirs", "RAM", "Seconds")
    for peer in PEERS:
        report = play_in_mame(peer)
        row(Path(peer["song"]).stem, f"{report['driver_bytes']} + {report['data_bytes']}", rom_of_peer(peer),
            f"{rom_of(report) / rom_of_peer(peer):.2f}", report["peak_cycles"], peer["peak_cycles"],
            report["songs"][0]["mean_cycles"], peer["mean_cycles"], report["ram_bytes"], f"{report['seconds']:.2f}")
    for goal in ("balanced", "size", "speed"):
        print("--optimize", goal, summarise(build_songs("--optimize", goal)))


def songs_together() -> None:
    row("Songs", "Code + data", "Apart", "Peak", "Apart", "RAM", "Seconds", "Apart")
    for names in TOGETHER:
        songs = [CORPUS / f"ttt/{name}.ttt" for name in names.split()]
        report, apart = build(*songs), [build(song) for song in songs]
        code, data = (sum(alone[key] for alone in apart) for key in ("driver_bytes", "data_bytes"))
        row(names.replace(" ", ", "), f"{report['driver_bytes']} + {report['data_bytes']}", f"{code} + {data}",
            report["peak_cycles"], max(alone["peak_cycles"] for alone in apart), report["ram_bytes"],
            f"{report['seconds']:.2f}", f"{sum(alone['seconds'] for alone in apart):.2f}")


def price(label: str, source: Path | str, *flags: str | Path) -> None:
    report = build(source, *flags)
    row(label, *(report[key] for key in ("driver_bytes", "data_bytes", "ram_bytes", "stack_bytes", "peak_cycles")),
        max(track["start_cycles"] for track in report["songs"] + report["effects"]))


def prices() -> None:
    row("Soundtrack", "Code", "Data", "RAM", "Stack", "Peak", "To start")
    price("Four effects of five steps", effects(4, 5))
    price("51 effects of five steps", effects(51, 5))
    price("Four that loop", effects(4, 5, "jump top\n"))
    price("48, of which 12 loop", effects(48, 5, "jump top\n").replace("jump top\n", "", 36))
    price("Four, `--if-idle`", effects(4, 5), "--if-idle")
    price("Four, `--priorities`", effects(4, 5), "--priorities")
    price("Four, and one step on both channels", effects(4, 5) + "effect Both\nrows | ch0 | ch1\n9 | 30 | 31\n")
    price("aliens2600.json", ALIENS)
    marsh = (EXAMPLES / "marsh.tune").read_text()
    song = marsh[marsh.index("envelope"):marsh.index("song Marsh")] + "song A\nspeed 5\ntop:\nplay verse verse answer\n%s\njump top\n"
    price("A song", song % "play fill")
    price("The song and the four effects", song % "play fill" + effects(4, 5))
    price("The song and aliens2600.json", song % "play fill", "--sfx", ALIENS)
    price("The song, with an entry", song % "entry fill:\nplay fill")
    price("The song, with an `intensity`", song % "intensity { 0: 1: play fill }")
    price("The song, with a `choose`", song % "choose { 1: 1: play fill }")
    price("The song, `--with cues`, and none in it", song % "play fill", "--with", "cues")
    price("The song, `--with cues`, after a row that has one", song.replace("top:", "top:\nrows | ch0\n1 cue=1 |") % "play fill", "--with", "cues")
    price("Four, `--with pitch`", effects(4, 5), "--with", "pitch")
    price("The song and the four long effects, `--with pitch`", song % "play fill" + effects(4, 5), "--with", "pitch")


if __name__ == "__main__":
    songs_with_effects()
    songs_alone()
    songs_together()
    prices()
