"""Puts the browser's libraries into a notebook once, compressed, so that it works offline and stays small.

Panel by itself stores Bokeh twice for each call of `pn.extension`, and Material once for each widget.
"""

import gzip
import re
from base64 import b85encode
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import panel as pn
from panel.io.notebook import LOAD_MIME, load_notebook
from panel.theme import Native
lazy import holoviews as hv
lazy from IPython import get_ipython
lazy from IPython.core.formatters import format_display_data
lazy from IPython.display import publish_display_data
lazy from IPython.utils.capture import capture_output

from dashboard.ui.components import read

SCRIPT = re.compile(r"(?P<tag><script[^>]*>)(?P<code>.*?)(?=</script>)", re.DOTALL)
SCRIPT_MIME = "application/javascript"
MATERIAL_STAND_IN = "export default (await window.warpglassMaterial).default"  # what each widget holds instead
LONG_SCRIPT = 50_000  # characters
is_set_up = False  # whether one cell's output holds the libraries for the whole notebook


def set_up_notebook() -> None:
    """Load the browser's libraries once, for all the labs and charts in later cells.

    Call it in a notebook's first cell, in place of `hv.extension` and `pn.extension`. Labs work without it, but then
    each one's output holds its own copy of the libraries.
    """
    global is_set_up
    with _output_held_back():
        hv.extension("bokeh", inline=True)
    publish_libraries()
    is_set_up = is_jupyter()
    if is_set_up and (shell := get_ipython()):
        shell.display_formatter.mimebundle_formatter.for_type(hv.core.Dimensioned, _plot_output)


def is_jupyter() -> bool:
    """False in VS Code and Colab, which show outputs in ways of their own, and so get Panel's as they are."""
    return pn.config.comms == "default"


def publish_libraries() -> None:
    """Add Bokeh, Panel and Material to the running cell's output."""
    with _output_held_back():
        pn.extension(inline=True)  # for its effects in Python: it leaves Bokeh out of its output if it has run before
    if not is_jupyter():
        load_notebook(inline=True)
        return
    with _output_held_back() as captured:
        load_notebook(inline=True)
    publish_display_data({SCRIPT_MIME: _material_script()})
    for output in captured.outputs:
        if len(output.data.get(LOAD_MIME, "")) > LONG_SCRIPT:
            publish_display_data({SCRIPT_MIME: _squeezed(output.data[LOAD_MIME])})
        else:
            publish_display_data(output.data)


def compact(data: dict[str, Any], metadata: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """One of Panel's outputs, with its script compressed and without the listing of all its parts."""
    html = SCRIPT.sub(lambda found: found["tag"] + _squeezed(found["code"]), data["text/html"])
    return data | {"text/html": html, "text/plain": "To see this, trust the notebook or run the cell."}, metadata


def _plot_output(plot: object) -> tuple[dict[str, Any], dict[str, Any]]:
    """Left to HoloViews, a plot would ask a CDN for its stylesheets."""
    view = pn.panel(plot)
    view.design = Native  # Material's design would bring all of Material along
    return compact(*format_display_data(view))


def _output_held_back() -> Any:
    return capture_output(stdout=False, stderr=False)


def _material_script() -> str:
    package = find_spec("panel_material_ui")  # importing it would add its classes to the output of every plot
    assert package and package.origin
    bundle = (Path(package.origin).parent / "dist" / "panel-material-ui.bundle.js").read_text("utf-8")
    load = '(code) => import(URL.createObjectURL(new Blob([code], {type: "text/javascript"})))'
    return f"void (window.warpglassMaterial ??= {_unsqueezing(bundle)}.then({load}))"


def _squeezed(script: str) -> str:
    """A shorter script that does the same, a moment later."""
    return f"void {_unsqueezing(script)}.then(eval)"


def _unsqueezing(text: str) -> str:
    """JavaScript for a promise of `text`."""
    packed = gzip.compress(text.encode(), mtime=0)
    return f'({read("squeezed.js")})("{b85encode(packed, pad=True).decode()}", {len(packed)})'
