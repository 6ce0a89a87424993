#!/usr/bin/python3
"""Shows that a change keeps behaviour: two programs must give the same files, reports and messages over the corpus."""

import argparse
import hashlib
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GOALS = ("--optimize size", "--optimize balanced", "--optimize speed")
NES_EFFECTS = "--sfx examples/nes-game/effects.txt"
SHORT = "--loops 1 --fade 1"

# What one run leaves: a digest of each file, and its messages.
Result = dict[str, str]


def files(base: Path, pattern: str) -> list[str]:
    return sorted(str(path.relative_to(base)) for path in base.glob(pattern) if path.suffix not in (".tsv", ".xz"))


def spread(inputs: list[str], variants: list[str], each: int) -> Iterator[str]:
    """Gives every variant to `each` of the inputs, which take turns."""
    turns = itertools.cycle(inputs)
    for variant in variants:
        for _ in range(each):
            yield f"build {next(turns)} {variant}"


def nes_runs(base: Path) -> Iterator[str]:
    inputs = [f"{name} --drop-expansion" for name in files(base, "corpus/nes/modules/*") + files(base, "corpus/nes/vgm/*")]
    yield from (f"build {name} -o out/x.nsf" for name in inputs)
    yield from (f"info {name}" for name in inputs[::4])
    firsts = [f"{name} --track 1" for name in inputs if "levant" not in name]
    game = f"{NES_EFFECTS} --with volume,mute,cues"
    shapes = ["-o out/x.nsf", "--region ntsc -o out/x.nes", f"{game} --region all -o out/", "--bank-size 4K -o out/",
              f"{game} --region all --bank-size 8K -o out/", f"{game} --region pal --bank-size 16K -o out/x.nes"]
    yield from spread(firsts, [f"{goal} {shape}" for goal in GOALS for shape in shapes], 4)
    others = ["--region dendy -o out/x.nsf", f"{game} --region all --zero-page 8 -o out/", "--zero-page fast -o out/",
              f"{NES_EFFECTS} --region ntsc --compat famitone2 -o out/", "--max-cycles 900 -o out/x.nsf", "--max-cycles 300 -o out/",
              "-o out/x.vgz", "-o out/x.tune", "--length 8 --fade 1 -o out/x.wav"]
    yield from spread(firsts[::-1], others, 3)
    yield from spread(firsts, [f"--dialect {name} -o out/" for name in ("asm6", "nesasm", "xa", "dasm", "sdas")], 1)
    yield f"build {' '.join(files(base, 'corpus/nes/modules/stb*')[:6])} --region ntsc --bank-size 8K -o out/"


def sms_runs(base: Path) -> Iterator[str]:
    inputs = files(base, "corpus/sms/vgm/*") + files(base, "corpus/sms/psg/*")
    banks = files(base, "corpus/sms/afb/*")
    yield from (f"build {name} -o out/x.sms" for name in inputs)
    yield from (f"build --sfx {name} -o out/x.sms" for name in banks[::2])
    yield from (f"build --sfx {name} -o out/x.tfx" for name in files(base, "corpus/sms/afx/*")[::5])
    game = f"--sfx {min(banks, key=lambda name: (base / name).stat().st_size)} --with volume,mute,cues"
    shapes = ["-o out/x.gg", f"{game} --region all --target sms -o out/", "--bank-size 4K -o out/x.sms",
              f"{game} --region all --bank-size 8K --target sms -o out/"]
    yield from spread(inputs, [f"{goal} {shape}" for goal in GOALS for shape in shapes], 3)
    others = [f"{game} --compat psglib --target sms -o out/", f"{game} --compat sfxplay --target gg -o out/",
              "--region pal -o out/x.sms", "--max-cycles 1800 -o out/x.sms", "--max-cycles 300 -o out/x.sms", "-o out/x.vgm",
              "-o out/x.tune", "--length 8 --fade 1 -o out/x.wav"]
    yield from spread(inputs[::-1], others, 2)
    yield from spread(inputs, [f"--dialect {name} --target sms -o out/" for name in ("wla-dx", "z88dk", "pasmo")], 1)
    yield f"build {' '.join(inputs[:6])} --region ntsc --target sms --bank-size 16K -o out/"


def atari_runs(base: Path) -> Iterator[str]:
    inputs = files(base, "corpus/atari/ttt/*")
    effects = f"--sfx {files(base, 'corpus/atari/sfx/*.json')[0]}"
    yield from (f"build {name} -o out/x.a26" for name in inputs)
    shapes = ["-o out/", f"{effects} --region pal60 -o out/", f"{effects} --region ntsc --priorities -o out/x.a26"]
    yield from spread(inputs, [f"{goal} {shape}" for goal in GOALS for shape in shapes], 2)
    others = ["--dialect ca65 -o out/", "--max-cycles 330 -o out/x.a26", "--max-cycles 50 -o out/", "-o out/x.tune",
              "--length 8 --fade 1 -o out/x.wav", f"{effects} --region pal --if-idle -o out/"]
    yield from spread(inputs[::-1], others, 2)
    yield f"build {' '.join(inputs[:4])} --region pal -o out/x.a26"


