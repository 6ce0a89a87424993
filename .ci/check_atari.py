#!/usr/bin/python3
"""The published figures are no worse. In MAME: the songs start as TIATracker's player has them, alone and built
with effects; every tone has the synthesiser's pitch and pattern; and the example game sounds as it should. bench/atari.py plays the songs to their ends.
Usage: check_atari.py CARTUNE SHARED"""

import json
import lzma
import math
import shutil
import subprocess
import sys
import tempfile
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from gate import hold
from numpy.typing import NDArray

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent.parent / "bench"))
from atari import ALIENS, PEERS, build, build_songs, effects, long_effects, rom_of, summarise

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
GAME = Path(__file__).resolve().parent.parent / "examples/atari-game"
SCRATCH = tempfile.TemporaryDirectory()
FRAME_SECONDS, STEP_HZ = 262 * 76 / 1193191, 1193191 / 38
PATTERN_STEPS = [0, 15, 465, 465, 2, 2, 31, 31, 511, 31, 31, 0, 6, 6, 93, 93]
TONE_FRAMES = 40

Samples = NDArray[np.float64]
Sound = tuple[int, int, int]  # tone, pitch and volume


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=SCRATCH.name).stdout


def require(holds: bool, problem: str) -> None:
    if not holds:
        raise AssertionError(problem)


def check_figures() -> bool:
    """The limits are the figures of docs/atari/performance.md."""
    song_keys = ("peak_cycles", "mean_cycles", "ram_bytes", "stack_bytes", "rom_bytes", "rom_share")
    song_limits: dict[str, tuple[tuple[str | Path, ...], tuple[float, ...]]] = {
        "with aliens2600.json": (("--sfx", ALIENS), (437, 247.9, 16, 4, 9590, 0.914)),
        "with long effects": (("--sfx", long_effects()), (454, 250.1, 16, 4, 11339, 1.08)),
        "alone": ((), (384, 225.8, 14, 4, 6993, 0.633)),
        "for size": (("--optimize", "size"), (430, 226, 14, 4, 6970, 0.63)),
        "for speed": (("--optimize", "speed"), (354, 223, 14, 4, 7131, 0.647))}
    effect_keys = ("peak_cycles", "ram_bytes", "driver_bytes", "data_bytes")
    effect_limits: dict[str, tuple[Path | str, tuple[float, ...]]] = {
        "aliens2600.json": (ALIENS, (118, 2, 34, 211)),
        "51 effects": (effects(51, 5), (154, 4, 43, 765)),
        "long effects": (long_effects(), (156, 4, 50, 306))}
    held = [hold(f"Atari songs {name}", summarise(build_songs(*flags)), most=dict(zip(song_keys, limits)))
            for name, (flags, limits) in song_limits.items()]
    held += [hold(f"Atari, {name} alone", build(source), most=dict(zip(effect_keys, limits)))
             for name, (source, limits) in effect_limits.items()]
    return all(held)


def check_song(peer: dict[str, str]) -> None:
    name = Path(peer["song"]).stem
    rom, log = Path(SCRATCH.name, name + ".a26"), SHARED / f"corpus/atari/reference/{name}.tia.xz"
    with lzma.open(log, "rt") as lines:
        headers = dict(line.split()[1:3] for line in lines if line.startswith("#"))
    for flags in ((), ("--sfx", str(ALIENS))):
        report = json.loads(run(CARTUNE, "build", SHARED / "corpus/atari" / peer["song"], "-o", rom, "--json", "-Werror", *flags))
        require(report["songs"][0]["loop_frames"] == int(headers.get("loop_frames", 0)), f"{name} has another loop")
        run(SHARED / "judge/check_tia.py", rom, log, "--frames", "900")


def check_five_songs() -> bool:
    """They overflow one player's codes, and with the sound test they need a second bank."""
    names = ("salami", "dubledb", "heckno2", "silverwoman_nogoto", "spookjaune")
    songs = [SHARED / f"corpus/atari/ttt/{name}.ttt" for name in names]
    reports = [json.loads(run(CARTUNE, "build", *songs, "-o", output, "--json", "-Werror")) for output in ("five/", "five.a26")]
    run(SHARED / "judge/check_tia.py", "five.a26", SHARED / f"corpus/atari/reference/{names[0]}.tia.xz", "--frames", "300")
    return all(hold("Atari, five songs together", report | {"rom_bytes": rom_of(report)},
                    most={"rom_bytes": 3964, "peak_cycles": 387, "ram_bytes": 14}) for report in reports)


def read_wav(path: Path) -> tuple[Samples, int]:
    """From its first sound on."""
    with wave.open(str(path)) as wav:
        samples = np.frombuffer(wav.readframes(wav.getnframes()), "<i2")[::wav.getnchannels()].astype(np.float64)
        return samples[int(np.argmax(np.abs(np.diff(samples)) > 1000)):], wav.getframerate()


