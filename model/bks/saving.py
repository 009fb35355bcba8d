"""A fitted regressor as JSON. docs/saving.md describes the format, which later versions must go on reading."""

import os
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from model import files
from model.arrays import Floats, finite
from model.bks.fields import Field
from model.bks.process import Basis, Process
from model.bks.regressor import BKSRegressor
from model.bks.sample import FEWEST_ROWS, Sample, Units
from model.bks.tuning import Hyperparameters
from model.formats import Format

FORMAT = Format("regressor")


def save_regressor(regressor: BKSRegressor, path: str | os.PathLike[str]) -> None:
    """The file holds the training rows, since the local models are fitted to them."""
    check_is_fitted(regressor)
    sample = regressor.sample_
    content = {
        "settings": regressor.get_params(),
        "feature_names": getattr(regressor, "feature_names_in_", None),
        "units": sample.units._asdict(),
        "sample": {name: getattr(sample, name) for name in ("inputs", "y", "places", "pilot", "quantum")},
        "process": _named(regressor._process()) if regressor.method == "gp" else None,
    }
    files.write_atomically(path, FORMAT.encode(content))


def load_regressor(source: files.Source) -> BKSRegressor:
    with FORMAT.decoded(source) as saved:
        regressor, units, rows = BKSRegressor(**saved["settings"]), saved["units"], saved["sample"]
        d, n = len(units["columns"]), len(rows["y"])
        if n < FEWEST_ROWS or sorted(units["columns"]) != list(range(d)):
            raise ValueError("Its rows or columns are incomplete.")
        centre, scale = _shaped(units, "x_centre", d), _shaped(units, "x_scale", d)
        regressor.sample_ = Sample(
            Units(centre, scale, np.array(units["columns"]), float(units["y_centre"]), float(units["y_scale"])),
            _shaped(rows, "inputs", d, n), _shaped(rows, "y", n), np.arange(n)[rows["places"]],
            float(rows["pilot"]), float(rows["quantum"]),
        )  # fmt: skip
        regressor.n_features_in_ = d
        if saved["feature_names"] is not None:
            regressor.feature_names_in_ = np.array(saved["feature_names"], object)
        prior = regressor._prior()
        regressor._last_process = [(prior, _process(saved["process"], d, n))] if saved["process"] else []
        return regressor


def _named(value: Any) -> Any:
    return {name: _named(each) for name, each in value._asdict().items()} if hasattr(value, "_asdict") else value


def _process(saved: dict[str, Any], d: int, n: int) -> Process:
    parts, rank = saved["basis"], len(saved["basis"]["whitener"])
    tuned, size = parts["tuned"], rank + d + 1
    scalars = [float(tuned[name]) for name in Hyperparameters._fields[:4]]
    basis = Basis(
        _field(parts["log_widths"], d, d), _shaped(parts, "typical", d, 1),
        Hyperparameters.of(np.r_[scalars, _shaped(tuned, "scales", d)]),
        _shaped(parts, "pivots", d, rank), _shaped(parts, "pivot_lengths", d, rank),
        _shaped(parts, "whitener", rank, rank),
    )  # fmt: skip
    return Process(
        basis, _shaped(saved, "weights", size), _shaped(saved, "root", size, size), _field(saved["noise"], d, 1),
        float(saved["caution"]), _shaped(saved, "trust", n), _shaped(saved, "misses", n),
    )  # fmt: skip


def _field(saved: dict[str, Any], d: int, n_values: int) -> Field:
    count = len(saved["masses"])
    shapes = (d, count), (d, count), (count,), (n_values, count), (n_values,)
    return Field(*(_shaped(saved, name, *shape) for name, shape in zip(Field._fields, shapes, strict=True)))


def _shaped(saved: dict[str, Any], name: str, *shape: int) -> Floats:
    """Numba does not check its indices, so every shape is checked here."""
    if (array := finite(saved[name], name)).shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, and should have {shape}.")
    return array
