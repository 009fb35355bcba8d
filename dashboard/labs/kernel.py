"""The Kernel lab: tune the priors of Bayesian Kernel Shaping, and watch the fit follow."""

from functools import lru_cache, partial
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
import param
from bokeh.events import Pan, Tap
from bokeh.models import CustomJSTickFormatter

from dashboard.components.caption import Caption
from dashboard.components.screen import Screen
from dashboard.labs import layout
from dashboard.labs.background import Refresher, await_or_say
from dashboard.labs.datasets import Dataset
from dashboard.labs.kernel_state import KernelState, Priors, regressor_for
from dashboard.labs.layout import SLIDER, box, heading, row
from dashboard.plots.kernel import Extent, KernelPlots
from dashboard.plots.style import BLUE, GREEN, ORANGE, PINK, VERMILION, Picture
from model.arrays import Floats
from model.bks import LocalFits

HINT = "Drag a slider and watch the fit follow. Click the top plot to add or remove a point; drag to move the query."
READING = (
    "<p>BKS fits a separate line at every x. Each point gets a weight: the probability that it belongs to that "
    "line. The kernel is that probability before looking at y, and it widens until points start to disagree.</p>"
    "<p>Try adding an outlier beside the query: it gets almost no weight. Then raise a0 until the prior wins.</p>"
)
QUERIES, CLICK_RADIUS = 251, 7  # along x; in pixels
OVERRULED = 1.5  # the ratio of widths from which the data are said to overrule the prior


class KernelLab(KernelState, layout.Lab):
    """Display it, move its sliders, and read `x`, `y` and `regressor`. `KernelLab(x, y)` shows your own data."""

    def __panel__(self) -> pn.Column:
        return KernelView(self).layout


class KernelView:
    """One display of a lab."""

    def __init__(self, lab: KernelState) -> None:
        self._lab, self._plots = lab, KernelPlots()
        self._refresher = Refresher(self._refresh)
        self._screen, self._notice = Screen(self._plots.figures, self._refresher.start), layout.Notice()
        self._rate, self._verdict, self._credit = Caption(14), Caption(14), Caption(12)
        self._query = layout.prompt(pmui.FloatSlider(label="Position x", format=_formatter("tick", 4), **SLIDER))
        self._query.param.watch(lambda event: setattr(lab, "query", event.new), "value")
        self.layout = self._arrange()
        self._plots.fit.on_event(Tap, self._toggle_point)
        for plot, events in (
            (self._plots.fit, [Pan]),
            (self._plots.weights, [Pan, Tap]),
            (self._plots.widths, [Pan, Tap]),
        ):
            for event in events:
                plot.on_event(event, self._move_query)
        lab.param.watch(self._refresher.request, ["points", "query", *Priors._fields])
        lab.param.watch(self._show_query, ["points", "query"])
        self._notice.say(HINT)
        self._show_query()

    def _arrange(self) -> pn.Column:
        lab, plots = self._lab, self._plots
        reset = layout.button("Reset points", lab.reset_points)
        data = pmui.Select.from_param(lab.param.dataset, size="small", width=150, margin=(8, 0, 0, 0))
        controls = box(
            row(data, reset, gap="8px"),
            self._credit,
            heading("<b>Bandwidth prior</b>: h ~ Gamma(a0, b0)"),
            _log_slider(lab.param.a0, "Strength a0"),
            _log_slider(lab.param.width, "Width (× a global width)"),
            self._rate,
            heading("<b>Noise prior</b>"),
            _log_slider(lab.param.noise, "Noise (× the estimate)"),
            heading("<b>Kernel</b>: 1 / (1 + h Δx<sup>2r</sup>)"),
            layout.prompt(pmui.IntSlider.from_param(lab.param.r, label="Power r", marks=True, **SLIDER)),
            heading("Bayesian Kernel Shaping (BKS), with Warpglass's changes to the published EM.", size=12),
            flex="1 1 270px",
            gap="8px",
        )
        fit = f"{_key('Fit and 95% band', BLUE)}, {_key('local line', VERMILION)} and {_key('its points', ORANGE)}"
        beliefs = f"Bandwidth: {_key('prior', PINK)} (dashed) and {_key('posterior', BLUE)}"
        along_x = box(
            heading(fit),
            layout.plot(plots.fit, height="calc(0.55 * var(--stage))"),
            heading(f"{_key('Kernel', GREEN)} and {_key('sample weights', ORANGE)} at the query"),
            layout.plot(plots.weights, height="calc(0.16 * var(--stage))"),
            heading(f"{_key('Bandwidth', BLUE)} along x, and {_key('what the prior expects', PINK)} (dashed)"),
            layout.plot(plots.widths, height="calc(0.29 * var(--stage))"),
            flex="1000 1 400px",
            gap="3px",
        )
        at_query = box(
            heading("<b>At the query</b>"),
            self._query,
            heading(beliefs),
            layout.plot(plots.beliefs, height="calc(0.42 * var(--stage))"),
            self._verdict,
            heading(READING, size=13),
            flex="100 1 290px",
            gap="4px",
        )
        look = {"gap": "12px 24px", "align_items": "start", "__stage": "clamp(440px, 100vh - 190px, 900px)"}
        return layout.lab_frame(self._notice, row(controls, along_x, at_query, **look), self._screen)

    def _extents(self) -> tuple[Extent, Extent]:
        """Axes that hold still under edits, with room above and below for outliers."""
        original, points = self._lab.original, self._lab.points
        return _extent(original.x, points.x, 0.02), _extent(original.y, points.y, 0.25)

    def _toggle_point(self, click: Any) -> None:
        lab, plot, (xs, ys) = self._lab, self._plots.fit, self._extents()
        if not (xs[0] <= click.x <= xs[1] and ys[0] <= click.y <= ys[1]):
            return
        across, up = plot.inner_width / np.ptp(xs), plot.inner_height / np.ptp(ys)
        pixels = np.hypot(across * (lab.x - click.x), up * (lab.y - click.y))
        if (pixels <= CLICK_RADIUS).any():
            lab.remove_point(int(pixels.argmin()))
        else:
            lab.add_point(click.x, click.y)

    def _move_query(self, event: Any) -> None:
        self._lab.query = float(np.clip(event.x, *self._extents()[0]))

    def _show_query(self, *_events: object) -> None:
        low, high = self._extents()[0]
        self._query.param.update(start=low, end=high, step=(high - low) / 400, value=self._lab.query)
        self._credit.html = self._lab.points.credit

    async def _refresh(self) -> None:
        lab, plots, points = self._lab, self._plots, self._lab.points
        xs, ys = self._extents()
        compute = partial(self._compute, points, lab.priors, lab.query, xs)
        try:
            picture, rate, verdict = await await_or_say(compute, lambda: self._notice.say(layout.WAITING))
            self._notice.say(HINT)
        except ValueError as error:
            picture, rate, verdict = plots.unfitted(points.x, points.y), "", ""
            self._notice.say(str(error), warning=True)
        self._screen.project(plots.axes(xs, ys, points.x_label, points.y_label) | picture)
        self._rate.html, self._verdict.html = rate, verdict

    def _compute(self, points: Dataset, priors: Priors, query: float, xs: Extent) -> tuple[Picture, str, str]:
        regressor, (along, fits) = regressor_for(points, priors), _curve(points, priors, xs)
        local, expected = regressor.explain(query), float(regressor.prior_width_[0])
        pilot = expected / priors.width
        widths = (
            min(0.3 * pilot, 0.8 * expected, 0.8 * fits.width.min(), 0.8 * local.width[0]),
            1.5 * max(regressor.max_width_[0], expected, self._lab.param.width.softbounds[1] * pilot),
        )
        picture = self._plots.overall(along, fits, expected, widths)
        picture |= self._plots.local(points.x, points.y, along, local, widths)
        rate = f"So <b>b0 = {regressor.b0_[0]:.3g}</b>: a width near {expected:.3g}"
        return picture, rate, _verdict(expected, local.width[0], local.weights.sum())


