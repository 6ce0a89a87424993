#!/usr/bin/python3
"""Holds the NES to the figures in docs/nes/performance.md, as the judge measures them."""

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
EXPANSION: Figures = {"mean_cycles_ratio": 0.198, "rom_bytes_ratio": 0.737, "worst_ram_bytes": 241}
# The highest peak of those songs, by the chip that ends a module's name.
CHIP_PEAKS = {"vrc6": 1490, "mmc5": 1480, "5b": 1700, "fds": 2184, "n163": 2196, "vrc7": 2572}
EXPANSION_RIVALS = "nes-expansion-best.tsv"


def judge_lines(script: str, *arguments: str) -> list[str]:
    """The judge checks the sound too, and fails if that is wrong."""
    return subprocess.run([SHARED / "judge" / script, CARTUNE, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def judge(script: str, flags: str, *mode: str) -> Figures:
    figures: Figures = json.loads(judge_lines(script, *mode, *flags.split())[-1])
    return figures


def expansion_figures() -> Figures:
    """Each song's line starts with its name and its peak."""
    _, *songs, summary = judge_lines("nes_corpus.py", "bench", "--rivals", EXPANSION_RIVALS)
    with open(SHARED / "peers" / EXPANSION_RIVALS, encoding="utf-8") as table:
        chips = {rival["song"]: Path(rival["input"]).stem.rsplit("-", 1)[1] for rival in csv.DictReader(table, delimiter="\t")}
    figures: dict[str, float] = json.loads(summary)
    for name, cycles, *_ in map(str.split, songs):
        figures[chips[name]] = max(figures.get(chips[name], 0), int(cycles))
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
    held.append(hold("NES expansion chips", expansion_figures(), {**EXPANSION, **CHIP_PEAKS}))
    long_gap = peak(SHARED / "cases/nes/long-gap.txt", "1", "song.nsf")
    return hold("NES long rest", {"peak": long_gap}, {"peak": LONG_GAP_PEAK}) and all(held)


if __name__ == "__main__":
    sys.exit(not main())
