#!/usr/bin/python3
"""What the judge's own commands leave open: the uncertain tracks and the effect banks build, and in MAME the ROMs play as
NSFs do and the example game obeys its buttons."""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/nes"
EXAMPLE = Path(__file__).resolve().parent.parent / "examples/lantern-run.txt"
GAME = EXAMPLE.parent / "nes-game"
EFFECTS = ("--sfx", str(GAME / "effects.txt"))
SCRATCH = tempfile.TemporaryDirectory()

Frame = list[str]  # one call's register writes, as AAAA=VV


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(module: Path, suffix: str, *flags: str) -> Path:
    output = Path(SCRATCH.name, "song" + suffix)
    run(CARTUNE, "build", module, "-o", output, "-Wno-loop", *flags)
    return output


def nsf_frames(module: Path, song: int, count: int, pal: bool = False, flags: tuple[str, ...] = ()) -> list[Frame]:
    """The calls that write anything, INIT first, on the judge's 6502."""
    tracer = Path(SCRATCH.name, "nsf_trace")
    if not tracer.exists():
        run("cc", "-O2", "-o", tracer, SHARED / "judge/nsf_trace.c", "-lz")
    lines = run(tracer, build(module, ".nsf", *flags), str(song), str(count), *["pal"] * pal).splitlines()[:-1]
    return [writes for line in lines if (writes := [word for word in line.split() if word[4:5] == "=" and word[0] == "4"])]


def rom_frames(rom: Path, seconds: int, *flags: str) -> list[tuple[float, Frame]]:
    """The bursts of writes in MAME, with their times. The pad's and the sprites' registers are left out."""
    frames: list[tuple[float, Frame]] = []
    last = -1.0
    for line in run(SHARED / "judge/console_tap.py", rom, str(seconds), *flags).splitlines():
        time, write = float(line.split()[0]), line.split()[1]
        if write[:4] not in ("4014", "4016"):
            if time - last > 0.003:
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


def with_levels_as_heard(frames: list[Frame]) -> list[Frame]:
    """Each frame's other writes, and then the levels that it leaves changed."""
    levels = dict.fromkeys(("4000", "4004", "4008", "400C"), "")
    result = []
    for writes in frames:
        before = dict(levels)
        levels.update((write[:4], write) for write in writes if write[:4] in levels)
        result.append([write for write in writes if write[:4] not in levels] + [now for key, now in levels.items() if now != before[key]])
    return result


def rom_plays_like_nsf(module: Path, pal: bool, *flags: str) -> None:
    """From the song's first tick. With flags, a sample's address may differ, and a period that nobody hears. The two
    may also tie different notes, which changes where in a frame a level is written, and whether it is written again."""
    seconds, free = 30, ("4002", "4003", "4012") if flags else ()

    def compared(frames: list[Frame]) -> list[Frame]:
        heard = with_levels_as_heard(frames) if flags else frames
        return [kept for writes in heard if (kept := [write for write in writes if write[:4] not in free])]

    played = compared(between(rom_frames(build(module, ".nes", *flags), seconds, *["--pal"] * pal), 0, seconds - 0.1))
    song = compared(nsf_frames(module, 1, seconds * 60, pal, flags))[1:]
    in_time = len(compared(nsf_frames(module, 1, (seconds - 1) * (50 if pal else 60), pal, flags)))
    assert song[0] in played[:5], f"the ROM does not start with {song[0]}"
    expect_start_of(played[played.index(song[0]):], song, in_time)


def values(frames: list[Frame], register: str) -> list[str]:
    """What a register is given, without repeats."""
    written = [write[5:] for writes in frames for write in writes if write[:4] == register]
    return [value for value, _ in groupby(written)]


def expect_effect(frames: list[tuple[float, Frame]], time: float, effect: int, register: str) -> None:
    alone = values(nsf_frames(EXAMPLE, 2 + effect, 12, flags=EFFECTS)[1:], register)
    played = values(between(frames, time, time + 0.4), register)
    assert len(alone) > 2 and " ".join(alone) in " ".join(played), f"at {time} s {register} gets {played}, not {alone}"


def rom_fires_effects() -> None:
    frames = rom_frames(build(EXAMPLE, ".nes", *EFFECTS), 4, "--press=1:A", "--press=2:Select")
    expect_effect(frames, 1, 1, "4006")
    expect_effect(frames, 2, 2, "4006")
    triangle = values(nsf_frames(EXAMPLE, 1, 200)[1:], "400A")
    assert " ".join(triangle) in " ".join(values(between(frames, 0, 4), "400A")), "the music does not run on"


