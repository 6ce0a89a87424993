#!/usr/bin/python3
"""Prints the figures in docs/sms/composing.md. Usage: bench/ayfx.py CARTUNE SHARED

Each effect is played on a model of the AY, and twice by cartune's driver: as cartune converts it, and as a .tfx
with its periods copied and its volume inverted. The distance is between the levels of third-octave bands.
"""

import statistics
import subprocess
import sys
import tempfile
import wave
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float64]

AY_STEP_HZ = 1773400 / 8
AY_LEVELS = [0, 836, 1212, 1773, 2619, 3875, 5397, 8823, 10392, 16706, 23339, 29292, 36969, 46421, 55195, 65535]
FRAME_SECONDS = 228 * 313 / 3546893  # a PAL console's, for both chips
BAND_EDGES_HZ = 40 * 2 ** (np.arange(27) / 3)  # up to 16 kHz
WINDOW_FRAMES = 3
FLOOR_DB = -60  # below a tone at full volume
HIGH_PASS_HZ = 20


class Frame(NamedTuple):
    volume: int
    tone: int | None  # periods, or None while off
    noise: int | None


class Sound(NamedTuple):
    samples: Samples
    rate_hz: float


def read_effect(data: bytes, at: int) -> list[Frame]:
    frames: list[Frame] = []
    tone = noise = 0
    while True:
        flags, at = data[at], at + 1
        if flags & 0x20:
            tone, at = int.from_bytes(data[at:at + 2], "little") & 0xFFF, at + 2
        if flags & 0x40:
            noise, at = data[at], at + 1
        if noise >= 0x20:
            return frames
        frames.append(Frame(flags & 15, None if flags & 0x10 else tone, None if flags & 0x80 else noise))


def read_effects(path: Path) -> Iterator[list[Frame]]:
    data = path.read_bytes()
    if path.suffix == ".afx":
        yield read_effect(data, 0)
        return
    for at in range(1, int.from_bytes(data[1:3], "little") + 2, 2):
        yield read_effect(data, at + 1 + int.from_bytes(data[at:at + 2], "little"))


def as_afx(frames: list[Frame]) -> bytes:
    out = bytearray()
    for volume, tone, noise in frames:
        out += bytes([0x60 | volume | (tone is None) << 4 | (noise is None) << 7, (tone or 0) & 255, (tone or 0) >> 8, noise or 0])
    return bytes(out + b"\xD0\x20")


def as_plain_tfx(frames: list[Frame]) -> bytes:
    """Generous where the plain rule is silent: a long period is the longest, and noise has the nearest fixed rate."""
    out = bytearray()
    for volume, tone, noise in frames:
        period = min(tone or 0, 1023)
        out += bytes([0x60 | 15 - volume | (tone is None) << 4 | (noise is None) << 7, 0x80 | period & 15, period >> 4,
                      0xE4 | ((noise or 0) > 22)])
    return bytes(out + b"\xDF\xE8")


def play_on_ay(frames: list[Frame], seed: int = 1) -> Sound:
    """The level is the volume while the tone and the noise are both high or off."""
    edges = np.round(np.arange(len(frames) + WINDOW_FRAMES + 1) * FRAME_SECONDS * AY_STEP_HZ).astype(int)
    padded = frames + [Frame(0, None, None)] * WINDOW_FRAMES

    def spread(value: Callable[[Frame], float]) -> Samples:
        return np.repeat(np.array([value(frame) for frame in padded], dtype=float), np.diff(edges))

    tone = np.cumsum(spread(lambda frame: 1 / max(frame.tone or 1, 1))).astype(int) % 2
    shifts = np.cumsum(spread(lambda frame: 0.5 / max(frame.noise or 1, 1))).astype(int)
    noise = np.random.default_rng(seed).integers(0, 2, shifts[-1] + 1)[shifts]
    level = (spread(lambda frame: AY_LEVELS[frame.volume] / 65535) * np.maximum(tone, spread(lambda frame: frame.tone is None))
             * np.maximum(noise, spread(lambda frame: frame.noise is None)))
    size = 1 << (len(level) + 8192).bit_length()
    turns = 1j * np.fft.rfftfreq(size, 1 / AY_STEP_HZ) / HIGH_PASS_HZ
    return Sound(np.fft.irfft(np.fft.rfft(level, size) * turns / (1 + turns))[:len(level)], AY_STEP_HZ)


