#!/usr/bin/python3
"""Prints the table for `--compat psglib` in docs/sms/performance.md. Usage: sms_psglib.py CARTUNE SHARED

Each song plays as it did on PSGlib for peers/sms.tsv: an explosion is started on tone 2 and the noise in every 30th
frame, and a frame's time is that of PSGFrame and PSGSFXFrame, their calls included."""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import NamedTuple

EFFECT = "vgm/sfx_riverstrike_explosion.vgm"
EFFECT_INTERVAL = 30
NTSC_LINES = 262

# The calls that take more than registers, as SDCC would make them.
GAME = """
        .globl _PSGPlay, _PSGSFXPlay, _{song}_psg, _{effect}_psg
        .area _CODE
_start::
        ld hl,#_{song}_psg
        jp _PSGPlay
_fire::
        ld a,#3
        push af
        inc sp
        ld hl,#_{effect}_psg
        call _PSGSFXPlay
        ret
"""


class Figures(NamedTuple):
    mean: int
    peak: int
    rom: int


def run(folder: Path, *command: str | Path, text: str | None = None) -> str:
    return subprocess.run(command, cwd=folder, input=text, check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(cartune: Path, song: Path, effect: Path, folder: Path) -> Figures:
    report = json.loads(run(folder, cartune, "build", song, "--sfx", effect, "--target", "sms", "--compat", "psglib",
                            "--json", "-o", "audio/", "-Wno-convert", "-Wno-loop", "-Wno-rate"))
    song_name, effect_name = re.findall(r"extern const unsigned char (\w+)_psg", (folder / "audio/cartune.h").read_text())
    (folder / "game.s").write_text(GAME.format(song=song_name, effect=effect_name))
    run(folder, "sdasz80", "-o", "game.rel", "game.s")
    run(folder, "sdasz80", "-o", "cartune.rel", "audio/cartune.s")
    run(folder, "sdldz80", "-n", "-m", "-j", "-i", "-b", "_CODE=0x100", "-b", "_DATA=0xC000", "game.ihx", "game.rel",
        "cartune.rel")
    run(folder, "makebin", "-s", "49152", "game.ihx", "game.bin")
    symbols = {name: int(value, 16) for name, value in re.findall(r"^DEF _(\S+) (0x\w+)", (folder / "game.noi").read_text(), re.M)}
    calls = ["ct_init", "start"]
    for frame in range(report["songs"][0]["frames"]):
        calls += ["fire"] if frame % EFFECT_INTERVAL == 0 else []
        calls += ["PSGFrame", "PSGSFXFrame"]
    lines = run(folder, "./z80_calls", "game.bin", str(NTSC_LINES), text="".join(f"{symbols[name]} 0 0\n" for name in calls))
    times = [int(line.split()[0]) for name, line in zip(calls, lines.splitlines()) if name.endswith("Frame")]
    frames = [music + effects for music, effects in zip(times[::2], times[1::2])]
    return Figures(round(mean(frames)), max(frames), report["driver_bytes"] + report["data_bytes"])


def compare(cartune: Path, shared: Path) -> dict[str, tuple[Figures, Figures]]:
    """Returns our figures and PSGlib's, by song."""
    corpus = shared / "corpus/sms"
    with open(shared / "peers/sms.tsv", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    effect_bytes = next(int(row["data_bytes"]) for row in rows if row["song"] == EFFECT)
    pairs = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(folder, "cc", "-O2", "-o", "z80_calls", shared / "judge/z80_calls.c", "-lz80ex")
        for row in rows:
            if "PSGSFXFrame" in row["config"] and row["song"].startswith("vgm/"):
                rom = int(row["code_bytes"]) + int(row["data_bytes"]) + effect_bytes
                pairs[Path(row["song"]).stem] = (measure(cartune, corpus / row["song"], corpus / EFFECT, folder),
                                                 Figures(int(row["mean_cycles"]), int(row["peak_cycles"]), rom))
    return pairs


def main() -> None:
    print("| Song | Mean | Peak | ROM |\n|---|---|---|---|")
    for song, (ours, theirs) in compare(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()).items():
        print(f"| {song} |", *(f"{a} ({b}) |" for a, b in zip(ours, theirs)))


if __name__ == "__main__":
    main()
