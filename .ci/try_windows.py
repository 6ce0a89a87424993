#!/usr/bin/python3
"""Tries out/cartune-windows.zip under Wine, after `scripts/windows --tests`. Usage: .ci/try_windows.py CARTUNE"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LINUX = Path(sys.argv[1]).resolve()
PATIENCE_SECONDS = 60
JOBS = [
    ("examples/nes-game/game.tune", "ゲーム.nes"), ("examples/nes-game/game.tune", "nes/"), ("examples/lantern-run.txt", "a.nsf"),
    ("examples/lantern-run.txt", "a.tune"), ("examples/sms-game/game.tune", "a.sms"), ("examples/sms-game/game.tune", "sms/"),
    ("examples/atari-game/sounds.tune", "a.a26"), ("examples/atari-game/sounds.tune", "atari/"),
    ("examples/md-game/fm.tune", "fm.gen")]


def run(command: list[str | Path], folder: Path, status: int = 0) -> str:
    """Prints into a file, as Wine's services would keep a pipe open."""
    with tempfile.TemporaryFile() as log:
        result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=3600, check=False)
        log.seek(0)
        printed = log.read().decode(errors="replace")
    assert result.returncode == status, f"{command}: {printed[-2000:]}"
    return printed


def files(path: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (path.iterdir() if path.is_dir() else [path])}


def check_jobs(top: Path) -> None:
    windows: list[str | Path] = ["wine", top / "cartune.exe"]
    (top / "linux").mkdir()
    (top / "成 果").mkdir()
    for source, output in JOBS:
        run([LINUX, "build", source, "-o", f"linux/{output}"], top)
        for _ in range(2):  # the second run replaces the first's files, from the cache
            run([*windows, "build", source.replace("/", "\\"), "-o", f"成 果\\{output}"], top)
            assert files(top / "linux" / output) == files(top / "成 果" / output), f"{output} differs"
    run([*windows, "build", "examples/lantern-run.txt", "--track=2", "-o", "録音.wav"], top)
    programs: list[list[str | Path]] = [[LINUX], windows]
    ratios = [json.loads(run([*program, "build", "録音.wav", "-o", "a.gen", "--json"], top))["snr_db"] for program in programs]
    assert abs(ratios[0] - ratios[1]) <= 0.05, ratios
    # Another spelling of an input is still that input, and a device is no file.
    assert "also an input" in run([*windows, "build", "録音.wav", "-o", "LINUX\\..\\録音.WAV"], top, status=1)
    assert "not an ordinary file" in run([*windows, "build", "録音.wav", "-o", "con.gen"], top, status=1)
    print(f"{len(JOBS)} jobs give Linux's bytes, and a recording {ratios[1]} dB for {ratios[0]}")


def until(what: str, ask: Callable[[], object]) -> None:
    end = time.monotonic() + PATIENCE_SECONDS
    while not ask():
        assert time.monotonic() < end, f"waited in vain until {what}"
        time.sleep(0.1)


def check_studio(top: Path) -> None:
    score = top / "曲 1.tune"
    score.write_text("tune 1\nsong Before\nrows | pulse1\n8 | A-3\n")
    with subprocess.Popen(["wine", top / "cartune.exe", "studio", "--no-browser", score.name], cwd=top, stdout=subprocess.PIPE, text=True) as studio:
        try:
            assert studio.stdout
            address = re.findall(r"http://127\S+", studio.stdout.readline())[0]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def fetch(path: str, body: bytes | None = None) -> bytes:
                try:
                    with opener.open(address + path, body, timeout=PATIENCE_SECONDS) as reply:
                        return bytes(reply.read())
                except urllib.error.HTTPError:
                    return b""

            assert b"<title>" in fetch("")
            until("the studio builds", lambda: b"Before" in fetch("build"))
            score.write_text(score.read_text().replace("Before", "After"))
            until("the studio builds the save", lambda: b"After" in fetch("build"))
            assert "audio/cartune.h" in zipfile.ZipFile(io.BytesIO(fetch("download?ending=/", b""))).namelist()
            fetch("open?name=md", b"")
            until("an example opens", lambda: b"Mega Drive" in fetch("build"))
        finally:
            studio.kill()
    print("the studio serves its page, and rebuilds on a save")


def check_tests(top: Path) -> None:
    """They run beside the package's libraries and assemblers."""
    for library in "cmocka.dll", "libgme.dll":
        shutil.copy(ROOT / "build-windows/prefix/bin" / library, top)
    shutil.copy(run(["x86_64-w64-mingw32-g++", "-print-file-name=libstdc++-6.dll"], top).strip(), top)
    built = ROOT / "build-windows/cartune/tests"
    tests = [shutil.copy(test, top) for test in sorted(built.glob("test_*.exe"))]
    assert len(tests) == len(list((ROOT / "tests").glob("test_*.c")))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda test: run(["wine", test], built), tests))
    print(f"{len(tests)} passed, 0 failed")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "my games 音楽"
        zipfile.ZipFile(ROOT / "out/cartune-windows.zip").extractall(folder)
        os.environ.update(WINEPREFIX=f"{scratch}/wine", WINEDEBUG="-all", LC_ALL="C.UTF-8", WINEDLLOVERRIDES="mscoree,mshtml=", XDG_CACHE_HOME=scratch)
        os.environ.pop("CARTUNE_CACHE", None)
        try:
            os.mkdir(os.environ["WINEPREFIX"])
            run(["wineserver", "--persistent"], folder)
            run(["wineboot", "--init"], folder)
            for check in check_jobs, check_studio, check_tests:
                check(folder / "cartune")
        finally:
            subprocess.run(["wineserver", "--kill"], check=False)
            subprocess.run(["wineserver", "--wait"], check=False)


main()
