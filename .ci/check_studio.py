#!/usr/bin/python3
"""The studio's page: its types, its lint, and its tests in Chromium. Usage: .ci/check_studio.py CARTUNE [SHARED]"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = Path("tests/studio")
TOOLS = TESTS / "node_modules/.bin"
ENVIRONMENT = {**os.environ, "CARTUNE": str(Path(sys.argv[1]).resolve())}


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, env=ENVIRONMENT, check=False).returncode:
        sys.exit(f"{command[0]} has failed")


run("npm", "ci", "--prefix", TESTS, "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund")
run(TOOLS / "tsc", "--project", TESTS)
run(TOOLS / "eslint", "--config", TESTS / "eslint.config.js", "web", TESTS, "bench")
run("node", "--test", "--test-timeout=900000", *sorted((ROOT / TESTS).glob("*.test.js")))
print("the studio's page passes")
