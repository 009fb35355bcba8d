"""Warpglass's numerics: inverse reinforcement learning (`irl`), Bayesian Kernel Shaping (`bks`), and `read_table`."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name != "read_table":
        raise AttributeError(f"module 'model' has no attribute {name!r}")
    from model.tables import read_table  # pandas is slow to import

    return read_table
