"""What each constant in kernel shaping buys, as the error without it over the error with it.

Run python -m benchmarks.ingredients. It needs `.[peers]`.
"""

from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.stats import gmean

from benchmarks import problems, regression
from model.bks.gp import training
from model.bks.local import em

SEEDS = range(regression.FIRST_SEED, regression.FIRST_SEED + 10)
RECIPES = {
    "odds": 10.0,
    "credit": 0.0,
    "settling": 0,
    "acceleration": 1.0,
    "ridge": 1e-6,
    "readout_passes": 1,
    "readout_odds": 3.0,
    "readout_support": np.inf,
    "level_rows": 1,
    "width_rows": 20,
    "restart_support": 0.0,
}
CHANGES = {
    "local": {
        f"{name} = {value}": ("em.RECIPE", em.RECIPE._replace(**{name: value})) for name, value in RECIPES.items()
    },
    "gp": {
        "stationary": ("training.SPREAD", training.SPREAD._replace(power=1e-3)),
        "no trend": ("training.PRIOR", training.PRIOR._replace(trend=-20.0)),
        "no outliers": ("survey.OUTLYING", 1e9),
        "constant noise": ("noise.EVIDENCE", np.inf),
        "one round of anchors": ("survey.ROUNDS", 1),
    },
}


def changed(method, constant, value, X, y, queries):
    with patch(f"model.bks.{method}.{constant}", value):
        return regression.kernel_shaping(X, y, queries, method=method)


if __name__ == "__main__":
    for method, changes in CHANGES.items():
        variants = {name: partial(changed, method, *change) for name, change in changes.items()}
        variants["default"] = partial(regression.kernel_shaping, method=method)
        errors = regression.measure([*problems.CLEAN, *problems.SPOILT, *problems.LARGE], variants, SEEDS).error
        ratios = errors.div(errors.pop("default"), axis=0)
        summary = {
            group: ratios.loc[list(regression.GROUPS[group].problems)].apply(gmean) for group in ("clean", "outliers")
        }
        summary |= {"worst": ratios.max(), "on": ratios.idxmax()}
        print(f"\nmethod={method!r}\n{pd.DataFrame(summary).round(2).to_string()}", flush=True)
