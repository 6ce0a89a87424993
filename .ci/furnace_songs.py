"""Writes small songs of our own as Furnace's files, in version 100 of its format (its papers/format.md)."""

import struct
import zlib
from dataclasses import dataclass, field

# Each chip's number in a file, and its channels.
CHIPS = {"2a03": (0x06, 5), "sn76489": (0x03, 4), "ym2612": (0x83, 6), "vrc6": (0x88, 3), "fds": (0x8A, 1)}
ROWS = 16
NOTE_OFF = 100


@dataclass
class Subsong:
    name: str
    orders: int
    speeds: tuple[int, int] = (6, 6)
    tempo: tuple[int, int] = (150, 150)
    # By channel and by row, counted through all the orders: semitones from C-0, or NOTE_OFF.
    notes: dict[tuple[int, int], int] = field(default_factory=dict)
    # By row: an effect and its value, on the first channel.
    effects: dict[int, tuple[int, int]] = field(default_factory=dict)


def text(value: str) -> bytes:
    return value.encode() + b"\0"


def block(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content


def timing(song: Subsong) -> bytes:
    return struct.pack("<4Bf2H2B", 0, *song.speeds, 1, 60, ROWS, song.orders, 4, 16)


def columns(song: Subsong, channels: int) -> bytes:
    """The orders; then for each channel one column of effects, shown, not collapsed, and two empty names."""
    return bytes(range(song.orders)) * channels + b"\1" * 2 * channels + bytes(3 * channels)


def pattern(song: Subsong, number: int, channel: int, order: int) -> bytes:
    rows = b""
    for row in range(order * ROWS, (order + 1) * ROWS):
        note = song.notes.get((channel, row))
        # A C is note 12 of the octave below.
        key, octave = (0, 0) if note is None else (note, 0) if note == NOTE_OFF else ((note - 1) % 12 + 1, (note - 1) // 12)
        effect = song.effects.get(row, (-1, -1)) if channel == 0 else (-1, -1)
        rows += struct.pack("<6h", key, octave, -1, -1, *effect)
    return block(b"PATR", struct.pack("<4H", channel, order, number, 0) + rows + text(""))


def make(title: str, chips: list[str], songs: list[Subsong]) -> bytes:
    channels = sum(CHIPS[chip][1] for chip in chips)
    first = songs[0]
    others = [block(b"SONG", timing(song) + struct.pack("<2H", *song.tempo) + text(song.name) + text("") + columns(song, channels))
              for song in songs[1:]]
    patterns = [pattern(song, number, channel, order)
                for number, song in enumerate(songs) for channel in range(channels) for order in range(song.orders)]

    def information(start: int) -> bytes:
        """`start` is where the other subsongs and then the patterns lie in the file."""
        places = []
        for part in others + patterns:
            places.append(struct.pack("<I", start))
            start += len(part)
        return block(b"INFO", b"".join([
            timing(first), struct.pack("<3HI", 0, 0, 0, len(patterns)),
            bytes(CHIPS[chip][0] for chip in chips).ljust(32, b"\0"), b"\x40" * 32, bytes(32 + 128),
            text(title), text("cartune"), struct.pack("<f", 440), b"\0\2\2".ljust(20, b"\0"),
            *places[len(others):], columns(first, channels), text(""), struct.pack("<f", 1), bytes(28),
            struct.pack("<2H", *first.tempo), text(first.name), text(""), struct.pack("<I", len(others)), *places[:len(others)]]))

    header = b"-Furnace module-" + struct.pack("<2HI8x", 100, 0, 32)
    start = len(header) + len(information(0))
    return zlib.compress(header + information(start) + b"".join(others + patterns))
