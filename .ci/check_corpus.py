#!/usr/bin/python3
"""What the judge's own commands leave open: the uncertain tracks build, and ROMs play in MAME as NSFs do."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/nes"
EXAMPLE = Path(__file__).resolve().parent.parent / "examples/lantern-run.txt"
SCRATCH = tempfile.TemporaryDirectory()

Frame = list[str]  # one call's register writes, as AAAA=VV


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(module: Path, suffix: str, *flags: str) -> Path:
    output = Path(SCRATCH.name, "song" + suffix)
    run(CARTUNE, "build", module, "-o", output, "-Wno-loop", *flags)
    return output


def nsf_frames(module: Path, song: int, count: int, pal: bool = False) -> list[Frame]:
    """The calls that write anything, INIT first, on the judge's 6502."""
    tracer = Path(SCRATCH.name, "nsf_trace")
    if not tracer.exists():
        run("cc", "-O2", "-o", tracer, SHARED / "judge/nsf_trace.c", "-lz")
    lines = run(tracer, build(module, ".nsf"), str(song), str(count), *["pal"] * pal).splitlines()[:-1]
    return [writes for line in lines if (writes := [word for word in line.split() if word[4:5] == "=" and word[0] == "4"])]


def rom_frames(module: Path, seconds: int, *flags: str) -> list[tuple[float, Frame]]:
    """The bursts of writes in MAME, with their times. The pad's and the sprites' registers are left out."""
    frames: list[tuple[float, Frame]] = []
    last = -1.0
    for line in run(SHARED / "judge/console_tap.py", build(module, ".nes"), str(seconds), *flags).splitlines():
        time, write = float(line.split()[0]), line.split()[1]
        if write[:4] not in ("4014", "4016"):
            if time - last > 0.0006:
                frames.append((time, []))
            frames[-1][1].append(write)
            last = time
    return frames


def between(frames: list[tuple[float, Frame]], start: float, end: float) -> list[Frame]:
    return [writes for time, writes in frames if start <= time < end]


def expect_start_of(played: list[Frame], song: list[Frame], least: int) -> None:
    assert len(played) >= least, f"only {len(played)} frames write anything"
    for number, (got, wanted) in enumerate(zip(played, song)):
        assert got == wanted, f"burst {number}: the ROM writes {got} and the NSF {wanted}"


def rom_plays_like_nsf(module: Path, pal: bool) -> None:
    seconds = 30
    played = between(rom_frames(module, seconds, *["--pal"] * pal), 0.02, seconds - 0.1)
    song = nsf_frames(module, 1, seconds * 60, pal)
    in_time = len(nsf_frames(module, 1, (seconds - 1) * (50 if pal else 60), pal))
    expect_start_of(played, song, in_time)


def buttons_work() -> None:
    presses = ("1:Right", "3:Left", "4:Start", "5:Start", "6:B", "7:A")
    frames = rom_frames(EXAMPLE, 8, *(f"--press={press}" for press in presses))
    first, second = nsf_frames(EXAMPLE, 1, 200), nsf_frames(EXAMPLE, 2, 200)

    def since_start(start: float, end: float) -> list[Frame]:
        played = between(frames, start, end)
        return [first[0], *played[next(n for n, writes in enumerate(played) if "4015=00" in writes) + 1:]]

    assert since_start(1, 3) == second, "Right does not play the second song to its end"
    expect_start_of(since_start(3, 4), first, 30)
    assert not between(frames, 4.1, 5), "Start does not pause"
    assert all(writes in first for writes in between(frames, 5.1, 6)) and between(frames, 5.1, 6), "Start does not resume"
    assert not between(frames, 6.1, 7), "B does not stop"
    expect_start_of(since_start(7, 7.9), first, 30)


def main() -> bool:
    with open(CORPUS / "CASES.tsv", encoding="utf-8") as table:
        uncertain = [case for case in csv.DictReader(table, delimiter="\t") if case["group"] == "uncertain"]
    checks: dict[str, Callable[[], object]] = {"the sound test's buttons": buttons_work}
    for case in uncertain:
        checks[f"{case['input']} {case['track']}"] = partial(build, CORPUS / case["input"], ".nsf", "--track", case["track"])
    for name in ("shiru-after-the-rain.ftm", "kevvviiinnn-superfusion.ftm", "sabre-demo.ftm", "stb-fusolis.txt"):
        checks[f"{name} in MAME"] = partial(rom_plays_like_nsf, CORPUS / "modules" / name, name == "stb-fusolis.txt")
    failed = 0
    for name, check in checks.items():
        try:
            check()
        except (AssertionError, subprocess.CalledProcessError) as error:
            print(f"FAIL {name}: {error}")
            failed += 1
    print(f"{len(checks) - failed} passed, {failed} failed")
    return not failed


if __name__ == "__main__":
    sys.exit(not main())
