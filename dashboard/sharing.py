"""The page's dialog for taking a lab's scene and results away."""

import asyncio
import io
from collections.abc import Callable
from functools import partial
from html import escape

import panel as pn
import panel_material_ui as pmui

from dashboard.saving import links
from dashboard.state import Saveable
from dashboard.ui.components.browser import Browser
from dashboard.ui.components.caption import Caption
from dashboard.ui.layout import box, button

TOO_BIG = "This scene is too big for a link. Download the scene below, and send that file."
OWN_DATA = "<b>The link and the files include your own data</b>, as far as it is on screen."
FIELD = "width:100%;box-sizing:border-box;padding:6px;font:inherit;color:inherit;background:none;border:1px solid #8888"


def sharing_dialog(lab: Saveable, browser: Browser) -> pmui.Dialog:
    scene, link, problem = lab.snapshot(on_screen=True), Caption(14), Caption(14)
    address = f"{browser.base}?lab={lab.lab_name}{links.fragment([scene])}"
    link.html = (
        TOO_BIG
        if len(address) > links.LONGEST_LINK
        else f'<label>Link to this scene<input readonly onfocus="this.select()" '
        f'style="{FIELD}" value="{escape(address)}"></label>'
    )

    async def fetch(widget: pmui.FileDownload, make: Callable[[], bytes]) -> None:
        try:
            problem.html = "Preparing…"
            widget.file, problem.html = io.BytesIO(await asyncio.to_thread(make)), ""
            widget.transfer(download=True)
        except ValueError as error:
            problem.html = f'<span role="alert">{escape(str(error))}</span>'

    choices = []
    for label, (filename, make) in lab.downloads().items():
        carrier = pmui.FileDownload(filename=filename, styles={"display": "none"})
        choices += [button(label, partial(pn.state.execute, partial(fetch, carrier, make))), carrier]
    picture = button("Plots (PNG)", partial(browser.download_plots, f"{lab.lab_name}-plots.png"))
    warning = Caption(14, html=OWN_DATA if lab.shows_own_data else "")
    content = box(warning, link, *choices, picture, problem, width="100%", gap="6px")
    return pmui.Dialog(
        content, title="Save or share", open=True, close_on_click=True, show_close_button=True, width_option="sm"
    )
