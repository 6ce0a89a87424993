#!/usr/bin/python3
"""In MAME, the Master System's ROMs play the 60 Hz VGMs exactly, and the sound tests and the example game obey their
buttons."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
ROOT = Path(__file__).resolve().parent.parent
GAME = ROOT / "examples/sms-game"
VGMS = SHARED / "corpus/sms/vgm"

Write = tuple[float, int]

# Periods of the example's effects that its music never has.
JUMP, CATCH, MISS = 214 - 9, 57, 679 + 9


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def plays_exactly(vgm: Path, flags: tuple[str, ...], folder: Path) -> None:
    run(CARTUNE, "build", vgm, "-o", folder / "song.sms", "-Wno-loop", "-Wno-writes", "-Wno-convert", *flags)
    run(SHARED / "judge/check_psg.py", folder / "song.sms", vgm, *["--frames", "900"] * bool(flags))


def tap(rom: Path, seconds: int, *presses: str) -> list[Write]:
    lines = run(SHARED / "judge/console_tap.py", rom, str(seconds), *(f"--press={press}" for press in presses))
    return [(float(line.split()[0]), int(line[-2:], 16)) for line in lines.splitlines() if line[-5:-3] != "06"]


def has_period(writes: list[Write], period: int, start: float, end: float) -> bool:
    return any(start <= time < end and low & 0x9F == 0x80 | period & 15 and high == period >> 4
               for (time, low), (_, high) in zip(writes, writes[1:]))


def sounds(writes: list[Write], start: float, end: float) -> bool:
    return any(start <= time < end and byte & 0x90 == 0x90 and byte & 15 != 15 for time, byte in writes)


def sound_test_obeys(suffix: str, flags: tuple[str, ...], folder: Path) -> None:
    rom = folder / ("test" + suffix)
    run(CARTUNE, "build", GAME / "game.tune", "-o", rom, *flags)
    writes = tap(rom, 4, "2:Button 1", "2.5:Button 2", "3:Button 1")
    assert sounds(writes, 0, 2) and not has_period(writes, JUMP, 0, 2), "the song does not start alone"
    assert has_period(writes, JUMP, 2, 2.5) and has_period(writes, CATCH, 3, 3.5), "the effects are not fired"


def game_obeys(folder: Path) -> None:
    run("make", "-s", "-C", GAME, f"CARTUNE={CARTUNE}", f"OUT={folder}")
    writes = tap(folder / "game.sms", 9, "2:Button 1", "3:Button 1", "5:Button 2", "7:Button 2")
    assert has_period(writes, JUMP, 2, 2.3) and has_period(writes, CATCH, 2, 2.6), "the first jump does not catch"
    assert has_period(writes, MISS, 3, 3.8), "the second jump does not miss"
    assert sounds(writes, 4, 5) and not sounds(writes, 6.2, 7) and sounds(writes, 8, 9), "the music does not fade"


def in_a_folder(check: Callable[[Path], None]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        check(Path(folder))


def main() -> None:
    at_60_hz = [vgm for vgm in sorted(VGMS.glob("*.vgm")) if not vgm.stem.endswith("_pal")]
    assert len(at_60_hz) == 8
    everything = ("--sfx", str(SHARED / "corpus/sms/afb/count_wrapped_262.afb"), "--bank-size", "16K", "--region", "all")
    checks: list[Callable[[Path], None]] = [partial(plays_exactly, vgm, ()) for vgm in at_60_hz]
    checks += [partial(plays_exactly, VGMS / "helmet_stagea_ntsc.vgm", flags) for flags in (("--optimize", "speed"), everything)]
    checks += [partial(sound_test_obeys, ".sms", ("--region", "all")), partial(sound_test_obeys, ".gg", ())]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(in_a_folder, [*checks, game_obeys]))
    print("Master System: all checks pass")


if __name__ == "__main__":
    main()
