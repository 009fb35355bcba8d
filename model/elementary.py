"""exp, log and dot for numba's loops. The libraries' own are calls, which keep a loop from being vectorised.

A positive float is m 2ⁿ, with its exponent n stored, plus 1023, above the 52 bits of its mantissa m. exp and log
handle n through those bits, and the rest by a series.
"""

import math
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from model import numba_cache  # noqa: F401 (so that an edit here recompiles the kernels that use it)
from model.arrays import Floats

LOWEST = -700.0  # the exp of anything less is 0, which keeps denormal numbers out
LN2_HIGH = 0.693145751953125  # the leading bits of log 2: so few that its multiples are exact
LN2_LOW = 1.42860682030941723212e-6  # the rest of log 2
WHOLE = 1.5 * 2.0**52 + 1023  # adding this rounds to a whole number, and leaves it in the last bits as an exponent
EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
ATANH_SERIES = tuple(2 / power for power in range(19, 0, -2))
ROOT_HALF = int(np.float64(0.5**0.5).view(np.int64))  # the bits of √½, the least mantissa that log uses

# Reassociation would undo the rounding tricks, even where the caller allows it.
_exact = njit(fastmath={"contract"}, error_model="numpy", forceinline=True)  # type: ignore


@intrinsic
def _bits(_context: Any, _number: Any) -> Any:
    return types.int64(types.float64), _reinterpret


@intrinsic
def _number(_context: Any, _bits: Any) -> Any:
    return types.float64(types.int64), _reinterpret


def _reinterpret(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))


@_exact
def exp(x: float) -> float:
    """For x below 709, as 2ⁿ exp(rest)."""
    shifted = x * (1 / math.log(2)) + WHOLE
    n = shifted - WHOLE
    rest = x - n * LN2_HIGH - n * LN2_LOW
    series = 0.0
    for coefficient in EXP_SERIES:
        series = series * rest + coefficient
    return series * _number(_bits(shifted) << 52) if x > LOWEST else 0.0  # type: ignore


@_exact
def log(x: float) -> float:
    """For a normal positive x, as n log 2 + 2 atanh((m - 1) / (m + 1)), with m near 1."""
    n = (_bits(x) - ROOT_HALF) >> 52  # type: ignore
    mantissa = _number(_bits(x) - (n << 52))  # type: ignore
    ratio = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in ATANH_SERIES:
        series = series * (ratio * ratio) + coefficient
    return np.int32(n) * math.log(2) + ratio * series


@njit(fastmath={"contract", "reassoc"}, forceinline=True)  # type: ignore
def dot(short: Floats, other: Floats) -> float:
    """The dot product of `short` with as many of the first entries of `other`."""
    total = 0.0
    for i in range(len(short)):
        total += short[i] * other[i]
    return total
