#!/usr/bin/python3
"""Fails when a figure of docs/sms/performance.md gets worse: for a game as it ships, in place of PSGlib, or alone."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from gate import hold

CARTUNE, SHARED = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "bench"))
import sms
import sms_psglib


def game() -> bool:
    lines = subprocess.run([SHARED / "judge/sms_game.py", CARTUNE], check=True, stdout=subprocess.PIPE, text=True).stdout
    most = {"worst_bound": 3189, "bound_ratio": 0.748, "worst_mean": 1791, "rom_ratio": 0.697, "worst_ram": 100}
    return hold("Master System, a game", json.loads(lines.splitlines()[-1]), most, {"least_in_tune": 1})


def in_place_of_psglib() -> bool:
    pairs = sms_psglib.compare(CARTUNE, SHARED).values()
    measured: dict[str, float] = {}
    for figure in sms_psglib.Figures._fields:
        ratios = [getattr(ours, figure) / getattr(theirs, figure) for ours, theirs in pairs]
        measured |= {f"{figure}_ratio": round(geometric_mean(ratios), 3), f"worst_{figure}_ratio": round(max(ratios), 3)}
    most = {"mean_ratio": 0.843, "worst_mean_ratio": 0.954, "peak_ratio": 0.735, "worst_peak_ratio": 0.908,
            "rom_ratio": 0.874}
    return hold("Master System, in place of PSGlib", measured, most)


def music(name: str, pairs: sms.Pairs, most: dict[str, float]) -> bool:
    data, mean = sms.ratios(pairs)
    measured = {"data_ratio": round(data, 3), "mean_ratio": round(mean, 3)}
    measured |= {f"worst_{figure}": max(getattr(ours, figure) for ours, _ in pairs) for figure in ("peak", "driver", "ram")}
    return hold(f"Master System, {name}", measured, most)


def main() -> int:
    balanced, speed, effects = sms.measure()
    held = [
        sms.meets_targets(balanced, speed, effects),
        music("music alone", balanced,
              {"data_ratio": 0.4, "mean_ratio": 0.723, "worst_peak": 2170, "worst_driver": 992, "worst_ram": 102}),
        music("music for speed", speed,
              {"data_ratio": 0.819, "mean_ratio": 0.849, "worst_peak": 1245, "worst_driver": 423, "worst_ram": 23}),
        hold("Master System, effects alone", effects._asdict(), {"driver": 616, "data": 4610, "ram": 10, "peak": 1146}),
        game(),
        in_place_of_psglib(),
    ]
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