def play_on_psg(cartune: Path, name: str, content: bytes) -> Sound:
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, name), Path(scratch, "out.wav")
        source.write_bytes(content)
        subprocess.run([cartune, "build", source, "--region", "pal", "-o", output, "-Wno-convert", "-Wno-effect"], check=True,
                       stdout=subprocess.DEVNULL)
        with wave.open(str(output)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")[::file.getnchannels()]
            return Sound(samples / 32768, file.getframerate())


def band_powers(sound: Sound, frames: int) -> Samples:
    """A row for each frame, from a Hann window around it."""
    size, step = round(WINDOW_FRAMES * FRAME_SECONDS * sound.rate_hz), FRAME_SECONDS * sound.rate_hz
    padded = np.concatenate([np.zeros(round(step * (WINDOW_FRAMES - 1) / 2)), sound.samples, np.zeros(round(step * frames) + size)])
    windows = padded[np.round(np.arange(frames) * step).astype(int)[:, None] + np.arange(size)] * np.hanning(size)
    fine = 1 << (2 * size).bit_length()
    power = np.abs(np.fft.rfft(windows, fine)) ** 2 / (fine * size)
    bins = np.round(BAND_EDGES_HZ * fine / sound.rate_hz).astype(int)
    return np.add.reduceat(power, bins, axis=1)[:, :-1]


def levels_db(sound: Sound, frames: int, full_power: float) -> Samples:
    result: Samples = 10 * np.log10(band_powers(sound, frames) / full_power + 10 ** (FLOOR_DB / 10))
    return result


def distance_db(wanted: Samples, got: Samples, frames: list[Frame]) -> float:
    """The root mean square over the bands, averaged over the frames that have a volume."""
    heard = [frame.volume > 0 for frame in frames]
    return float(np.sqrt(((wanted - got) ** 2).mean(axis=1))[heard].mean())


def report(label: str, rows: list[tuple[float, float, float]]) -> None:
    plain, ours, itself = (statistics.mean(column) for column in zip(*rows))
    print(f"| {label} | {len(rows)} | {plain:.2f} dB | {ours:.2f} dB | {itself:.2f} dB | "
          f"{sum(b < a - 0.1 for a, b, _ in rows)} | {sum(b > a + 0.1 for a, b, _ in rows)} |")


def main() -> None:
    cartune, corpus = Path(sys.argv[1]).resolve(), Path(sys.argv[2]) / "corpus/sms"
    full_tone = [Frame(15, 250, None)] * 10
    ay_full = float(band_powers(play_on_ay(full_tone), 10)[5].sum())
    psg_full = float(band_powers(play_on_psg(cartune, "full.tfx", as_plain_tfx(full_tone)), 10)[5].sum())
    print("| Effects | Count | Plain | cartune | The AY again | Nearer than plain | Farther |\n|---|---|---|---|---|---|---|")
    for kind in "afx", "afb":
        rows = []
        for frames in (frames for path in sorted(corpus.glob(f"{kind}/*.{kind}")) for frames in read_effects(path)):
            if any(frame.volume for frame in frames):
                wanted = levels_db(play_on_ay(frames), len(frames), ay_full)
                ours, plain = (distance_db(wanted, levels_db(play_on_psg(cartune, name, content), len(frames), psg_full), frames)
                               for name, content in (("ours.afx", as_afx(frames)), ("plain.tfx", as_plain_tfx(frames))))
                itself = distance_db(wanted, levels_db(play_on_ay(frames, seed=2), len(frames), ay_full), frames)
                rows.append((plain, ours, itself))
        report(f"`.{kind}`", rows)


if __name__ == "__main__":
    main()