def period_of(samples: Samples, rate: int) -> float:
    """The seconds after which the sound first repeats, or 0 for a level line."""
    finer, count = 16, len(samples)
    if np.abs(np.diff(samples)).max() < 300:
        return 0
    power = np.abs(np.fft.rfft(samples - samples.mean(), 2 * count)) ** 2
    likeness = np.fft.irfft(power, 2 * count * finer)[:count * finer * 2 // 3]
    likeness /= likeness[0] * (1 - np.arange(len(likeness)) / (count * finer))
    dip = int(np.argmax(likeness < 0.3))
    rise = dip + int(np.argmax(likeness[dip:] > 0.93))
    lag, rounds = rise + int(np.argmax(likeness[rise:rise + dip])), 1
    while 2 * lag + dip < len(likeness):  # a later round gives the period more finely
        lag, rounds = 2 * lag - dip + int(np.argmax(likeness[2 * lag - dip:2 * lag + dip])), 2 * rounds
    return lag / rounds / (rate * finer)


def check_tones() -> None:
    sounds = [(tone, pitch) for tone in (*range(1, 16), 0) for pitch in (6, 11)]
    score = Path(SCRATCH.name, "tones.tune")
    score.write_text("tune 1\nconsole a2600\nspeed 1\nsong Tones\nrows | ch0\n" +
                     "".join(f"{TONE_FRAMES} | {pitch} tone={tone}\n" for tone, pitch in sounds))
    run(CARTUNE, "build", score, "-o", "tones.a26")
    run(CARTUNE, "build", score, "-o", "ours.wav")
    subprocess.run([shutil.which("mame") or "/usr/games/mame", "a2600", "-cart", "tones.a26", "-noreadconfig", "-nothrottle",
                    "-video", "none", "-sound", "none", "-skip_gameinfo", "-wavwrite", "mame.wav",
                    "-seconds_to_run", str(2 + int(len(sounds) * TONE_FRAMES * FRAME_SECONDS))],
                   cwd=SCRATCH.name, capture_output=True, check=True)
    periods = []
    for samples, rate in map(read_wav, (Path(SCRATCH.name, "ours.wav"), Path(SCRATCH.name, "mame.wav"))):
        frame = FRAME_SECONDS * rate
        periods.append([period_of(samples[int((TONE_FRAMES * slot + 5) * frame):int((TONE_FRAMES * slot + 37) * frame)], rate)
                        for slot in range(len(sounds))])
    worst = 0.0
    for (tone, pitch), ours, theirs in zip(sounds, *periods):
        lengths = [round(period * STEP_HZ / (pitch + 1)) for period in (ours, theirs)]
        require(lengths == [PATTERN_STEPS[tone]] * 2, f"tone {tone}, pitch {pitch}: patterns of {lengths} steps")
        worst = max(worst, abs(1200 * math.log2(ours / theirs)) if ours else 0)
    require(worst < 1, f"a tone is {worst:.1f} cents from MAME's")
    print(f"every tone has MAME's pattern length, and its pitch within {worst:.1f} cents")


def steps_in(tap: str) -> list[tuple[int, int, Sound]]:
    """The frame, the channel and the sound of each step. The driver writes a step's pitch last."""
    registers = dict.fromkeys(range(0x15, 0x1B), 0)
    steps: list[tuple[int, int, Sound]] = []
    for line in tap.splitlines():
        seconds, address, value = float(line.split()[0]), int(line[-7:-3], 16), int(line[-2:], 16)
        registers[address] = value
        if (channel := address - 0x17) in (0, 1) and registers[0x19 + channel] % 16:
            frame = seconds / FRAME_SECONDS
            require(0.1 < frame % 1 < 0.25, f"a write at frame {frame:.2f}: the frames are not 262 lines")
            steps.append((int(frame), channel, (registers[0x15 + channel] % 16, value % 32, registers[0x19 + channel] % 16)))
    return steps


def check_game() -> None:
    run("make", "-s", "-C", GAME, f"CARTUNE={CARTUNE}", f"OUT={SCRATCH.name}/game")
    steps = steps_in(run(SHARED / "judge/console_tap.py", "game/game.a26", "6", "--press", "1.5:Button 1"))

    def starts(sound: Sound) -> list[tuple[int, int]]:
        return [(frame, channel) for frame, channel, heard in steps if heard == sound]

    require(starts((1, 14, 9)) == [(90, 0)], "the button does not play Dash on channel 0 at once")
    require((100, 0) in starts((12, 12, 10)), "Dash does not go on into the end of Hit")
    require(starts((4, 9, 12))[:2] == [(59, 1), (299, 1)], "the right bat's hits are not on channel 1")
    require((starts((8, 4, 15))[0], starts((2, 2, 15))[0]) == ((179, 0), (179, 1)), "a miss does not take both channels")
    # The ball meets a wall every 94 frames, and at 233 the explosion has both channels.
    require(starts((6, 20, 8))[:3] == [(45, 1), (139, 1), (327, 1)], "the bounce does not wait for an idle channel")
    print("the example game plays each sound on its channel")


with ThreadPoolExecutor(2) as pool:
    figures_hold = pool.submit(check_figures)
    five_hold = pool.submit(check_five_songs)
    others = [pool.submit(check) for check in (check_tones, check_game)]
    list(pool.map(check_song, PEERS))
    for other in others:
        other.result()
print(f"{len(PEERS)} songs play as TIATracker's player does")
sys.exit(not (figures_hold.result() and five_hold.result()))
