"""The baseline for a class: a Panel app of 3 plots and 10 sliders, which computes nothing."""

import numpy as np
import panel as pn
import panel_material_ui as pmui
from bokeh.plotting import figure

x = np.linspace(0, 1, 100)
plots = [figure(width=400, height=300) for _ in range(3)]
for plot in plots:
    plot.line(x, np.sin(9 * x))
sliders = [pmui.FloatSlider(label=f"Slider {number}") for number in range(10)]
pmui.Page(main=[pn.Row(*plots), *sliders]).servable()
