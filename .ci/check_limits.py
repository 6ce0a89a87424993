#!/usr/bin/env python3
"""Runs the quick cases of bench/limits.py. They are not among the tests, since the sanitizers cannot work under a
cap on memory.

usage: check_limits.py CARTUNE SHARED
"""
import subprocess
import sys
from pathlib import Path

sys.exit(subprocess.call([Path(__file__).parent.parent / "bench/limits.py", sys.argv[1], "--quick"]))
