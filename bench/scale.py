#!/usr/bin/env python3
"""Builds soundtracks of 25, 50 and 100 songs, with twice as many effects, under a 2 GB cap on memory, and prints
the processor time of each. The songs are random, from fixed seeds, and last about 25 seconds.

usage: scale.py CARTUNE [CONSOLE...]
"""
import math
import os
import random
import resource
import struct
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

CAP_BYTES = 2 << 30
SIZES = (25, 50, 100)
SCALE = "C D E G A".split()

# The voices with their octaves, and the options of the build.
CONSOLES: dict[str, tuple[dict[str, int], list[str]]] = {
    "nes": ({"pulse1": 4, "pulse2": 3, "triangle": 2}, ["--bank-size", "16K"]),
    "sms": ({"tone0": 4, "tone1": 3, "tone2": 2}, ["--bank-size", "16K"]),
    "md": ({"tone0": 4}, []),
    "a2600": ({"ch0": 4}, []),
}


def rows(generator: random.Random, voices: dict[str, int], count: int, instruments: int) -> str:
    def cell(octave: int) -> str:
        return f"{generator.choice(SCALE)}-{octave} @i{generator.randrange(instruments)}" if generator.random() < 0.7 else "."
    first = "1 | " + " | ".join(f"C-{octave} @i0" for octave in voices.values())
    others = (f"{generator.choice((1, 1, 2))} | " + " | ".join(map(cell, voices.values())) for _ in range(count - 1))
    return "\n".join([f"rows | {' | '.join(voices)}", first, *others, ""])


def write_recording(path: Path, generator: random.Random) -> None:
    """A second of it, since 100 such songs fill most of 4 MB."""
    steps = [generator.uniform(0.02, 0.3) for _ in range(3)]
    samples = [int(8000 * sum(math.sin(step * at) for step in steps)) for at in range(32000)]
    with wave.open(str(path), "wb") as out:
        out.setparams((1, 2, 32000, 0, "NONE", ""))
        out.writeframes(struct.pack(f"<{len(samples)}h", *samples))


def song(console: str, number: int, folder: Path) -> str:
    generator = random.Random(number)
    if console == "md":
        write_recording(folder / f"{number}.wav", generator)
        return f'song s{number} "{number}.wav"\n'
    # The Atari has 4 KB for everything, so its songs are a bar long.
    patterns, count = (1, 6) if console == "a2600" else (4, 24)
    text = "".join(f"pattern p{number}_{part}\n" + rows(generator, CONSOLES[console][0], count, 4) for part in range(patterns))
    order = " ".join(f"p{number}_{part % patterns}" for part in (0, 1, 0, 2, 0, 1, 3, 3))
    return f"{text}song s{number}\ntop:\nplay {order}\njump top\n"


def effect(console: str, number: int) -> str:
    generator = random.Random(-number)
    voice = next(iter(CONSOLES[console][0]))
    steps = (f"{generator.randint(1, 8)}t | {generator.randint(8, 31) * (1 if console == 'a2600' else 9)} vol={generator.randint(1, 15)}\n"
             for _ in range(1 if console == "a2600" else 8))
    return f"effect e{number}\nrows | {voice}\n{''.join(steps)}"


def score(console: str, songs: int, folder: Path) -> str:
    instruments = (f"envelope v{n} {15 - n}..{n}/{n + 1}\ninstrument i{n} shape=v{n}\n" for n in range(4))
    return "".join([f"tune 1\nconsole {console}\n", *instruments, *(song(console, n, folder) for n in range(songs)),
                    *(effect(console, n) for n in range(2 * songs))])


def measure(cartune: str, console: str, songs: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.tune").write_text(score(console, songs, Path(folder)))
        command = [cartune, "build", "in.tune", "-o", "out/", "--target", console, "-Wno-tuning", *CONSOLES[console][1]]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))) as child:
            assert child.stdout
            lines = [line for line in child.stdout if line.startswith("ROM") or "error" in line.lower()]
            _, status, usage = os.wait4(child.pid, 0)
    print(f"{console:5} {songs:3} songs {usage.ru_utime + usage.ru_stime:6.2f} s {usage.ru_maxrss >> 10:4} MB  "
          f"{''.join(lines[:1]).strip()}", flush=True)
    return status == 0


def main() -> int:
    cartune = str(Path(sys.argv[1]).resolve())
    return not all([measure(cartune, console, songs) for console in sys.argv[2:] or CONSOLES for songs in SIZES])


if __name__ == "__main__":
    sys.exit(main())
