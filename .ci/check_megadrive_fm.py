#!/usr/bin/python3
"""The sizes and cycles of the Mega Drive's FM songs, against XGM2's bytes; the start of each in MAME, by the judge;
their round trip through a score; and the example game."""

import csv
import json
import math
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from gate import hold

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
CORPUS = SHARED / "corpus/md"
GAME = Path(__file__).resolve().parent.parent / "examples/md-game"
FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(FOLDER.name)
JUDGED_FRAMES = "600"

# The mean and the peak of ct_update, as in docs/megadrive/fm-driver.md.
CYCLES = {
    "goblin_theme": (940, 5667),
    "abbaye_hope": (555, 8344),
    "abbaye_hell": (482, 7478),
    "lunch_break": (490, 5667),
    "masiaka": (1493, 13958),
    "rse_logo": (561, 7094),
    "malabar_bumper": (1080, 12953),
    "we_are_the_aliens": (1404, 12233),
    "sundown_station": (1479, 12748),
    "pantry": (2453, 15175),
    "all_good_times": (3315, 13854),
    "stereotactics": (2848, 16279),
    "ctr_idk": (1359, 11232),
    "ctr_midnight": (1281, 9861),
}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(source: Path, name: str, *flags: str | Path) -> dict[str, Any]:
    report: dict[str, Any] = json.loads(run(CARTUNE, "build", source, "-o", SCRATCH / name, "--json", *flags))
    return report


def build_and_judge(source: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the build's report and the judge's, which fails on any wrong frame or unsafe write."""
    rom = source.stem + ".gen"
    report = build(source, rom, "--target", "md")
    return report, json.loads(run(SHARED / "judge/check_fm.py", SCRATCH / rom, source, "--frames", JUDGED_FRAMES))


def hold_songs() -> bool:
    lines = (SHARED / "peers/megadrive-fm.tsv").read_text().splitlines()
    rivals = list(csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"))
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(build_and_judge, (CORPUS / rival["song"] for rival in rivals)))
        list(pool.map(build_and_judge, sorted(CORPUS.glob("sfx_*.vgz"))))
    held = []
    for rival, (report, _) in zip(rivals, results):
        name, keys = Path(rival["song"]).stem, ("mean_cycles", "alone_peak_cycles")
        held.append(hold(f"FM song {name}", report["songs"][0], most=dict(zip(keys, CYCLES[name]))))
    ratios = [report["data_bytes"] / int(rival["xgm2_music_bytes"]) for rival, (report, _) in zip(rivals, results)]
    drums = [(report["sample_bytes"], int(rival["xgm2_sample_bytes"]))
             for rival, (report, _) in zip(rivals, results) if int(rival["xgm2_sample_bytes"])]
    heard = [verdict for _, verdict in results if "snr_db" in verdict]
    measured = {"mean_ratio": round(math.prod(ratios) ** (1 / len(ratios)), 3), "worst_ratio": round(max(ratios), 3),
                "sample_ratio": round(sum(ours for ours, _ in drums) / sum(theirs for _, theirs in drums), 3),
                "driver_bytes": max(report["driver_bytes"] for report, _ in results),
                "ram_bytes": max(report["ram_bytes"] for report, _ in results),
                "longest_gap_us": max(verdict["longest_gap_us"] for verdict in heard),
                "snr_db": min(verdict["snr_db"] for verdict in heard)}
    return all([*held, hold("FM songs", measured,
                            most={"mean_ratio": 0.352, "worst_ratio": 0.689, "sample_ratio": 0.675, "driver_bytes": 8162,
                                  "ram_bytes": 1844, "longest_gap_us": 100},
                            least={"snr_db": 24.1})])


def check_scores() -> None:
    """A song that has been written as a score builds to the same driver, and to about as many bytes."""
    for name in ("abbaye_hope", "masiaka", "ctr_idk"):
        first = build(CORPUS / f"{name}.vgz", f"{name}.tune")
        again = build(SCRATCH / f"{name}.tune", "again.gen")
        assert again["songs"][0]["frames"] == first["songs"][0]["frames"], name
        assert again["data_bytes"] <= 1.02 * first["data_bytes"], (name, first, again)


def check_effects() -> None:
    """The build itself plays a game with every call, and fails if a channel does not come back."""
    effects = [word for path in sorted(CORPUS.glob("sfx_*.vgz")) for word in ("--sfx", str(path))]
    build(CORPUS / "all_good_times.vgz", "game.gen", CORPUS / "pantry.vgz", *effects, "--with", "volume,mute,cues,tempo",
          "--region", "all")
    build(GAME.parent / "lantern-run.txt", "boom.wav", "--track", "2", "--length", "0.4", "--fade", "0")
    boom, song = SCRATCH / "boom.wav", CORPUS / "ctr_idk.vgz"
    mixes: list[list[str | Path]] = [[song], [song, "--sfx", boom], [boom], [boom, "--bits", "2"], [song, boom, "--sfx", boom]]
    for inputs in mixes:
        run(CARTUNE, "build", *inputs, *effects, "--sfx", boom, "-o", SCRATCH / "mixed.gen")


def check_game() -> None:
    """Start winds the example game's stream down, and B starts its FM song."""
    run("make", "-s", "-C", GAME, f"CARTUNE={CARTUNE}", f"OUT={SCRATCH / 'game'}")
    log = run(SHARED / "judge/console_tap.py", SCRATCH / "game/game.gen", "4", "--press=1:Start", "--press=2.5:B")
    writes = [(float(line.split()[0]), line.split()[-1]) for line in log.splitlines()]

    def values(start: float, port: str) -> set[str]:
        return {write for time, write in writes if start <= time < start + 0.4 and write.startswith(port)}

    assert len(values(0.6, "4001=")) > 20 and len(values(1.9, "4001=")) == 1, "the stream does not stop"
    assert values(3.2, "4002="), "the FM song does not play"


check_scores()
check_effects()
check_game()
sys.exit(not hold_songs())
