"""Colours that suit colour-blind readers and both themes."""

from bokeh.palettes import Cividis256, Magma256, Viridis256, interp_palette

ACCENT = "#3f63c8"

# After Okabe and Ito
BLUE = "#2b8fd6"
ORANGE = "#d98f00"
GREEN = "#009e73"
PINK = "#cc79a7"
VERMILION = "#e0601a"
SERIES = (BLUE, ORANGE, GREEN, PINK, VERMILION)  # for one line after another

GREY = "#858b93"
INK = "#14181f"
ROUTE = "#ff7ac8"  # of where a fit says to go
WALL = "#9aa0a8"
PAPER = "var(--mui-palette-background-paper, var(--jp-layout-color0, Canvas))"  # CSS for the page or the notebook

REWARD = Viridis256
VALUE = Magma256
DOUBT = Cividis256
SIGNED = interp_palette(["#8fd0ff", "#2b6fb0", "#262b35", "#b8650f", "#ffc46b"], 255)  # dark at 0, for white paths


def key(text: str, colour: str) -> str:
    """Words in the colour of what they name on a plot, as HTML."""
    return f'<b style="color:{colour}">{text}</b>'
