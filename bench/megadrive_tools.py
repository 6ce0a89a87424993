"""What the Mega Drive's benchmark and its check share."""

import json
import os
import re
import subprocess
import tempfile
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SONGS = ("orchestral", "rock", "electronic", "piano", "vocal")
GRID_HZ = 53693175 / 1008
DMA_SWITCH = 0x201

Samples = NDArray[np.int64]
Figures = dict[str, float]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def figures(*command: str | Path) -> Figures:
    result: Figures = json.loads(run(*command))
    return result


def costs_in_a_game(cartune: Path, shared: Path, scratch: Path) -> dict[str, Figures]:
    """One song's costs, with a real game's effects and alone. The mean is of the song's frames without an effect."""
    costs = {}
    builds: dict[str, list[str]] = {"with effects": ["--sfx", str(shared / "corpus/sms/afb/abbaye.afb")], "alone": []}
    for name, flags in builds.items():
        report = json.loads(run(cartune, "build", shared / "corpus/pcm/20500/rock.wav", "--verbatim", "-Wno-convert",
                                "-o", scratch / "costs.gen", "--json", *flags))
        costs[name] = {"peak_cycles": report["peak_cycles"], "mean_cycles": report["songs"][0]["mean_cycles"],
                       **{key: report[key] for key in ("driver_bytes", "data_bytes", "ram_bytes", "stack_bytes")}}
    return costs


def read_wav(path: Path) -> Samples:
    with wave.open(str(path)) as wav:
        return np.frombuffer(wav.readframes(wav.getnframes()), "<i2").astype(np.int64)


def write_wav(path: Path, rate: int, samples: Samples, channels: int = 1, times: int = 1) -> None:
    with wave.open(str(path), "wb") as wav:
        wav.setparams((channels, 2, rate, 0, "NONE", ""))
        for _ in range(times):
            wav.writeframes(np.repeat(samples, channels).astype("<i2").tobytes())


def runs_of(levels: Samples) -> tuple[Samples, Samples]:
    """The level and the length of each stretch of equal levels."""
    starts = np.flatnonzero(np.diff(levels, prepend=levels[0] - 1))
    return levels[starts], np.diff(starts, append=len(levels))


def dac_in_mame(shared: Path, rom: Path, seconds: int, *presses: str) -> tuple[NDArray[np.float64], Samples]:
    """The time and the level, from -128, of each write to the DAC."""
    log = run(shared / "judge/console_tap.py", rom, str(seconds), *(f"--press={press}" for press in presses))
    times, levels, register = [], [], ""
    for time, address, value in re.findall(r"(\S+) (400[0-3])=(..)", log):
        if address in ("4000", "4002"):
            register = address + value
        elif register == "40002A":
            times.append(float(time))
            levels.append(int(value, 16) - 128)
    return np.array(times), np.array(levels)


def dac_in_blastem(rom: Path, seconds: float, region: str = "U", has_dma_switch: bool = True) -> Samples:
    """The DAC's level, from -128, at each of the chip's own samples, with a sound test's heavy DMA on."""
    content = bytearray(rom.read_bytes())
    if has_dma_switch:
        content[DMA_SWITCH] = 1
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test.gen").write_bytes(content)
        subprocess.run(["/usr/games/blastem", "-b", str(round(60 * seconds)), "-r", region, "-y", "test.gen"],
                       cwd=folder, env=os.environ | {"HOME": folder}, check=True, capture_output=True, timeout=300)
        output = read_wav(Path(folder, "ym_channel_5.wav"))
    # It models the chip's step around zero.
    levels: Samples = (output - np.where(output > 0, 0x70, -0x70)) // 64
    return levels