@lru_cache(maxsize=16)  # moving the query leaves the curve as it is
def _curve(points: Dataset, priors: Priors, xs: Extent) -> tuple[Floats, LocalFits]:
    along = np.linspace(*xs, QUERIES)
    return along, regressor_for(points, priors).local_fits(along[:, None])


def _verdict(expected: float, learned: float, support: float) -> str:
    ratio = max(learned / expected, expected / learned)
    if ratio < OVERRULED:
        outcome = "<b>The prior holds.</b>"
    else:
        outcome = f"<b>The data overrule the prior</b>: {ratio:.1f}× {'wider' if learned > expected else 'narrower'}."
    return (
        f"{outcome}<br>The prior expects a width of {expected:.3g}, and the posterior settles on {learned:.3g}. "
        f"The local line rests on {support:.0f} points' worth of weight."
    )


def _extent(original: Floats, edited: Floats, room: float) -> Extent:
    margin = room * np.ptp(original) or 1.0
    low, high = original.min() - margin, original.max() + margin
    return float(edited.min(initial=low)), float(edited.max(initial=high))


def _log_slider(parameter: param.Number, label: str) -> pmui.FloatSlider:
    """A slider over the logarithm of a parameter. It stretches to reach a value set from Python."""
    lab, name = parameter.owner, parameter.name
    low, high = np.log10(parameter.softbounds).tolist()
    slider = pmui.FloatSlider(
        label=label, start=low, end=high, value=low, step=0.02, format=_formatter("10 ** tick", 2), **SLIDER
    )

    def follow(*_events: object) -> None:
        value = float(np.log10(getattr(lab, name)))
        if abs(value - slider.value) > 1e-9:
            slider.param.update(start=min(low, value), end=max(high, value), value=value)

    def lead(event: param.parameterized.Event) -> None:
        if not np.isclose(10**event.new, getattr(lab, name), atol=0):
            setattr(lab, name, 10**event.new)

    follow()
    lab.param.watch(follow, name)
    slider.param.watch(lead, "value")
    return layout.prompt(slider)


def _formatter(expression: str, digits: int) -> CustomJSTickFormatter:
    return CustomJSTickFormatter(code=f"return String(Number(({expression}).toPrecision({digits})))")


def _key(text: str, colour: str) -> str:
    return f'<b style="color:{colour}">{text}</b>'
