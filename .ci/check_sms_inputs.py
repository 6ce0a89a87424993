#!/usr/bin/python3
"""The SN76489's inputs, over the corpus: each is read whole and makes a score that compiles back exactly, a .psg plays as
the VGM that was rebuilt from it, a .tfx reads back the same, and a file that is cut gets its name and offset."""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CARTUNE, CORPUS = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve() / "corpus/sms"
SCRATCH = tempfile.TemporaryDirectory()
BANKS = {"abbaye": 7, "captainfizz_nonames": 5, "count_wrapped_262": 262, "one_empty_effect": 1, "test": 19}
COUNTS = {"vgm": 12, "psg": 4, "afx": 48, "afb": 5}


def expect(holds: object, failure: str) -> None:
    if not holds:
        sys.exit(failure)


def cartune(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run([CARTUNE, *arguments], capture_output=True, text=True, check=False)


def build(source: Path, name: str, *flags: str) -> Path:
    """Any warning fails it, but those of what a real file is known to lose."""
    output = Path(SCRATCH.name, name)
    result = cartune("build", source, "-o", output, "-Werror", "-Wno-convert", "-Wno-effect", "-Wno-loop", "-Wno-region",
                     "-Wno-writes", *flags)
    expect(result.returncode == 0, f"{source.name} as {name}: {result.stderr}")
    return output


def rows(score: Path) -> list[str]:
    return [line for line in score.read_text().splitlines() if not line.startswith("title")]


def check_cut(source: Path) -> None:
    content, cut = source.read_bytes(), Path(SCRATCH.name, "cut" + source.suffix)
    cut.write_bytes(content[:len(content) // 3])
    result = cartune("info", cut)
    expect(result.returncode == 1 and re.search(rf"{cut.name}: error: .*byte \d+", result.stderr),
           f"a third of {source.name}: {result.stderr}")


def check(source: Path) -> None:
    # A score that compiles back to another sound gets a warning.
    score = rows(build(source, "score.tune", *["--region", "pal"] * source.stem.endswith("_pal")))
    check_cut(source)
    if source.suffix == ".psg":
        expect(score == rows(build(CORPUS / f"vgm/{source.stem}.vgm", "log.tune")), f"{source.name} differs from its VGM")
    if source.suffix == ".afb":
        count = sum(line.startswith("effect ") for line in score)
        expect(count == BANKS[source.stem], f"{source.name} has {count} effects")
    if source.suffix == ".afx":
        first = build(source, "first.tfx")
        expect(first.read_bytes() == build(first, "second.tfx").read_bytes(), f"{source.name} changes through a .tfx")


def check_loop(vgm: Path) -> None:
    content, zipped = vgm.read_bytes(), Path(SCRATCH.name, "song.vgz")
    zipped.write_bytes(gzip.compress(content))
    total, loop_point, loop = (int.from_bytes(content[at:at + 4], "little") for at in (0x18, 0x1C, 0x20))
    # One file has a loop point at its start, and gives the loop no length.
    wanted = (total if loop_point and not loop else loop) // (882 if vgm.stem.endswith("_pal") else 735)
    got = json.loads(cartune("info", zipped, "--json").stdout)["songs"][0]["loop_frames"]
    expect(got == wanted, f"{vgm.name} loops {got} frames, not {wanted}")


for kind, wanted_count in COUNTS.items():
    sources = sorted(CORPUS.glob(f"{kind}/*.{kind}"))
    expect(len(sources) == wanted_count, f"the corpus has {len(sources)} .{kind} files")
    for path in sources:
        check(path)
        if kind == "vgm":
            check_loop(path)
    print(f"{len(sources)} .{kind} files")
