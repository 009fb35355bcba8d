"""A fitted regressor as JSON. docs/bks.md describes the format, which later versions must go on reading.

Every key is spelled out here, so that renaming a field in the code cannot change the format.
"""

import os

import numpy as np
from sklearn.utils.validation import check_is_fitted

from model import files
from model.arrays import Floats, Ints, finite
from model.bks.band import NORMAL_SCORES, Band
from model.bks.gp.fields import Field
from model.bks.gp.process import Basis, Process
from model.bks.gp.tail import Link, Spread, Tail
from model.bks.gp.tuning import Hyperparameters
from model.bks.preparation import Dropped, Preparation
from model.bks.regressor import BKSRegressor
from model.bks.sample import ABSENT, FEWEST_ROWS, Sample, Table, Units
from model.bks.target import Target
from model.formats import Content, Format


def _with_tails_weights_and_targets(saved: Content) -> Content:
    """Version 1 had one target and no weights. It set far rows aside, and its band was normal, with no floor."""
    target = {
        "units": saved["units"],
        "sample": saved["sample"] | {"weights": [1.0] * len(saved["sample"]["y"])},
        "nonnegative": False,
        "dropped": {"numbers": [], "X": [], "y": [], "weights": []},
        "process": saved["process"],
        "tail": None,
    }
    settings = saved["settings"] | {"outliers": "set aside"}
    return {"settings": settings, "feature_names": saved["feature_names"], "targets": [target]}


SETTINGS = ("a0", "width", "noise", "n0", "r", "method", "outliers")
FORMAT = Format("regressor", migrations=(_with_tails_weights_and_targets,))


def save_regressor(regressor: BKSRegressor, path: str | os.PathLike[str]) -> None:
    """Write a fitted regressor to `path` as JSON.

    The file holds the training rows, since the local models are fitted to them.
    """
    check_is_fitted(regressor)
    content = {
        "settings": {name: regressor.settings_[name] for name in SETTINGS},
        "feature_names": getattr(regressor, "feature_names_in_", None),
        "targets": [_saved_target(target) for target in regressor.targets_],
    }
    files.write_atomically(path, FORMAT.encode(content))


def load_regressor(source: files.Source) -> BKSRegressor:
    """The regressor that `save_regressor` wrote, in this release or an earlier one. It predicts what it did then.

    `source` is a path, a file's content or an open file.
    """
    with FORMAT.decoded(source) as saved:
        regressor = BKSRegressor(**{name: saved["settings"][name] for name in SETTINGS})
        regressor._check_settings()
        targets = [_target(each, regressor) for each in saved["targets"]]
        regressor._adopt(targets)  # which refuses targets that differ in their rows or inputs
        regressor.n_features_in_ = len(targets[0].sample.inputs)
        if saved["feature_names"] is not None:
            regressor.feature_names_in_ = np.array(saved["feature_names"], object)
        return regressor


def _saved_target(target: Target) -> Content:
    sample = target.sample
    dropped = target.prepared.dropped
    process = target.process if target.tail is None else target.tail.process
    return {
        "units": {
            "x_centre": sample.units.x_centre,
            "x_scale": sample.units.x_scale,
            "columns": sample.units.columns,
            "y_centre": sample.units.y_centre,
            "y_scale": sample.units.y_scale,
        },
        "sample": {
            "inputs": sample.inputs,
            "y": sample.y,
            "weights": sample.weights,
            "places": sample.places,
            "pilot": sample.pilot,
            "quantum": sample.quantum,
        },
        "nonnegative": target.prepared.is_nonnegative,
        "dropped": {
            "numbers": dropped.numbers,
            "X": dropped.rows.X.ravel(),
            "y": dropped.rows.y,
            "weights": dropped.rows.weights,
        },
        "process": None if process is None else _saved_process(process),
        "tail": None if target.tail is None else _saved_tail(target.tail),
    }


def _target(saved: Content, regressor: BKSRegressor) -> Target:
    sample = _sample(saved["sample"], _units(saved["units"]), has_tail=saved["tail"] is not None)
    tail = None if saved["tail"] is None else _tail(saved["tail"], _process(saved["process"], sample))
    prepared = Preparation(sample, bool(saved["nonnegative"]), tail, _dropped(saved["dropped"], sample))
    prior = regressor._prior(sample)
    if regressor.method != "gp":
        return Target.fitted(prepared, prior, regressor.method)
    process = _process(saved["process"], sample) if tail is None else tail.process
    return Target(prepared, prior, "gp", process, tail)


def _units(saved: Content) -> Units:
    d = len(saved["columns"])
    if sorted(saved["columns"]) != list(range(d)):
        raise ValueError("Its columns are incomplete.")
    return Units(
        x_centre=_shaped(saved, "x_centre", d),
        x_scale=_shaped(saved, "x_scale", d),
        columns=np.array(saved["columns"]),
        y_centre=float(saved["y_centre"]),
        y_scale=float(saved["y_scale"]),
    )


