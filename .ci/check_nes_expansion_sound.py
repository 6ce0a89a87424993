#!/usr/bin/python3
"""Each expansion chip's synthesiser against an emulator's: in pitch, in level beside the 2A03, and in spectrum.

A group of sounds becomes one score, after a square wave on the 2A03. cartune builds it as a WAV, and as an NSF for Mednafen
to record. What Mednafen lacks is recorded in Nestopia, from a ROM. To show that the limits would catch a wrong sound, each
must also fail beside every other of its group. Further arguments name the only groups to check."""

import os
import subprocess
import sys
import tempfile
import time
import wave
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import gate
import nestopia

Samples = NDArray[np.float64]

RATE_HZ, TICK_HZ = 44100, 60.0988
SOUND_TICKS, GAP_TICKS = 36, 12
SKIPPED, WINDOW = 4410, 20480  # samples: what is measured of each sound, once its click has died away
LOWEST_HZ, HIGHEST_HZ = 100, 8000
SLICES, QUIETEST_DB = 4, -24  # a sound's level is followed in slices, while it is within so much of its loudest
LONGEST_WAIT_SECONDS = 60


@dataclass(frozen=True)
class Sound:
    name: str
    cells: dict[str, str]  # by column
    has_pitch: bool = True
    their_setting: str = ""  # that makes up for a known fault of the emulator
    # The most that the emulator may differ by. `spectrum` runs from 0 for the same shape to 1 for no band in common.
    cents: float = 2
    db: float = 0.5
    spectrum: float = 0.05


@dataclass(frozen=True)
class Group:
    sounds: list[Sound]
    their_db: float = 0  # how much louder the emulator mixes the chip
    in_nestopia: bool = False
    definitions: str = ""


REFERENCE = Sound("2A03", {"pulse1": "A-3 duty=2"})
GROUPS = {
    "vrc6": Group([
        Sound("square", {"vrc6-pulse1": "A-3 duty=7"}),
        Sound("thin and low", {"vrc6-pulse2": "E-2 duty=0 vol=9"}),
        Sound("duty 4", {"vrc6-pulse1": "A-3 duty=4"}),
        Sound("saw", {"vrc6-saw": "A-3"}),
        Sound("quiet saw", {"vrc6-saw": "C-3 vol=9"}),
        Sound("wrapping saw", {"vrc6-saw": "A-3 vol=57"}),
        Sound("chord", {"vrc6-pulse1": "C-4 duty=7", "vrc6-pulse2": "F#4 duty=2 vol=8", "vrc6-saw": "C#3 vol=20"}),
    ], their_db=-2.1),
    "mmc5": Group([
        Sound("square", {"mmc5-pulse1": "A-3 duty=2"}),
        Sound("thin", {"mmc5-pulse2": "A-3 duty=0"}),
        Sound("duty 3", {"mmc5-pulse2": "C-3 duty=3"}),
    ], their_db=4),
    "mmc5-envelope": Group([
        Sound("steady", {"mmc5-pulse1": "A-3 duty=2"}),
        Sound("decay", {"mmc5-pulse1": "A-3 duty=2 decay=12"}, db=1),  # Nestopia's volumes are linear, and ours the 2A03's
        # Nestopia counts half frames here, as a 2A03 does. The MMC5 counts twice as fast, by the NESdev wiki.
        Sound("length", {"mmc5-pulse1": "A-3 duty=2 length=96"}, their_setting="length=48", db=3),
    ], their_db=0.4, in_nestopia=True),
    "5b": Group([
        Sound("square", {"s5b-1": "A-4 vol=12"}),
        Sound("loud", {"s5b-2": "A-4"}),
        Sound("quiet and low", {"s5b-3": "C-3 vol=9"}),
    ], their_db=1.5),
    "5b-shared": Group([
        Sound("square", {"s5b-1": "A-4 vol=12"}),
        # Nestopia's noise steps twice as fast as the chip's, which takes 32 cycles at period 1.
        Sound("high noise", {"s5b-1": "A-4 vol=12 mode=noise noise-period=7"}, False, "noise-period=14", db=0.8, spectrum=0.08),
        Sound("low noise", {"s5b-1": "A-4 vol=12 mode=noise noise-period=15"}, False, "noise-period=30", db=0.8, spectrum=0.08),
        Sound("tone and noise", {"s5b-2": "A-4 vol=12 mode=tone+noise noise-period=12"}, their_setting="noise-period=24",
              db=0.8, spectrum=0.08),
        Sound("saw", {"s5b-1": "A-3 mode=ramp"}),
        Sound("triangle", {"s5b-1": "A-3 mode=ramp ramp=triangle-up"}),
        Sound("fade", {"s5b-3": "A-4 mode=tone+ramp ramp=down ramp-period=4000"}, db=0.8),
    ], their_db=0.2, in_nestopia=True),
    # Mednafen lacks the FDS's low-pass filter.
    "fds": Group([
        Sound("sine", {"fds": "A-3"}),
        Sound("saw", {"fds": "A-2 wave=saw"}, spectrum=0.1),
        Sound("quiet", {"fds": "C#2 wave=triangle vol=16 master=1"}),
        Sound("envelope", {"fds": "A-3 vol=32 fall=20"}),
        Sound("FM", {"fds": "A-3", "fds-mod": "A-2 vol=20"}),
    ], their_db=0.5),
    # Mednafen's N163 has one level however many voices take turns.
    "n163": Group([
        Sound("sine", {"n163-1": "A-3 voices=4"}),
        Sound("saw", {"n163-4": "A-2 wave=saw"}),
        Sound("own wave", {"n163-2": "E-3 wave=short vol=6"}),
        Sound("chord", {"n163-1": "C-4 wave=triangle", "n163-3": "F#3 wave=square vol=5"}),
    ], their_db=0.7, definitions="wave short 0*8 15*4"),
    "n163-alone": Group([
        Sound("quiet", {"n163-1": "A-3 vol=2"}),
        Sound("quiet saw", {"n163-1": "A-2 wave=saw vol=2"}),
        Sound("loud", {"n163-1": "A-3"}),
    ], their_db=-11.3),
    # Mednafen has older guesses at built-in patches 1, 6, 7, 9 and 13 to 15, and its slow attacks are faster.
    "vrc7": Group([
        Sound("quiet", {"vrc7-1": "A-3 patch=sine vol=11"}),
        Sound("sine", {"vrc7-6": "A-3 patch=sine"}),
        *(Sound(name, {"vrc7-2": f"A-3 patch={name}"})
          for name in ("fm", "feedback", "half", "decay", "scaled", "wurly", "clarinet", "organ", "vibes")),
    ], definitions="""patch sine
        patch fm op1 tl=24
        patch feedback fb=5 op1 tl=20
        patch half op1 tl=24 half=on op2 half=on
        patch decay op2 dr=4 sl=15
        patch scaled op2 dr=2 sl=15 ksr=on"""),
}


