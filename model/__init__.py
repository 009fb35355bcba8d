"""Warpglass's numerics: inverse reinforcement learning (`irl`), Bayesian Kernel Shaping (`bks`), and `read_table`.

Here and in `dashboard`, a `lazy` import is of something slow to import, such as pandas, or that imports us back.
"""

lazy from model.tables import read_table

__all__ = ["read_table"]