def _sample(saved: Content, units: Units, has_tail: bool) -> Sample:
    n = len(saved["y"])
    if n < FEWEST_ROWS:
        raise ValueError("Its rows are incomplete.")
    return Sample(
        units,
        inputs=_shaped(saved, "inputs", len(units.columns), n),
        y=_shaped(saved, "y", n),
        weights=_shaped(saved, "weights", n),
        places=_numbers(saved, "places", ABSENT, n),
        pilot=float(saved["pilot"]),
        quantum=float(saved["quantum"]),
        has_tail=has_tail,
    )


def _dropped(saved: Content, sample: Sample) -> Dropped:
    numbers = _numbers(saved, "numbers", 0, len(sample.places))
    count = len(numbers)
    d = len(sample.inputs)
    X = _shaped(saved, "X", count * d).reshape(count, d)
    return Dropped(numbers, Table(X, _shaped(saved, "y", count), _shaped(saved, "weights", count)))


def _saved_tail(tail: Tail) -> Content:
    return {
        "centre": tail.link.centre,
        "gain": tail.link.gain,
        "bend": tail.link.bend,
        "origin": tail.spread.origin,
        "side": tail.spread.side,
        "lift": tail.spread.lift,
        "power": tail.spread.power,
        "knots": tail.band.knots,
        "quantiles": tail.band.quantiles,
        "lognormal": tail.band.is_lognormal,
        "least_positive": tail.band.least_positive,
        "whole": tail.band.is_whole,
    }


def _tail(saved: Content, process: Process) -> Tail:
    link = Link(centre=float(saved["centre"]), gain=float(saved["gain"]), bend=float(saved["bend"]))
    spread = Spread(
        origin=float(saved["origin"]), side=int(saved["side"]), lift=float(saved["lift"]), power=float(saved["power"])
    )
    count = len(saved["knots"])
    band = Band(
        knots=_shaped(saved, "knots", count),
        quantiles=_shaped(saved, "quantiles", count, len(NORMAL_SCORES)),
        is_lognormal=bool(saved["lognormal"]),
        least_positive=float(saved["least_positive"]),
        is_whole=bool(saved["whole"]),
    )
    return Tail(process, link, spread, band)


def _saved_process(process: Process) -> Content:
    basis = process.basis
    return {
        "basis": {
            "log_widths": _saved_field(basis.log_widths),
            "typical": basis.typical,
            "tuned": {
                "amplitude": basis.tuned.amplitude,
                "trend": basis.tuned.trend,
                "noise": basis.tuned.noise,
                "power": basis.tuned.power,
                "scales": basis.tuned.scales,
            },
            "pivots": basis.pivots,
            "pivot_lengths": basis.pivot_lengths,
            "whitener": basis.whitener,
        },
        "weights": process.weights,
        "root": process.root,
        "noise": _saved_field(process.noise),
        "caution": process.caution,
        "trust": process.trust,
        "misses": process.misses,
    }


def _process(saved: Content, sample: Sample) -> Process:
    d, n = sample.inputs.shape
    basis = _basis(saved["basis"], d)
    size = len(basis.whitener) + d + 1
    return Process(
        basis=basis,
        weights=_shaped(saved, "weights", size),
        root=_shaped(saved, "root", size, size),
        noise=_field(saved["noise"], d, 1),
        caution=float(saved["caution"]),
        trust=_shaped(saved, "trust", n),
        misses=_shaped(saved, "misses", n),
    )


def _basis(saved: Content, d: int) -> Basis:
    rank = len(saved["whitener"])
    tuned = saved["tuned"]
    return Basis(
        log_widths=_field(saved["log_widths"], d, d),
        typical=_shaped(saved, "typical", d, 1),
        tuned=Hyperparameters(
            amplitude=float(tuned["amplitude"]),
            trend=float(tuned["trend"]),
            noise=float(tuned["noise"]),
            power=float(tuned["power"]),
            scales=_shaped(tuned, "scales", d),
        ),
        pivots=_shaped(saved, "pivots", d, rank),
        pivot_lengths=_shaped(saved, "pivot_lengths", d, rank),
        whitener=_shaped(saved, "whitener", rank, rank),
    )


def _saved_field(field: Field) -> Content:
    return {
        "centres": field.centres,
        "widths": field.widths,
        "masses": field.masses,
        "values": field.values,
        "default": field.default,
    }


def _field(saved: Content, d: int, n_values: int) -> Field:
    count = len(saved["masses"])
    return Field(
        centres=_shaped(saved, "centres", d, count),
        widths=_shaped(saved, "widths", d, count),
        masses=_shaped(saved, "masses", count),
        values=_shaped(saved, "values", n_values, count),
        default=_shaped(saved, "default", n_values),
    )


def _shaped(saved: Content, name: str, *shape: int) -> Floats:
    """Numba does not check its indices, so every shape is checked here."""
    if (array := finite(saved[name], name)).shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, and should have {shape}.")
    return array


def _numbers(saved: Content, name: str, least: int, end: int) -> Ints:
    if not all(type(number) is int and least <= number < end for number in saved[name]):
        raise ValueError(f"{name} must be whole numbers from {least} to {end - 1}.")
    return np.array(saved[name], np.int64)