def write_score(group: Group, is_theirs: bool) -> str:
    lines = ["tune 1", group.definitions, "instrument plain", "song Sounds", "speed 1"]
    for sound in [REFERENCE, *group.sounds]:
        cells = [f"@plain vol=off {cell} {sound.their_setting if is_theirs else ''}" for cell in sound.cells.values()]
        lines += [" | ".join(["rows", *sound.cells]), " | ".join([str(SOUND_TICKS), *cells]),
                  " | ".join([str(GAP_TICKS), *["---"] * len(cells)])]
    return "\n".join(lines) + "\n"


def read_wav(path: Path) -> Samples:
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        return np.asarray(samples[::file.getnchannels()] / 32768)


def record_mednafen(nsf: Path, seconds: float) -> Samples:
    """Mednafen plays an NSF in real time and for ever, so it is stopped once its recording is long enough."""
    recording = nsf.with_suffix(".mednafen.wav")
    environment = {**os.environ, "MEDNAFEN_HOME": str(nsf.parent), "SDL_VIDEODRIVER": "dummy"}
    command = ["/usr/games/mednafen", "-video.driver", "softfb", "-nes.xscale", "1", "-nes.yscale", "1",
               "-sound.driver", "dummy", "-sound.rate", str(RATE_HZ), "-soundrecord", str(recording), str(nsf)]
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as player:
        while player.poll() is None and time.monotonic() < deadline and \
                not (recording.exists() and recording.stat().st_size > 2 * RATE_HZ * seconds):
            time.sleep(0.1)
        player.terminate()
    return read_wav(recording)


