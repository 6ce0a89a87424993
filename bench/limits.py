#!/usr/bin/env python3
"""Gives cartune absurd inputs under a 2 GB cap on memory. Each must be refused within seconds, by the limit
that is meant for it.

usage: limits.py CARTUNE [--quick | CASE...]
"""
import gzip
import os
import resource
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

CAP_BYTES = 2 << 30
# Processor time, of which the slowest case takes about a quarter.
CAP_SECONDS = 30
MB = 1 << 20
BIG = 60 * MB

Files = dict[str, bytes]


class Case(NamedTuple):
    name: str
    message: str
    files: Callable[[], Files]  # the first is the input
    options: str = "-o out.wav"


def tune(text: str, console: str = "nes") -> Files:
    return {"in.tune": f"tune 1\nconsole {console}\n{text}\n".encode()}


def numbered(line: str, count: int) -> str:
    return "".join(line.replace("@@", str(number)) for number in range(count))


def module(tracks: int, orders: int, speed: int, rate: int = 0) -> bytes:
    """Each track lasts orders * 256 * speed 60ths of a second."""
    track = (f'TRACK 256 {speed} 150 "long"\nCOLUMNS : 1 1 1 1 1\n'
             + "".join(f"ORDER {order:02X} : 00 00 00 00 00\n" for order in range(orders))
             + "PATTERN 00\nROW 00 : C-3 00 . 443" + " : ... .. . ..." * 4 + "\n")
    return f'FRAMERATE {rate}\nINST2A03 0 -1 -1 -1 -1 -1 ""\n{track * tracks}'.encode()


def binary_module(block: bytes, version: int, content: bytes, times: int = 1) -> bytes:
    return (b"FamiTracker Module" + struct.pack("<i", 0x440)
            + (struct.pack("<16sii", block, version, len(content)) + content) * times + b"END")


def vgm(commands: bytes, nes: bool = False) -> bytes:
    header = bytearray(0x100)
    struct.pack_into("<4sII", header, 0, b"Vgm ", len(header) + len(commands) - 3, 0x161)
    struct.pack_into("<I", header, 0x34, len(header) - 0x34)
    struct.pack_into("<I", header, *((0x84, 1789772) if nes else (0x0C, 3579545)))
    return bytes(header) + commands + b"\x66"


def nsfe(play: str, tracks: int, seconds: int = 0, frame_us: int = 16639) -> bytes:
    """INIT starts a note; `play` is machine code in hexadecimal."""
    def chunk(name: bytes, content: bytes) -> bytes:
        return struct.pack("<I", len(content)) + name + content
    init = bytes.fromhex("A908 8D0140 8D0240 A901 8D0340 60")
    return (b"NSFE" + chunk(b"INFO", struct.pack("<HHHBBBB", 0x8000, 0x8000, 0x8000 + len(init), 0, 0, tracks, 0))
            + chunk(b"RATE", struct.pack("<H", frame_us)) + chunk(b"time", struct.pack("<i", 1000 * seconds) * tracks)
            + chunk(b"DATA", init + bytes.fromhex(play)) + chunk(b"NEND", b""))


# The volume comes from a 24-bit shift register, and so never repeats.
NEVER_REPEATS = "A500 0A 2601 2602 B002 491B 8500 290F 0931 8D0040"
HOUR_OF_WAITS = b"\x50\x90" + b"\x61\xFF\xFF" * 2400
RESTART = b"\xB4\x15\x00\xB4\x15\x10"
LAYERS = "layer 1 pulse1\nlayer 2 pulse2\nlayer 3 triangle\nlayer 4 noise\nlayer 5 dpcm\n"
NOTE = "rows | pulse1\n1 | C-3\n"


def long_bank() -> bytes:
    """All its 256 effects start at the same byte."""
    return b"\0" + b"".join(struct.pack("<H", 511 - 2 * n) for n in range(256)) + b"\x8F" * 100000 + b"\xD0\x20"


def new_samples(count: int) -> bytes:
    return vgm(b"".join(b"\x67\x66\xC2\x06\0\0\0\0\xC0" + struct.pack("<I", n) + b"\xB4\x13\xFF" + RESTART + b"\x62"
                        for n in range(count)), True)


