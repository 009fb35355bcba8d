"""Sends pictures to the browser. `pictures.js` is the other half."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import param
from bokeh.model import Model
from bokeh.models import Plot
from numpy.typing import DTypeLike

from dashboard.ui.compat import Component


class Projector(Component):
    """A component that puts pictures on some plots."""

    plots = param.List(item_type=str, doc="Their ids.")

    def __init__(self, plots: Sequence[Plot], **params: Any) -> None:
        super().__init__(plots=[plot.id for plot in plots], margin=0, **params)


def pack(
    content: Any, dtype: DTypeLike = np.float64, convert: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> dict[str, Any]:
    """Pictures as JSON (`layout`), with ids in place of models and all arrays in one `buffer`.

    In a notebook, each separate array would cost messages. `convert` is applied to each array first.
    """
    arrays = [np.zeros(1)]
    size = 1

    def place(array: np.ndarray) -> dict[str, Any]:
        nonlocal size
        offset = size
        arrays.append(convert(array).ravel())
        size += array.size
        return {"offset": offset, "shape": array.shape}

    layout = json.dumps(_by_id(content), default=place, separators=(",", ":"))  # Bokeh would take far longer to walk it
    return {"layout": layout, "buffer": np.concatenate(arrays, dtype=dtype)}


def _by_id(item: Any) -> Any:
    if isinstance(item, list):
        return list(map(_by_id, item))
    if not isinstance(item, dict):
        return item
    return dict((key.id, value) if isinstance(key, Model) else (key, _by_id(value)) for key, value in item.items())
