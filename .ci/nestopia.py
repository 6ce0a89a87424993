"""Records an NES ROM's sound in Nestopia, which Debian has as a libretro library."""

import ctypes
import sysconfig
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LIBRARY = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/libretro/nestopia_libretro.so"
RATE_HZ, FRAMES_A_SECOND = 48000, 60
GET_SYSTEM_DIRECTORY, SET_PIXEL_FORMAT, GET_SAVE_DIRECTORY = 9, 10, 31


class Game(ctypes.Structure):
    _fields_ = [("path", ctypes.c_char_p), ("data", ctypes.c_char_p), ("size", ctypes.c_size_t), ("meta", ctypes.c_char_p)]


def record(rom: Path, seconds: float) -> NDArray[np.float64]:
    """Returns samples from -1 to 1, at RATE_HZ, with no button pressed. The library holds one game at a time."""
    core, folder, content, chunks = ctypes.CDLL(LIBRARY), bytes(rom.parent), rom.read_bytes(), []

    def answer(question: int, reply: int) -> bool:
        if question in (GET_SYSTEM_DIRECTORY, GET_SAVE_DIRECTORY):
            ctypes.c_char_p.from_address(reply).value = folder
        return question in (GET_SYSTEM_DIRECTORY, GET_SAVE_DIRECTORY, SET_PIXEL_FORMAT)

    def take(pairs: int, count: int) -> int:
        chunks.append(ctypes.string_at(pairs, 4 * count))
        return count

    # Those that take arguments which we ignore are declared without them.
    callbacks = {"environment": ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint, ctypes.c_void_p)(answer),
                 "audio_sample_batch": ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t)(take),
                 "video_refresh": ctypes.CFUNCTYPE(None)(lambda: None),
                 "input_poll": ctypes.CFUNCTYPE(None)(lambda: None),
                 "input_state": ctypes.CFUNCTYPE(ctypes.c_int16)(lambda: 0)}
    for name, callback in callbacks.items():
        core[f"retro_set_{name}"](callback)
    core.retro_init()
    core.retro_load_game.restype = ctypes.c_bool
    if not core.retro_load_game(ctypes.byref(Game(bytes(rom), content, len(content), None))):
        raise ValueError(f"Nestopia cannot load {rom.name}")
    for _ in range(round(seconds * FRAMES_A_SECOND)):
        core.retro_run()
    core.retro_unload_game()
    core.retro_deinit()
    return np.asarray(np.frombuffer(b"".join(chunks), "<i2")[::2] / 32768)
