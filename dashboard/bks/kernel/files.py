"""The Kernel lab's scenes, the files that it opens, and those that it offers."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.bks.kernel.datasets import DATASETS, Dataset, checked_points
from dashboard.bks.kernel.state import OWN_DATA, KernelState
from dashboard.bks.priors import Priors
from dashboard.saving.scripts import kernel_script
from dashboard.saving.tables import as_csv, prediction_table
from dashboard.state import Downloads, Snapshot


class KernelFiles(KernelState):
    lab_name, saved_content = "kernel", ("points",)
    saved_settings = ("dataset", *Priors._fields, "rivals", "query", "query_2")
    preset_content, readings = (
        ("added",),
        ("a0", "power", "width", "prior_width", "support", "level", "slope", "last_weight"),
    )

    def snapshot(self, on_screen: bool = False) -> Snapshot:
        """Of a built-in data set, only the edits."""
        edited = {name: points for name, points in self._edited.items() if points is not DATASETS.get(name)}
        if on_screen:
            edited = {name: points for name, points in edited.items() if name == self.dataset}
        return super().snapshot() | {"points": {name: _describe(name, points) for name, points in edited.items()}}

    @property
    def shows_own_data(self) -> bool:
        return self.dataset == OWN_DATA

    def restore(self, saved: Snapshot) -> None:
        edited = {
            name: _rebuild(name, saved["points"][name]) for name in (*DATASETS, OWN_DATA) if name in saved["points"]
        }
        settings = self.checked(saved, {"dataset": edited})
        points = edited.setdefault(settings["dataset"], DATASETS.get(settings["dataset"], self.points))
        queries = {name: settings.pop(name) for name in ("query", "query_2")}
        if OWN_DATA in edited:
            self._datasets[OWN_DATA], self.table = edited[OWN_DATA], None
            self.param.dataset.objects = list(self._datasets)
        self._edited |= edited
        self.param.update(settings, points=points)
        for (name, query), column in zip(queries.items(), points.inputs.T, strict=False):
            low, high = column.min(initial=self.query), column.max(initial=self.query)
            setattr(self, name, float(np.clip(query, 2 * low - high, 2 * high - low)))

    def downloads(self) -> Downloads:
        return super().downloads() | {
            "Predictions at the points (CSV)": ("predictions.csv", self._table),
            "Script that reproduces the fit (Python)": ("kernel_fit.py", self._script),
        }

    @classmethod
    def content_of(cls, preset: Mapping[str, Any]) -> Snapshot:
        edits = {"removed": [], "added": preset.get("added", [])}
        _rebuild(preset["dataset"], edits)
        return {"points": {preset["dataset"]: edits}}

    def _open_data(self, content: bytes) -> str:
        self.set_table(content)
        return ""

    def _table(self) -> bytes:
        return as_csv(prediction_table(self.regressor, self.points.inputs, self.y, self.points.labels))

    def _script(self) -> bytes:
        return kernel_script(self.points.inputs, self.y, self.points.labels, self.priors._asdict()).encode()


def _describe(name: str, points: Dataset) -> dict[str, Any]:
    if name == OWN_DATA:
        return {"labels": points.labels, "x": points.x, "y": points.y}
    rows, given = (list(map(tuple, np.column_stack([each.x, each.y]).tolist())) for each in (points, DATASETS[name]))
    removed = []
    for number, row in enumerate(given):  # edits keep the order, and add at the end
        if rows and rows[0] == row:
            rows.pop(0)
        else:
            removed.append(number)
    return {"removed": removed, "added": rows}


def _rebuild(name: str, saved: dict[str, Any]) -> Dataset:
    if name == OWN_DATA:
        points, (*inputs, target) = checked_points(saved["x"], saved["y"]), map(str, saved["labels"])
        return replace(points, x_labels=tuple(inputs) if len(inputs) == points.x.ndim else (), y_label=target)
    given = DATASETS[name]
    table = np.column_stack([given.x, given.y])
    table = np.vstack([np.delete(table, np.array(saved["removed"], int), 0), *saved["added"]])
    points = checked_points(table[:, :-1], table[:, -1]) if len(table) else replace(given, x=given.x[:0], y=given.y[:0])
    return replace(given, x=points.x, y=points.y)