def record_nestopia(rom: Path, seconds: float) -> Samples:
    recording = nestopia.record(rom, seconds)
    return np.fft.irfft(np.fft.rfft(recording), len(recording) * RATE_HZ // nestopia.RATE_HZ)


@dataclass(frozen=True)
class Measures:
    power: Samples  # by frequency
    bands: Samples  # each third of an octave's share of it
    levels: Samples  # in decibels beside the reference, by slice


def measure(recording: Samples, count: int, less_db: float = 0) -> list[Measures]:
    """The recording is lined up by the reference's first edge, which is the first that many others follow."""
    edges = np.abs(np.diff(recording[:round(SOUND_TICKS / TICK_HZ * RATE_HZ)]))
    start = int(np.argmax(np.convolve(edges > edges.max() / 8, np.ones(RATE_HZ // 50), "valid") > 20))
    start += int(np.argmax(edges[start:] > edges.max() / 8))
    hz = np.fft.rfftfreq(WINDOW, 1 / RATE_HZ)
    thirds = 3 * np.log2(np.maximum(hz, 1) / LOWEST_HZ)
    # The bands overlap, so that a harmonic near an edge cannot fall on different sides of it.
    weights = np.maximum(1 - np.abs(thirds - np.arange(3 * np.log2(HIGHEST_HZ / LOWEST_HZ))[:, None]), 0)
    found = []
    for number in range(count + 1):
        at = start + round(number * (SOUND_TICKS + GAP_TICKS) / TICK_HZ * RATE_HZ) + SKIPPED
        sound = recording[at:at + WINDOW]
        power = np.abs(np.fft.rfft(sound * np.hanning(WINDOW)))**2 + 1e-20
        bands = weights @ power
        found.append(Measures(power, bands / bands.sum(), 20 * np.log10(sound.reshape(SLICES, -1).std(axis=1) + 1e-9)))
    return [Measures(own.power, own.bands, own.levels - found[0].levels.mean() - less_db) for own in found[1:]]


def peak(power: Samples, low: int, high: int) -> float:
    """The strongest frequency from one bin to another, in bins. A parabola finds it between them."""
    top = low + int(np.argmax(power[low:high]))
    before, at, after = np.log(power[top - 1:top + 2])
    return top + float(np.clip((before - after) / (2 * (before - 2 * at + after)), -1, 1))


def differences(sound: Sound, ours: Measures, theirs: Measures) -> dict[str, float]:
    """Two harmonics may be nearly as strong, so our pitch is looked for within a fourth of their strongest."""
    floor = theirs.levels.max() + QUIETEST_DB
    found = {"db": np.abs(np.maximum(ours.levels, floor) - np.maximum(theirs.levels, floor)).max(),
             "spectrum": np.sqrt(max(1 - np.sqrt(ours.bands * theirs.bands).sum(), 0))}
    if sound.has_pitch:
        their_peak = peak(theirs.power, LOWEST_HZ * WINDOW // RATE_HZ, HIGHEST_HZ * WINDOW // RATE_HZ)
        found["cents"] = abs(1200 * np.log2(peak(ours.power, int(their_peak * 0.8), int(their_peak * 1.25)) / their_peak))
    return {key: round(float(value), 3) for key, value in found.items()}


def compare(key: str, sounds: list[Sound], ours: list[Measures], theirs: list[Measures]) -> bool:
    holds = True
    for sound, their_own, our_own in zip(sounds, theirs, ours):
        found = differences(sound, our_own, their_own)
        limits = {name: getattr(sound, name) for name in found}
        holds &= gate.hold(f"{key}, {sound.name}", found, most=limits)
        for other, wrong in zip(sounds, ours):
            if other is not sound and all(gap <= limits[name] for name, gap in differences(sound, wrong, their_own).items()):
                print(f"FAIL {key}, {sound.name}: the limits also let \"{other.name}\" pass for it")
                holds = False
    return holds


def listen(key: str) -> tuple[list[Measures], list[Measures]]:
    """Returns the measures of our sounds, and of the emulator's."""
    group = GROUPS[key]
    count, suffixes = len(group.sounds), (".tune", ".wav", ".nes" if group.in_nestopia else ".nsf")
    with tempfile.TemporaryDirectory() as folder:
        score, wav, played = (Path(folder, "score" + suffix) for suffix in suffixes)
        for output in wav, played:
            score.write_text(write_score(group, output == played))
            subprocess.run([sys.argv[1], "build", score, "-o", output, "-Werror"], check=True, stdout=subprocess.DEVNULL)
        record = record_nestopia if group.in_nestopia else record_mednafen
        theirs = record(played, (count + 2) * (SOUND_TICKS + GAP_TICKS) / TICK_HZ)
        return measure(read_wav(wav), count), measure(theirs, count, group.their_db)


def main() -> int:
    keys = sys.argv[3:] or list(GROUPS)
    with ProcessPoolExecutor(len(keys)) as pool:  # most of Mednafen's time is spent waiting
        results = [compare(key, GROUPS[key].sounds, *measures) for key, measures in zip(keys, pool.map(listen, keys))]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