def wav(seconds: int) -> bytes:
    size = 1000 * seconds
    return struct.pack("<4sI8sIHHIIHH4sI", b"RIFF", size + 36, b"WAVEfmt ", 16, 1, 1, 1000, 1000, 1, 8, b"data",
                       size) + b"\x70\x90\x90\x70" * (size // 4)


def project(line: str, count: int, name: str, content: bytes, console: str = "nes") -> Files:
    return {**tune(numbered(line, count), console), name: content}


def spelled_apart(count: int) -> str:
    """Stretches of one file under different names."""
    return "".join(f'pattern p{n} "{"./" * n}m.txt"\n' for n in range(count)) + "song A\nplay p0"


def doubling_imports(depth: int) -> Files:
    files = {f"{n}.tune": f'tune 1\npattern a "{n + 1}.tune"\npattern b "./{n + 1}.tune"\nsong A\nplay a\n'.encode()
             for n in range(depth)}
    return {**files, f"{depth}.tune": tune("song A\n" + NOTE)["in.tune"]}


HOUR, TICKS, WORK = "60 minutes", "3000000 ticks", "8 million ticks"
QUICK = [
    Case("gzip bomb", "more than 64 MB", lambda: {"in.vgz": gzip.compress(bytes(128 * MB), 1)}),
    Case("huge file", "larger than 64 MB", lambda: {"in.ftm": bytes(65 * MB)}),
    Case("endless VGM", HOUR, lambda: {"in.vgm": vgm(b"\x61\xFF\xFF" * MB)}),
    Case("VGM block of 2 GB", "cut short", lambda: {"in.vgm": vgm(b"\x67\x66\xC2\xFF\xFF\xFF\x7F", True)}),
    Case("VGM of samples", "65535 different samples", lambda: {"in.vgm": new_samples(200000)}),
    Case("hanging NSF", "5000000 cycles", lambda: {"in.nsfe": nsfe("4C0E80", 1)}),
    Case("endless module", HOUR, lambda: {"in.txt": module(1, 256, 31, 400)}),
    Case("too many tracks", "at most 64 tracks", lambda: {"in.txt": module(100000, 1, 1)}),
    Case("module's count", "outside 0 to 64",
         lambda: {"in.ftm": binary_module(b"INSTRUMENTS", 6, b"\xFF\xFF\xFF\x7F")}),
    Case("nested JSON", "depth", lambda: {"in.ttt": b'{"a":' + b"[" * MB}),
    Case("huge JSON", "larger than 8 MB", lambda: {"in.ttt": b'{"patterns":[' + b"{}," * (BIG // 3) + b"{}]}"}),
    Case("endless .psg", HOUR, lambda: {"in.psg": b"\x3F" * 51 + b"\x37\0\0" * 300000 + b"\0"}),
    Case("endless .afx", HOUR, lambda: {"in.afx": b"\x8F" * BIG}),
    Case("endless .tfx", HOUR, lambda: {"in.tfx": b"\x8F" * BIG}),
    Case("endless .afb", HOUR, lambda: {"in.afb": long_bank()}),
    Case("endless recording", HOUR, lambda: {"in.wav": wav(3700)}),
    Case("endless .dpcm", HOUR, lambda: {"in.dpcm": b"\x11" * BIG}),
    Case("nested blocks", "at most 8 deep", lambda: tune("song A\n" + "repeat 2 {\n" * 100000)),
    Case("nested repeats", "32768 patterns", lambda: tune("song A\n" + "repeat 255 {\n" * 8 + NOTE + "}\n" * 8)),
    Case("many choices", "4096 ways",
         lambda: tune("song A\n" + "choose {\n1: transpose +1\n1: transpose -1\n}\n" * 1000 + NOTE)),
    Case("many rows", "1048576 lines", lambda: tune("song A\nrows | pulse1\n" + "|1\n" * (BIG // 3))),
    Case("many statements", "8388608 words", lambda: tune(f"pattern p\n{NOTE}song A\nplay" + " p" * (BIG // 2))),
    Case("many labels", "131072 others", lambda: tune("song A\n" + numbered("l@@:\n", MB // 4))),
    Case("many envelopes", "16777216 values", lambda: tune(numbered("envelope e@@ 1*65536\n", 10000))),
    Case("many songs", "4351 songs and effects", lambda: tune(f"song A\n{NOTE}" * 10000)),
    Case("long cell", "256 settings", lambda: tune("instrument i\nsong A\nrows | pulse1\n1 |" + " @i" * 100000)),
    Case("long word", "65536 bytes", lambda: tune("song A\nplay " + "a" * MB)),
    Case("long logs", TICKS, lambda: project('effect s@@ "m.vgm"\n', 2000, "m.vgm", vgm(HOUR_OF_WAITS), "sms")),
    Case("doubling imports", "at most 2048", lambda: doubling_imports(14)),
    Case("cycle", "cycle", lambda: tune('songs "in.tune"')),
    Case("long recordings", "cartridge of 32 MB", lambda: project('song s@@ "r.wav"\n', 12, "r.wav", wav(3500), "md"), "-o out.gen"),
    Case("endless WAV", "holds 12", lambda: tune("song A\ntop:\nspeed 255\nrows | pulse1\n200 | C-3\njump top"),
         "-o out.wav --loops 100"),
]
SLOW = [
    Case("VGM of restarts", "1024 MB of samples",
         lambda: {"in.vgm": vgm(b"\xB4\x13\xFF" + RESTART * MB + b"\x62", True)}),
    Case("long NSF tracks", TICKS, lambda: {"in.nsfe": nsfe(NEVER_REPEATS + "60", 255, 3600, 1250)}),
    Case("long tracks", TICKS, lambda: {"in.txt": module(64, 128, 6, 400)}),
    Case("repeated blocks", "no PARAMS block",
         lambda: {"in.ftm": binary_module(b"HEADER", 3, b"\x3F" + bytes(64 + 65 * 28), 30000)}),
    Case("many layers", WORK, lambda: tune(f"pattern p\n{NOTE}song A\n{LAYERS}play" + " p" * 7 * MB)),
    Case("many patterns", "131072 others", lambda: tune(numbered(f"pattern p@@\n{NOTE}", MB // 4))),
    Case("many samples", "131072 others", lambda: project('sample s@@ "s.dmc"\n', MB // 2, "s.dmc", bytes(4000))),
    Case("many entries", "32768 patterns", lambda: tune("song A\n" + numbered(f"entry e@@:\n{NOTE}", 100000))),
    Case("long songs", TICKS, lambda: tune(numbered("song s@@\nspeed 255\nrows | pulse1\n" + "200 | C-3\n" * 4, 255))),
    Case("long imports", TICKS, lambda: project('song s@@ "m.txt"\n', 255, "m.txt", module(1, 128, 6))),
    Case("big imports", "256 MB", lambda: project(
        'effect s@@ "m.vgz"\n', 2000, "m.vgz", gzip.compress(vgm(b"\x50\x90" * (BIG // 2) + b"\x62"), 1), "sms")),
    Case("long stretches", WORK, lambda: {**tune(spelled_apart(1000)), "m.txt": module(1, 128, 6)}),
]


def set_caps() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def is_refused(cartune: str, case: Case) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        names = [name for name, content in case.files().items() if Path(folder, name).write_bytes(content)]
        with subprocess.Popen([cartune, "build", names[0], *case.options.split()], cwd=folder, preexec_fn=set_caps,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            assert child.stderr
            messages = child.stderr.read().decode(errors="replace")
            _, status, usage = os.wait4(child.pid, 0)
        errors = [line for line in messages.splitlines() if "error: " in line] or [messages.strip()]
        refused = (os.waitstatus_to_exitcode(status) == 1 and case.message in errors[0] and len(errors[0]) < 1000
                   and len(os.listdir(folder)) == len(names))
    print(f"{'ok  ' if refused else 'FAIL'} {case.name:22} {usage.ru_utime + usage.ru_stime:5.1f} s "
          f"{usage.ru_maxrss >> 10:5} MB  {errors[0].split('error: ')[-1][:110]}", flush=True)
    return refused


def main() -> int:
    cartune = str(Path(sys.argv[1]).resolve())
    names = sys.argv[2:]
    cases = QUICK if names == ["--quick"] else [case for case in QUICK + SLOW if case.name in names or not names]
    return not cases or not all([is_refused(cartune, case) for case in cases])


if __name__ == "__main__":
    sys.exit(main())
