"""Fails a check when a published figure gets worse. The limits are today's figures, so tighten them with each gain."""

from collections.abc import Mapping

Figures = Mapping[str, float]


def hold(name: str, measured: Figures, most: Figures | None = None, least: Figures | None = None) -> bool:
    """Prints the figures that have a limit, and returns whether they are all within it."""
    most, least = most or {}, least or {}
    faults = [f"{key} is {measured[key]}, over {limit}" for key, limit in most.items() if measured[key] > limit]
    faults += [f"{key} is {measured[key]}, under {limit}" for key, limit in least.items() if measured[key] < limit]
    print(f"{name}:", ", ".join(f"{key} {measured[key]}" for key in {**most, **least}), flush=True)
    for fault in faults:
        print(f"FAIL {name}: {fault}", flush=True)
    return not faults
