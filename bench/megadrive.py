#!/usr/bin/python3
"""Prints the figures of docs/megadrive/performance.md.  Usage: megadrive.py BUILD_FOLDER SHARED [PART...]"""

import csv
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.dont_write_bytecode = True
from megadrive_tools import GRID_HZ, SONGS, Figures, Samples, costs_in_a_game, dac_in_blastem, figures, read_wav, run, write_wav

BUILD, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/pcm"
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)
CORPUS_SECONDS = 90


def build(source: Path, name: str, *flags: str) -> Figures:
    """The report, with the wall and CPU seconds and the most memory."""
    start = time.monotonic()
    report = figures("/usr/bin/time", "-f", "%U %S %M", "-o", SCRATCH / "usage",
                     BUILD / "cartune", "build", source, "-o", SCRATCH / name, "--json", *flags)
    user, system, kilobytes = map(float, (SCRATCH / "usage").read_text().split())
    return report | {"wall": time.monotonic() - start, "cpu": user + system, "megabytes": kilobytes / 1024}


def print_row(*cells: str | float) -> None:
    print("| " + " | ".join(cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells) + " |")


def costs() -> None:
    for name, own in costs_in_a_game(BUILD / "cartune", SHARED, SCRATCH).items():
        print_row(name, *(f"{key} {value}" for key, value in own.items()))


def quality() -> None:
    with open(SHARED / "peers/megadrive-dpcm.tsv") as table:
        for peer in csv.DictReader((line for line in table if line[0] != "#"), delimiter="\t"):
            if peer["encoder"] in ("pcm2dpcm_aos1", "hq_best", "vit_sonar"):
                print_row(peer["encoder"], *(peer[song] for song in SONGS), peer["mean_db"])
    for suffix, bits in ((".dpcm", "4"), (".gen", "4"), (".gen", "3"), (".gen", "2")):
        heard = []
        for wav in (CORPUS / f"20500/{song}.wav" for song in SONGS):
            report = build(wav, "song" + suffix, "--verbatim", "--bits", bits)
            heard.append(report | figures(SHARED / "judge/check_pcm.py", SCRATCH / ("song" + suffix), wav))
        print_row(f"{suffix}, {bits} bits", *(song["snr_db"] for song in heard), sum(song["snr_db"] for song in heard) / len(heard))
        print("mean bits", sum(song["bits_per_sample"] for song in heard) / len(heard),
              "longest gap", max(song.get("longest_gap_samples", 0) for song in heard))


def speed() -> None:
    for suffix in (".gen", ".dpcm"):
        for pattern, *flags in map(str.split, ("20500/{}.wav --verbatim", "{}.flac")):
            builds = [build(CORPUS / pattern.format(song), "song" + suffix, *flags) for song in SONGS]
            print_row(f"{pattern} to {suffix}: times real time, by the clock and by CPU time",
                      *[CORPUS_SECONDS / sum(one[key] for one in builds) for key in ("wall", "cpu")])
    run("cmake", "--build", BUILD, "--target", "bench_trellis")
    seconds = np.sum([np.array(run(BUILD / "bench_trellis", CORPUS / f"20500/{song}.wav").split(), float) for song in SONGS], axis=0)
    for name, (vector, portable) in zip(("trained", "SONAR"), seconds.reshape(2, 2)):
        print_row(f"{name}: vector, portable, ratio", CORPUS_SECONDS / vector, CORPUS_SECONDS / portable, portable / vector)


def memory() -> None:
    write_wav(SCRATCH / "hour.wav", 44100, np.resize(read_wav(CORPUS / "20500/vocal.wav"), 20 * 44100), channels=2, times=180)
    for name, *flags in map(str.split, ("hour.dpcm", "hour.gen --rate 17756", "hour.gen --bpm 150")):
        report = build(SCRATCH / "hour.wav", name, *flags)
        print_row(f"an hour to {name} {' '.join(flags)}: MB, seconds", report["megabytes"], report["wall"])


def repeats() -> None:
    for flags in ((), ("--bpm", "150")):
        report = build(CORPUS / "loop-song-150bpm.ogg", "loop.gen", *flags)
        print_row(" ".join(flags), f"{report['sample_bytes'] + report['data_bytes']}", report["snr_db"])


def tone_purity(levels: Samples, hertz: float) -> float:
    """A tone's level over all else below 6 kHz, in dB. Its phase is fitted afresh every 19 ms."""
    windows = levels[30 * 1024:130 * 1024].reshape(-1, 1024).T
    angles = 2 * np.pi * hertz / GRID_HZ * np.arange(1024)
    basis = np.column_stack([np.sin(angles), np.cos(angles), np.ones(1024)])
    tones = basis @ np.linalg.lstsq(basis, windows, rcond=None)[0]
    rest = np.abs(np.fft.fft(windows - tones, axis=0)[np.abs(np.fft.fftfreq(1024, 1 / GRID_HZ)) < 6000])
    return float(10 * np.log10(np.sum(tones**2) * 1024 / np.sum(rest**2)))


def grid() -> None:
    """The same samples in BlastEm, and as a perfect lock to the grid would give them."""
    hertz = 1300
    write_wav(SCRATCH / "tone.wav", 44100, (16000 * np.sin(2 * np.pi * hertz / 44100 * np.arange(4 * 44100))).astype(np.int64))
    for rate in (26634, 26000, 20500, 17756, 13317):
        for name in ("tone.gen", "played.wav"):
            build(SCRATCH / "tone.wav", name, "--rate", str(rate))
        steps = GRID_HZ / rate
        locked = np.repeat(read_wav(SCRATCH / "played.wav") // 256, round(steps))
        print_row(str(rate), tone_purity(dac_in_blastem(SCRATCH / "tone.gen", 4), hertz),
                  tone_purity(locked, hertz) if abs(steps - round(steps)) < 0.001 else "")


if __name__ == "__main__":
    for part in (costs, quality, speed, memory, repeats, grid):
        if part.__name__ in sys.argv[3:] or len(sys.argv) == 3:
            print(f"\n{part.__name__}")
            part()
