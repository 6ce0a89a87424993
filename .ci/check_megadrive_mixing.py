#!/usr/bin/python3
"""Sampled effects over a song on the Mega Drive, at the highest rates for one voice and for two. MAME gives the rate,
and each sound's samples by itself. BlastEm must then play their saturated sum, under full DMA and in both regions."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from gate import hold

sys.dont_write_bytecode = True
BENCH = Path(__file__).resolve().parent.parent / "bench"
sys.path.append(str(BENCH))
from megadrive_tools import GRID_HZ, Samples, dac_in_blastem, dac_in_mame, read_wav, run, runs_of, write_wav

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)
# The song and the effects: a recording, its seconds, and the seconds between which the game plays it by itself.
SOUNDS = (("rock", 1.2, (0, 1.45)), ("vocal", 0.9, (1.8, 3.1)), ("electronic", 0.9, (3.1, 4.3)))
SKIPPED_RUNS = 50


def build_game(voices: int) -> Path:
    inputs: list[str | Path] = []
    for number, (name, seconds, _) in enumerate(SOUNDS[:1 + voices]):
        excerpt = read_wav(SHARED / f"corpus/pcm/20500/{name}.wav")[20500:][:round(seconds * 20500)]
        write_wav(SCRATCH / f"{name}.wav", 20500, excerpt * 30000 // abs(excerpt).max())
        inputs += ["--sfx"] * (number > 0) + [SCRATCH / f"{name}.wav"]
    audio, rom = SCRATCH / f"audio{voices}", SCRATCH / f"game{voices}.gen"
    run(CARTUNE, "build", *inputs, "-o", f"{audio}/")
    run("m68k-linux-gnu-as", "-m68000", "-I", audio, "-o", SCRATCH / "game.o", BENCH / "megadrive_mixing.s")
    run("m68k-linux-gnu-ld", "-Ttext=0", "-e", "0", "-N", "--oformat=binary", "-o", rom, SCRATCH / "game.o")
    rom.write_bytes(rom.read_bytes().ljust(1 << 17, b"\0"))
    return rom


def add_effect(mix: Samples, effect: Samples, start: int) -> Samples:
    """A sum that has saturated takes no more voices, so it is left out of range until all have been added."""
    placed = np.pad(effect, (start, len(mix)))[:len(mix)]
    return np.where((mix < -128) | (mix > 127), mix, mix + placed)


def agreement(mix: Samples, heard: Samples) -> int:
    wanted = runs_of(mix.clip(-128, 127))[0][SKIPPED_RUNS:]
    return int(np.argmin(np.append(wanted == np.resize(heard, len(wanted)), False)))


def check_in_blastem(rom: Path, region: str, sounds: list[Samples], steps: int) -> float:
    """Returns the longest time between two samples, in samples."""
    mix, *effects = sounds
    heard, lengths = runs_of(dac_in_blastem(rom, 6.2, region, has_dma_switch=False))
    opening = runs_of(mix)[0][SKIPPED_RUNS:2 * SKIPPED_RUNS]
    first = heard.astype(np.int8).tobytes().rfind(opening.astype(np.int8).tobytes())
    assert first >= 0, f"BlastEm does not play the song in region {region}"
    for effect in effects:  # it starts at about the first sample that differs
        differs = int(runs_of(mix.clip(-128, 127))[1][:SKIPPED_RUNS + agreement(mix, heard[first:])].sum())
        mix = max((add_effect(mix, effect, start) for start in range(differs - 20, differs + 20)),
                  key=lambda candidate: agreement(candidate, heard[first:]))
    wanted_lengths = runs_of(mix.clip(-128, 127))[1][SKIPPED_RUNS:-1]
    assert agreement(mix, heard[first:]) >= len(wanted_lengths), f"BlastEm plays other samples in region {region}"
    assert abs(mix).max() > 128, "nothing saturates"
    return float((lengths[first:first + len(wanted_lengths)] - steps * wanted_lengths).max() / steps + 1)


def check(voices: int) -> bool:
    rom, steps = build_game(voices), 2 + voices
    times, levels = dac_in_mame(SHARED, rom, 6)
    sounds = []
    for _, _, (start, end) in SOUNDS[:1 + voices]:
        alone = levels[(times > start) & (times < end)]
        changes = np.flatnonzero(np.diff(alone)) + 1
        sounds.append(alone[changes[0]:changes[-1] + 1])
    together = times[(times > 4.8) & (times < 5.3)]
    rate = (len(together) - 1) / (together[-1] - together[0])
    gap = max(check_in_blastem(rom, region, sounds, steps) for region in "UE")
    measured = {"rate_error_percent": round(100 * abs(rate * steps / GRID_HZ - 1), 2), "longest_gap_samples": round(gap, 2)}
    return hold(f"Mega Drive, {voices} sampled effects at {GRID_HZ / steps:.0f} Hz", measured,
                most={"rate_error_percent": 0.12, "longest_gap_samples": 2})


if __name__ == "__main__":
    sys.exit(not all([check(1), check(2)]))
