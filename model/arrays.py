"""Array types, and the checks that users' numbers go through."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def finite(values: ArrayLike, name: str) -> Floats:
    """A float copy of `values`, or an error that names the first entry that is NaN or infinite."""
    try:
        array = np.array(values, dtype=float, order="C")
    except TypeError:
        raise TypeError(f"{name} must be numbers, not a {type(values).__name__}.") from None
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0]
        value = array[tuple(where)]
        raise ValueError(f"{name}{where.tolist()} is {'NaN' if np.isnan(value) else value}: it must be finite.")
    return array


def whole(value: int, name: str, least: int = 1) -> int:
    """`value` as an int, or a ValueError that calls it `name`, unless it is a whole number of `least` or more."""
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)
