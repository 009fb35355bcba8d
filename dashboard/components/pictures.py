"""Sends pictures to the browser. `pictures.js` is the other half."""

import json
from importlib.resources import files
from typing import Any

import numpy as np
from bokeh.model import Model
from numpy.typing import DTypeLike


def read(*names: str) -> str:
    """This folder's scripts or styles, joined. Panel takes them as text so that notebooks can embed them."""
    return "\n".join((files("dashboard.components") / name).read_text(encoding="utf-8") for name in names)


def pack(content: Any, dtype: DTypeLike = np.float64) -> dict[str, Any]:
    """Replace models by their ids, and move all arrays into one buffer: in a notebook each costs messages."""
    arrays, size = [np.zeros(1)], 1

    def convert(item: Any) -> Any:
        nonlocal size
        if isinstance(item, dict):
            return {key.id if isinstance(key, Model) else key: convert(value) for key, value in item.items()}
        if isinstance(item, list):
            return [convert(each) for each in item]
        if isinstance(item, np.ndarray):
            arrays.append(item.ravel())
            size += item.size
            return {"offset": size - item.size, "shape": list(item.shape)}
        return item

    layout = json.dumps(convert(content))  # Bokeh would take far longer to walk it
    return {"layout": layout, "buffer": np.concatenate(arrays, dtype=dtype)}
