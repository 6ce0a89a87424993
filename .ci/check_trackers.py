#!/usr/bin/python3
"""Songs of our own through a real Furnace, and the cache's speed. Usage: .ci/check_trackers.py CARTUNE SHARED"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from furnace_songs import NOTE_OFF, ROWS, Subsong, make
from gate import hold

ROOT = Path(__file__).resolve().parent.parent
CARTUNE = Path(sys.argv[1]).resolve()
JUMP, SPEED, STOP = 0x0B, 0x0F, 0xFF


def run(*arguments: str, status: int = 0) -> str:
    result = subprocess.run([CARTUNE, *arguments], capture_output=True, text=True, check=False)
    assert result.returncode == status, f"{arguments}: {result.stderr}"
    return result.stdout + result.stderr


def tune(seed: int, orders: int, channels: int) -> dict[tuple[int, int], int]:
    choose = random.Random(seed)
    return {(channel, row): choose.choice([45, 48, 50, 52, 55, 57, 60, NOTE_OFF]) if row else 45
            for channel in range(channels) for row in range(orders * ROWS) if row % 2 == 0}


def lengths(*arguments: str) -> list[tuple[str, int, int]]:
    report = json.loads(run("build", *arguments, "-o", "out/", "--json", "-Werror"))
    return [(track["name"], track["frames"], track["loop_frames"]) for track in report["songs"] + report["effects"]]


def check_subsongs() -> None:
    cave = Subsong("Cave", 3, (5, 4), notes=tune(1, 3, 2), effects={3 * ROWS - 1: (JUMP, 1)})
    door = Subsong("Dörr", 1, notes=tune(2, 1, 1), effects={8: (STOP, 0)})
    for chip, console in ("2a03", "the NES"), ("sn76489", "the Master System"), ("ym2612", "the Mega Drive"):
        Path("-a song.fur").write_bytes(make("Game", [chip], [cave, door]))
        assert console in run("info", "--", "-a song.fur"), chip
        (first, _, loop), (second, frames, no_loop) = lengths("./-a song.fur")
        assert (first, loop, second, no_loop) == ("Cave", 9 * ROWS, "Dörr", 0) and 48 <= frames <= 56, (chip, loop, frames)
        assert [name for name, _, _ in lengths("./-a song.fur", "--track=2")] == ["Dörr"]


def check_sound() -> None:
    """A song sounds as the VGM that Furnace exports from it."""
    Path("one.fur").write_bytes(make("One", ["2a03"], [Subsong("", 2, notes=tune(3, 2, 3))]))
    subprocess.run([os.environ["CARTUNE_FURNACE"], "-noreport", "-vgmout", "one.vgm", "one.fur"], check=True, capture_output=True)
    run("build", "one.fur", "-o", "own.wav", "--depfile", "own.d")
    run("build", "one.vgm", "-o", "exported.wav")
    assert Path("own.wav").read_bytes() == Path("exported.wav").read_bytes()
    assert "one.fur" in Path("own.d").read_text()


def check_stretches_and_effects() -> None:
    song = Subsong("", 3, (4, 4), (150, 225), notes=tune(4, 3, 1), effects={ROWS: (SPEED, 2)})
    Path("slow.fur").write_bytes(make("Slow", ["sn76489"], [song]))
    Path("cut.tune").write_text('tune 1\nconsole sms\npattern middle "slow.fur" frames=01-01\nsong Middle\nplay middle\n')
    # Its rows last 4 and 2 ticks in turn, and half as long again by the virtual tempo. A last frame falls silent.
    assert lengths("cut.tune") == [("Middle", 9 * ROWS // 2 + 1, 0)], lengths("cut.tune")
    held = {(0, 0): 60, (0, 8): 64}
    Path("effects.fur").write_bytes(make("", ["2a03"], [Subsong("Once", 1, notes=held), Subsong("Siren [loop]", 1, notes=held)]))
    (once, frames, no_loop), (siren, _, loop) = lengths("--sfx", "effects.fur")
    assert (once, frames, no_loop, siren) == ("Once", 6 * ROWS + 1, 0, "Siren"), (once, frames, no_loop, siren)
    assert loop and loop % (6 * ROWS) == 0, loop  # a short loop is written out twice


def check_chips() -> None:
    Path("vrc6.fur").write_bytes(make("Two", ["2a03", "vrc6"], [Subsong("", 1, notes={(0, 0): 45, (6, 0): 52})]))
    assert "Konami VRC6" in run("build", "vrc6.fur", "-o", "a.nsf", status=1)
    assert "[-Wexpansion]" in run("build", "vrc6.fur", "-o", "a.nsf", "--drop-expansion=vrc6")
    Path("unused.fur").write_bytes(make("Two", ["2a03", "vrc6"], [Subsong("", 1, notes={(0, 0): 45})]))
    run("build", "unused.fur", "-o", "a.nsf", "-Werror")
    Path("cut.fur").write_bytes(Path("vrc6.fur").read_bytes()[:60])
    assert "Furnace could not export" in run("build", "cut.fur", "-o", "a.nsf", status=1)


def rebuild_share(inputs: list[str], output: str) -> float:
    """Of processor time, which other work on the machine does not disturb."""
    seconds, results = [], []
    for _ in range(2):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        report = run("build", *inputs, "-o", output)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        results.append((report, Path(output).read_bytes()))
        Path(output).unlink()
    assert results[0] == results[1]
    return round(seconds[1] / seconds[0], 3)


def check_cache() -> bool:
    songs, recordings = [f"{number}.fur" for number in range(10)], [f"{number}.wav" for number in range(10)]
    for number, (song, recording) in enumerate(zip(songs, recordings)):
        Path(song).write_bytes(make(f"Song {number}", ["2a03"], [Subsong("", 20, notes=tune(number, 20, 4))]))
        run("build", song, "-o", recording, "--length=10", "--fade=1")
    os.environ["CARTUNE_CACHE"] = "cache"
    shares = {"furnace_share": rebuild_share(songs, "all.nsf"), "recordings_share": rebuild_share(recordings, "all.gen")}
    return hold("A rebuild through the cache", shares, most={"furnace_share": 0.2, "recordings_share": 0.2})


def main() -> None:
    furnace = subprocess.run([ROOT / "scripts/furnace"], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.update(CARTUNE_FURNACE=furnace, CARTUNE_CACHE="off", HOME=scratch)
        check_subsongs()
        check_sound()
        check_stretches_and_effects()
        check_chips()
        print("Furnace's songs keep their sound, subsongs, loops and orders")
        sys.exit(0 if check_cache() else 1)


main()
