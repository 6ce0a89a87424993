#!/usr/bin/python3
"""Each expansion chip's sound test sounds in Nestopia, with banks and without. Usage: .ci/check_nes_mappers.py CARTUNE [SHARED]"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from nestopia import RATE_HZ, record

CARTUNE = Path(sys.argv[1]).resolve()
# Each chip's mapper, and a voice with a cell that plays 440 Hz.
CHIPS = [(24, "vrc6-pulse1", "A-3 duty=7"), (5, "mmc5-pulse1", "A-3 duty=2"), (69, "s5b-1", "A-4"), (19, "n163-1", "A-3"),
         (85, "vrc7-1", "A-3 patch=flute")]
SAMPLE = "FF FF 00 00 " * 1020 + "AA"


def loudest_hz(samples: "np.typing.NDArray[np.float64]") -> float:
    assert np.std(samples) > 0.01, "it is silent"
    spectrum = np.abs(np.fft.rfft((samples - np.mean(samples)) * np.hanning(len(samples))))
    return float(np.argmax(spectrum) * RATE_HZ / len(samples))


def check(folder: Path, mapper: int, voice: str, cell: str, *options: str) -> None:
    """The song is the chip's note for 2 seconds, and then a sample of 1036 Hz, which lies in a bank of its own."""
    score, rom = folder / "song.tune", folder / "song.nes"
    score.write_text(f"tune 1\nsample beep {SAMPLE}\nsong One\nspeed 60\nrows | {voice} | dpcm\n2 | {cell} |\n2 | --- | beep rate=15 loop=on\n")
    subprocess.run([CARTUNE, "build", score, "-o", rom, *options], check=True, stdout=subprocess.DEVNULL)
    header = rom.read_bytes()
    assert header[6] >> 4 | header[7] & 0xF0 == mapper, voice
    samples = record(rom, 4)
    heard = loudest_hz(samples[RATE_HZ:2 * RATE_HZ]), loudest_hz(samples[3 * RATE_HZ:])
    assert np.allclose(heard, (440, 1036), rtol=0.01), f"{voice} {options}: {heard} Hz"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for chip in CHIPS:
            check(Path(folder), *chip)
            check(Path(folder), *chip, "--bank-size=8K")
            check(Path(folder), *chip, "--bank-size=16K", "--region=all")
    print(f"the sound tests of {len(CHIPS)} expansion chips sound in Nestopia, with banks and without")


main()
