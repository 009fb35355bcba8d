"""The Compare lab's scenes in files and links."""

import math
from operator import index

from dashboard.irl.compare.state import CompareState
from dashboard.irl.compare.sweep import RIVALS, Sweep
from dashboard.saving.scenes import Codec, Saved
from dashboard.state import Scene
from model.formats import Content
from model.irl.sweeps import Row

SETTINGS = ("world", "size", "seed", "expert_paths", "n_seeds", "elsewhere")


def _describe(scene: Scene) -> Content:
    return {"sweeps": [_describe_sweep(sweep) for sweep in scene["sweeps"].values()]}


def _rebuild(saved: Saved, present: Scene) -> Scene:
    sweeps = map(_rebuild_sweep, saved["sweeps"])
    return {"sweeps": {**present["sweeps"], **{(sweep.world, sweep.size): sweep for sweep in sweeps}}}


def _on_screen(scene: Scene) -> Scene:
    shown = scene["world"], scene["size"]
    return {**scene, "sweeps": {key: sweep for key, sweep in scene["sweeps"].items() if key == shown}}


def _describe_sweep(sweep: Sweep) -> Content:
    rows = [{name: None if _is_nan(cell) else cell for name, cell in row.items()} for row in sweep.known]
    return {"world": sweep.world, "size": sweep.size, "n_seeds": sweep.n_seeds, "rows": rows}


def _rebuild_sweep(saved: Saved) -> Sweep:
    settings = {name: saved[name] for name in ("world", "size", "n_seeds")}
    CompareState.settled(CompareState.default_scene(), settings)  # refuses any that the lab would
    return Sweep(saved["world"], saved["size"], saved["n_seeds"], [_rebuild_row(row, saved) for row in saved["rows"]])


def _rebuild_row(row: Saved, sweep: Saved) -> Row:
    if row["method"] not in RIVALS:
        raise ValueError(f"A sweep has no method {row['method']!r:.40}.")
    labels = {
        "world": sweep["world"],
        "method": row["method"],
        "demonstrations": index(row["demonstrations"]),
        "seed": index(row["seed"]),
        "error": row["error"] and str(row["error"]),
    }
    scores = {name: math.nan if cell is None else float(cell) for name, cell in row.items() if name not in labels}
    return {**row, "transfer_regret": math.nan, **scores, **labels}


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and not math.isfinite(cell)


CODEC = Codec("compare", SETTINGS, _describe, _rebuild, on_screen=_on_screen)
