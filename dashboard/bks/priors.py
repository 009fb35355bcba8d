"""Kernel shaping's priors, as parameters of a lab."""

from typing import NamedTuple

import param

from dashboard.state import Scene

POSITIVE = (1e-9, 1e9)
WIDEST = 50  # the end of the slider for the width
OUTLIERS = {"Decide from the data": "auto", "Set them aside": "set aside", "Keep them as a tail": "keep"}
VERSIONS = {"Our EM": "local", "Our EM + GP": "gp", "Published EM": "published"}


class Priors(NamedTuple):
    """The settings that a lab passes to `BKSRegressor`, under the same names."""

    a0: float
    width: float
    noise: float
    r: int
    method: str
    outliers: str = "auto"

    @classmethod
    def of(cls, scene: Scene) -> Priors:
        """The priors that a lab's scene holds."""
        return cls(**{name: scene[name] for name in cls._fields if name in scene})


def a0_parameter() -> param.Number:
    """The bandwidth prior's strength. It opens firmer than `BKSRegressor`'s, so that this and the width both matter."""
    return param.Number(4.0, bounds=POSITIVE, softbounds=(1, 30), label="Strength a0")


def width_parameter() -> param.Number:
    """The width that the prior expects, as a multiple of the best single width."""
    return param.Number(3.0, bounds=POSITIVE, softbounds=(0.7, WIDEST), label="Width (× a global width)")


def noise_parameter() -> param.Number:
    """The noise that the prior expects, as a multiple of the estimate from the data."""
    return param.Number(1.0, bounds=POSITIVE, softbounds=(0.25, 4), label="Noise (× the estimate)")


def r_parameter() -> param.Integer:
    """The kernel's power: the higher, the squarer its shoulders."""
    return param.Integer(2, bounds=(1, 4), label="Power r")


def method_parameter(*methods: str) -> param.Selector:
    """A menu of these values of `BKSRegressor`'s `method`."""
    return param.Selector(objects={name: each for name, each in VERSIONS.items() if each in methods}, label="Version")