def rom_follows_the_intensity() -> None:
    """The kick comes in at intensity 1."""
    frames = rom_frames(build(GAME / "chase.tune", ".nes"), 9, "--press=3:Up", "--press=6:Down")
    kicks = ["1F" in values(between(frames, start, start + 1.4), "4015") for start in (1.5, 4.5, 7.5)]
    assert kicks == [False, True, False], f"kicks before Up, after it and after Down: {kicks}"


def beats_tambo(name: str, peak: int, mean: int, rom: int) -> None:
    """At most half of its cycles and no more ROM, by peers/nes.tsv."""
    report = json.loads(run(CARTUNE, "build", CORPUS / "vgm" / name, "-o", Path(SCRATCH.name, "song.nsf"), "--json"))
    ours = report["peak_cycles"], report["songs"][0]["mean_cycles"], report["driver_bytes"] + report["data_bytes"]
    assert 2 * ours[0] <= peak and 2 * ours[1] <= mean and ours[2] <= rom, f"peak, mean and ROM are {ours}"


def game_obeys_its_buttons() -> None:
    run("make", "-s", "-C", GAME, f"CARTUNE={CARTUNE}", f"OUT={SCRATCH.name}/game")
    presses = ("1:A", "1.5:Start", "3:Start", "3.5:B", *(f"{4 + step / 20}:Left" for step in range(20)))
    frames = rom_frames(Path(SCRATCH.name, "game/game.nes"), 15, *(f"--press={press}" for press in presses))
    expect_effect(frames, 1, 1, "4006")
    expect_effect(frames, 1.5, 4, "4002")
    assert not between(frames, 2.3, 3), "Start does not pause"
    assert values(between(frames, 3, 3.5), "400A"), "Start does not resume"
    assert "400C=33" in sum(between(frames, 3.5, 3.6), []), "B does not start the wind"
    end = frames[-1][0]
    loud, faint = (max(int(level[1], 16) for level in values(between(frames, end - before, end), "400C")) for before in (2, 0.3))
    assert end < 14.5 and faint < loud / 2, f"three misses do not fade the music out: {loud}, then {faint} at {end} s"


def walkthrough_plays() -> None:
    """The ROM that the programmer's walk-through makes: a jump on pulse 2 at A, and then the music there again."""
    run(EXAMPLE.parent.parent / "tests/test_walkthroughs.sh", CARTUNE, SCRATCH.name)
    frames = rom_frames(Path(SCRATCH.name, "hello.nes"), 4, "--press=1:A")
    expect_effect(frames, 1, 1, "4006")
    assert values(between(frames, 0.2, 1), "400A") and values(between(frames, 1.5, 4), "4006"), "the song does not play"


def buttons_work() -> None:
    presses = ("1:Right", "3:Left", "4:Start", "5:Start", "6:B", "7:A")
    frames = rom_frames(build(EXAMPLE, ".nes"), 8, *(f"--press={press}" for press in presses))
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
    checks: dict[str, Callable[[], object]] = {
        "the sound test's buttons": buttons_work,
        "the sound test's effects": rom_fires_effects,
        "the sound test's intensity": rom_follows_the_intensity,
        "APU Dance": partial(beats_tambo, "tambo-apu-dance.vgz", 2503, 460, 2637),
        "Hi-Score Party": partial(beats_tambo, "tambo-hiscore-party.vgz", 2869, 468, 2005),
        "the example game": game_obeys_its_buttons,
        "the walk-through": walkthrough_plays,
        "finding NTSC": partial(rom_plays_like_nsf, EXAMPLE, False, "--region", "all"),
        "finding PAL": partial(rom_plays_like_nsf, EXAMPLE, True, "--region", "all"),
        "a mapper": partial(rom_plays_like_nsf, CORPUS / "modules/kevvviiinnn-superfusion.ftm", False, "--bank-size", "4K"),
    }
    for name in ("nesdoug-sfx.ftm", "shiru-sfx.ftm", "ralph4-sfx.txt", "stb-sfx.txt"):
        checks[f"{name} as effects"] = partial(build, EXAMPLE, ".nes", "--sfx", str(CORPUS / "modules" / name), "-Wno-effect")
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
