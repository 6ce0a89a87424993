#!/usr/bin/python3
"""The Mega Drive's published figures; its quality by the judge and in MAME; the sound test in MAME; and an 8 MB
ROM under heavy DMA in BlastEm, which has the mapper and the stalls that MAME lacks."""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from gate import hold

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))
from megadrive_tools import SONGS, Figures, costs_in_a_game, dac_in_blastem, dac_in_mame, figures, read_wav, run, runs_of

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/pcm"
# A kind of file, its bits, the least mean signal-to-noise ratio, and the most mean bits a sample.
QUALITIES = ((".dpcm", 4, 26.98, 4), (".gen", 4, 32.83, 4.115), (".gen", 3, 27.14, 2.775), (".gen", 2, 24.04, 2.104))
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)


def build(source: Path, name: str, *flags: str) -> Figures:
    return figures(CARTUNE, "build", source, "-o", SCRATCH / name, "--json", "-Wno-join", *flags)


def judge(song: str, suffix: str, bits: int) -> Figures:
    """Returns the report, which the judge has confirmed."""
    wav, name = CORPUS / f"20500/{song}.wav", f"{song}{bits}{suffix}"
    report = build(wav, name, "--verbatim", "--bits", str(bits))
    heard = figures(SHARED / "judge/check_pcm.py", SCRATCH / name, wav)
    assert abs(heard["snr_db"] - report["snr_db"]) <= 0.011, (name, heard, report)
    assert suffix == ".dpcm" or (abs(heard["rate_hz"] - 20500) < 20 and heard["longest_gap_samples"] <= 2), (name, heard)
    return report | heard


def hold_quality(pool: ThreadPoolExecutor, suffix: str, bits: int, snr_db: float, bits_per_sample: float) -> bool:
    """The figures are means over the five songs."""
    reports = list(pool.map(lambda song: judge(song, suffix, bits), SONGS))
    measured = {key: round(sum(report[key] for report in reports) / len(reports), digits)
                for key, digits in (("snr_db", 2), ("bits_per_sample", 3))}
    return hold(f"Mega Drive {suffix} at {bits} bits", measured, {"bits_per_sample": bits_per_sample}, {"snr_db": snr_db})


def hold_costs() -> bool:
    """The limits are the figures of docs/megadrive/performance.md, and the prices of the driver's page."""
    keys = ("peak_cycles", "mean_cycles", "driver_bytes", "data_bytes", "ram_bytes", "stack_bytes")
    limits = {"with effects": (7035, 260, 4478, 686, 120, 52), "alone": (4163, 166, 3922, 54, 92, 52)}
    held = [hold(f"Mega Drive songs {name}", costs, most=dict(zip(keys, limits[name])))
            for name, costs in costs_in_a_game(CARTUNE, SHARED, SCRATCH).items()]
    fastest = build(CORPUS / "piano.flac", "fastest.gen", "--rate", "28074", "-Wno-rate")
    return hold("Mega Drive at its highest rate", fastest, least={"sample_rate_hz": 28073}) and all(held)


def check_repeats() -> None:
    whole, cut = (build(CORPUS / "loop-song-150bpm.ogg", "loop.gen", *flags) for flags in ((), ("--bpm", "150")))
    assert cut["sample_bytes"] + cut["data_bytes"] <= 0.8 * whole["sample_bytes"], (whole, cut)
    assert whole["snr_db"] - cut["snr_db"] <= 2, (whole, cut)


def speeds_in_mame(rom: Path, presses: list[str], moments: tuple[float, ...]) -> list[int]:
    """How fast the DAC is written at each moment, in 32nds of the usual rate; 0 if it only holds its level."""
    times, levels = dac_in_mame(SHARED, rom, 3, *presses)
    excerpts = [levels[(times >= start) & (times < start + 0.1)] for start in moments]
    return [round(32 * len(excerpt) / 2663) if np.ptp(excerpt) else 0 for excerpt in excerpts]


def check_buttons() -> None:
    """Start pauses and resumes, the sixth row slows the song down, and B stops it."""
    build(CORPUS / "piano.flac", "buttons.gen")
    presses = ["0.6:Start", "0.9:Start", *(f"{1 + row / 5}:Down" for row in range(5)), "2:Left", "2.3:B"]
    speeds = speeds_in_mame(SCRATCH / "buttons.gen", presses, (0.4, 0.75, 1.1, 2.15, 2.5))
    assert speeds == [32, 0, 32, 31, 0], speeds


def check_mapper() -> None:
    """The song starts with clips from pages 15, 1 and 9, of which the first crosses a page's edge."""
    build(CORPUS / "loop-song-150bpm.ogg", "part.dpcm", "--rate", "26634", "-Wno-rate")
    part = (SCRATCH / "part.dpcm").read_bytes()[:-1]
    (SCRATCH / "long.dpcm").write_bytes((part * 9)[:7_400_000] + b"\0")
    clips = "".join(f'pattern {name} "long.dpcm" time={time}\n'
                    for name, time in (("a", "548-550"), ("b", "1-2"), ("c", "330-333"), ("all", "0-555")))
    start = "tune 1\noption rate 26634\n" + clips + "song Pages\nplay a b c\n"
    (SCRATCH / "long.tune").write_text(start + "play all\nchoose {\n1: end\n1: play a\n}\n")
    build(SCRATCH / "long.tune", "long.gen")
    assert (SCRATCH / "long.gen").stat().st_size == 8 << 20
    build(SCRATCH / "long.tune", "long.wav", "--length", "4.5", "--fade", "0")
    wanted, wanted_lengths = (column[50:-1] for column in runs_of(read_wav(SCRATCH / "long.wav") // 256))
    for region in "UE":
        heard, lengths = runs_of(dac_in_blastem(SCRATCH / "long.gen", 5.5, region))
        first = heard.astype(np.int8).tobytes().find(wanted.astype(np.int8).tobytes())
        assert first >= 0, f"BlastEm plays other samples in region {region}"
        lengths = lengths[first:first + len(wanted)]
        assert (lengths - 2 * wanted_lengths).max() <= 2, "a gap"
        assert abs(lengths.sum() / wanted_lengths.sum() / 2 - 1) < 0.001, "another rate"


def main() -> None:
    with ThreadPoolExecutor(2) as pool:
        others = [pool.submit(check) for check in (check_mapper, check_repeats, check_buttons)]
        costs_hold = pool.submit(hold_costs)
        held = [hold_quality(pool, *limits) for limits in QUALITIES]
        for other in others:
            other.result()
    print("Mega Drive: the repeats, the buttons and the mapper are right")
    sys.exit(not (all(held) and costs_hold.result()))


if __name__ == "__main__":
    main()
