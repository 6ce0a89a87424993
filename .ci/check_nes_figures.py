#!/usr/bin/python3
"""Holds the NES to the figures in docs/performance.md, as the judge measures them."""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from gate import Figures, hold

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/nes"

# The most that each figure may be, by the flags of the build.
GAME: dict[str, Figures] = {
    "": {"worst_bound": 2429, "bound_ratio": 1.117, "mean_ratio": 0.596, "mean_pal_ratio": 0.742, "rom_ratio": 1.045,
         "worst_ram": 159, "worst_zero_page": 64},
    "--zero-page 8": {"worst_bound": 2769, "bound_ratio": 1.282, "mean_ratio": 0.663, "mean_pal_ratio": 0.822, "rom_ratio": 1.038,
                      "worst_ram": 153, "worst_zero_page": 8},
}
MUSIC: dict[str, Figures] = {
    "--optimize balanced": {"worst_peak_cycles": 999, "mean_cycles_ratio": 0.35, "rom_bytes_ratio": 0.758, "worst_ram_bytes": 115},
    "--optimize size": {"worst_peak_cycles": 2923, "mean_cycles_ratio": 0.453, "rom_bytes_ratio": 0.627, "worst_ram_bytes": 113},
    "--optimize speed": {"worst_peak_cycles": 731, "mean_cycles_ratio": 0.338, "rom_bytes_ratio": 0.934, "worst_ram_bytes": 117},
}
# The highest peak of any track, by the output and its flags.
PEAKS = {"song.nsf": 1117, "audio/ --bank-size 16K": 1181, "audio/ --bank-size 8K": 1188}
LONG_GAP_PEAK = 779


def judge(script: str, flags: str, *mode: str) -> Figures:
    """The judge checks the sound too, and fails if that is wrong."""
    output = subprocess.run([SHARED / "judge" / script, CARTUNE, *mode, *flags.split()], check=True, stdout=subprocess.PIPE, text=True)
    figures: Figures = json.loads(output.stdout.splitlines()[-1])
    return figures


def peak(song: Path, track: str, output: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [CARTUNE, "build", song, "--track", track, "--json", "-Wno-loop", "-o", *output.split()]
        report = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout
    return int(json.loads(report)["peak_cycles"])


def corpus_peak(output: str) -> int:
    with open(CORPUS / "CASES.tsv", encoding="utf-8") as table:
        cases = [case for case in csv.DictReader(table, delimiter="\t") if case["group"] != "expansion"]
    return max(peak(CORPUS / case["input"], case["track"], output) for case in cases)


def main() -> bool:
    held = [hold(f"NES game {flags}", judge("nes_game.py", flags), most, {"least_in_tune": 1}) for flags, most in GAME.items()]
    held += [hold(f"NES music {flags}", judge("nes_corpus.py", flags, "bench"), most) for flags, most in MUSIC.items()]
    held += [hold(f"NES corpus as {output}", {"peak": corpus_peak(output)}, {"peak": most}) for output, most in PEAKS.items()]
    long_gap = peak(SHARED / "cases/nes/long-gap.txt", "1", "song.nsf")
    return hold("NES long rest", {"peak": long_gap}, {"peak": LONG_GAP_PEAK}) and all(held)


if __name__ == "__main__":
    sys.exit(not main())
