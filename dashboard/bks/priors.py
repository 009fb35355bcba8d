"""Kernel shaping's priors, as parameters and as sliders."""

from typing import NamedTuple

import numpy as np
import panel_material_ui as pmui
import param

from dashboard.state import Saveable
from dashboard.ui.figures import plain_numbers
from dashboard.ui.layout import SLIDER, prompt

POSITIVE = {"bounds": (1e-9, 1e9)}
VERSIONS = {"Our EM": "local", "Our EM + GP": "gp", "Published EM": "published"}


class Priors(NamedTuple):
    a0: float
    width: float
    noise: float
    r: int
    method: str


class PriorSettings(Saveable):
    # The labs open on a firmer prior than BKSRegressor's default, at which both of its sliders bite.
    a0 = param.Number(4.0, softbounds=(1, 30), label="Strength a0", **POSITIVE)
    width = param.Number(3.0, softbounds=(0.7, 50), label="Width (× a global width)", **POSITIVE)
    noise = param.Number(1.0, softbounds=(0.25, 4), label="Noise (× the estimate)", **POSITIVE)
    r = param.Integer(2, bounds=(1, 4), label="Power r")
    method = param.Selector(objects=VERSIONS, label="Version")

    @property
    def priors(self) -> Priors:
        return Priors(self.a0, self.width, self.noise, self.r, self.method)


def log_slider(parameter: param.Number) -> pmui.FloatSlider:
    """A slider over the logarithm of a parameter. It stretches to reach a value set from Python."""
    lab, name, is_whole = parameter.owner, parameter.name, isinstance(parameter, param.Integer)
    low, high = np.log10(parameter.softbounds).tolist()
    slider = pmui.FloatSlider(
        label=parameter.label,
        start=low,
        end=high,
        value=low,
        step=0.02,
        format=plain_numbers("10 ** tick", 2),
        **SLIDER,
    )

    def follow(*_events: object) -> None:
        value = float(np.log10(getattr(lab, name)))
        if abs(value - slider.value) > (0.025 if is_whole else 1e-9):  # rounding must not pull the knob back
            slider.param.update(start=min(low, value), end=max(high, value), value=value)

    def lead(event: param.parameterized.Event) -> None:
        if not np.isclose(10**event.new, getattr(lab, name), atol=0):
            setattr(lab, name, round(float(f"{10**event.new:.2g}")) if is_whole else 10**event.new)

    follow()
    lab.param.watch(follow, name)
    slider.param.watch(lead, "value")
    return prompt(slider)