def megadrive_runs(base: Path) -> Iterator[str]:
    inputs = files(base, "corpus/pcm/20500/*")
    effects = f"--sfx {files(base, 'corpus/sms/afx/*')[0]}"
    variants = ["-o out/x.gen", "--verbatim -o out/x.dpcm", f"{effects} --rate 13317 -o out/", "--region pal -o out/x.gen",
                "--dialect asm68k -o out/", "--dialect as --slots 6,7 -o out/", "-o out/x.wav", f"{effects} -o out/x.wav"]
    yield from spread(inputs, variants, 1)
    yield "build corpus/pcm/loop-song-150bpm.ogg --bpm 150 --rate 13317 -o out/x.tune"


def small_runs(base: Path) -> Iterator[str]:
    """Scores that branch, and the inputs that once went wrong, into every output; some of that is refused."""
    scores = files(base, "examples/**/*.tune") + files(base, "tests/kept/*.tune")
    steered = "--seed 7 --intensity 0,2:2 --length 6 --fade 1"
    for name in scores:
        yield f"info {name}"
        for output in ("-o out/", "--bank-size 4K --region all -o out/", f"{steered} -o out/x.wav", "--seed 3 --length 9 -o out/x.vgm",
                       "-o out/x.tune", "--length 3 --fade 1 -o out/x.html", "-o out/x.nes", "-o out/x.sms", "-o out/x.a26", "-o out/x.gen"):
            yield f"build {name} {output}"
    for name in files(base, "tests/cases/*/*"):
        yield f"info {name}"
        for output in ("-o out/", f"{SHORT} -o out/x.wav", "-o out/x.tune"):
            yield f"build {name} --drop-expansion {output}"


GROUPS = {"nes": nes_runs, "sms": sms_runs, "atari": atari_runs, "megadrive": megadrive_runs, "small": small_runs}


def digest(path: Path) -> str:
    content = path.read_bytes()
    if path.suffix == ".html":  # its scripts may change, but not its sound
        content = b"".join(re.findall(rb"audio/mpeg;base64,[A-Za-z0-9+/]+", content))
    return hashlib.sha256(content).hexdigest()


def link_inputs(folder: Path, shared: Path) -> None:
    for name, target in (("corpus", shared / "corpus"), ("examples", ROOT / "examples"), ("tests", ROOT / "tests")):
        (folder / name).symlink_to(target)


def run(program: Path, line: str, shared: Path) -> Result:
    """Every other run reports as JSON."""
    as_json = ["--json"] if hashlib.sha256(line.encode()).digest()[0] % 2 else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        link_inputs(folder, shared)
        (folder / "out").mkdir()
        done = subprocess.run([program, *line.split(), *as_json], cwd=folder, capture_output=True, text=True, check=False)
        made = {path.name: digest(path) for path in (folder / "out").iterdir()}
    return {"status": str(done.returncode), "report": done.stdout, "messages": done.stderr, **made}


def run_once(program: Path, line: str, shared: Path, cache: Path) -> Result:
    kept = cache / hashlib.sha256(line.encode()).hexdigest()
    if kept.exists():
        return dict(json.loads(kept.read_text()))
    result = run(program, line, shared)
    draft = kept.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(result))
    shutil.move(draft, kept)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the program from before the change; its results are kept beside it")
    parser.add_argument("new", type=Path)
    parser.add_argument("shared", type=Path, help="the folder with corpus/")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--match", default="", help="only the runs whose arguments match this regular expression")
    parser.add_argument("--every", type=int, default=1, help="only one run in so many")
    options = parser.parse_args()
    old, new, shared = options.old.resolve(), options.new.resolve(), options.shared.resolve()
    cache = old.with_name(f"{old.name}-results-{digest(old)[:12]}")
    cache.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        link_inputs(Path(name), shared)
        lines = [line for group in options.groups for line in GROUPS[group](Path(name)) if re.search(options.match, line)]
    lines = list(dict.fromkeys(lines))[:: options.every]

    def compare(line: str) -> bool:
        before, after = run_once(old, line, shared, cache), run(new, line, shared)
        differing = [key for key in sorted(before.keys() | after.keys()) if before.get(key) != after.get(key)]
        if differing:
            print(f"{line}: {', '.join(differing)} differ", flush=True)
        return not differing

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        same = sum(pool.map(compare, lines))
    print(f"{same} of {len(lines)} runs are the same")
    sys.exit(0 if lines and same == len(lines) else 1)


if __name__ == "__main__":
    main()
