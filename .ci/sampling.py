"""Emulators are slow, so they play a fixed sample of the corpus, unless `.ci/run --all` asks for the whole."""

import os
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")
CHECKS_ALL = bool(os.environ.get("CARTUNE_CHECK_ALL"))


def sample(items: Sequence[Item]) -> Sequence[Item]:
    return items if CHECKS_ALL else items[1::4]
