"""The page's dialog for taking a lab's scene and results away."""

import asyncio
from collections.abc import Mapping
from functools import partial
from html import escape

import panel as pn
import panel_material_ui as pmui
from panel.viewable import Viewable

from dashboard.lab import Download, Lab
from dashboard.saving import links
from dashboard.ui.components.browser import Browser
from dashboard.ui.components.caption import Caption
from dashboard.ui.controls import button, dialog
from dashboard.ui.layout import Notice, box
from model.formats import as_json

TOO_BIG = "This scene is too big for a link. Download the scene below, and send that file."
ON_SCREEN = "The link and these files hold only what is on screen."
WHOLE = "<b>For yourself.</b> This also holds the drawings, data and work that are not on screen."
FIELD = "width:100%;box-sizing:border-box;padding:6px;font:inherit;color:inherit;background:none;border:1px solid #8888"


def sharing_dialog(lab: Lab, browser: Browser, unread: Mapping[str, str]) -> pmui.Dialog:
    """The dialog with a lab's link and downloads. `unread` is what the tab had stored and could not open."""
    kind = lab.codec.kind
    described_scene = lab.scene
    contents = Notice(size=14)
    if own_data := lab.codec.own_data(lab.scene):
        contents.say(warning=f"The link and these files include your own data: {own_data}.")
    else:
        contents.say(ON_SCREEN)
    progress = Caption(14)

    async def deliver(download: Download) -> None:
        progress.html = "Preparing…"
        try:
            if lab.scene is not described_scene:
                raise ValueError("The scene has changed, and may hold other data. Close this, and open it again.")
            browser.download(download.filename, await asyncio.to_thread(download.make))
            progress.html = ""
        except ValueError as error:
            progress.html = f'<span role="alert">{escape(str(error))}</span>'

    def offer(download: Download) -> Viewable:
        return button(download.label, partial(pn.state.execute, partial(deliver, download)))

    private = [Download("All my work in this lab (JSON)", f"{kind}-all.json", lab.scene_file)]
    if unread:
        private.append(Download("Work that could not be read back", "unread.json", as_json(unread).encode))
    content = box(
        contents,
        _link(lab, browser.base),
        *map(offer, lab.downloads()),
        button("Plots (PNG)", partial(browser.download_plots, f"{kind}-plots.png")),
        Caption(14, html=WHOLE),
        *map(offer, private),
        progress,
        width="100%",
        gap="6px",
    )
    return dialog(content, "Save or share", close_on_click=True, width_option="sm")


def _link(lab: Lab, base: str) -> Caption:
    address = f"{base}?lab={lab.codec.kind}{links.fragment(lab.codec, lab.scene)}"
    if len(address) > links.LONGEST_MADE:
        return Caption(14, html=TOO_BIG)
    field = f'<input readonly onfocus="this.select()" style="{FIELD}" value="{escape(address)}">'
    return Caption(14, html=f"<label>Link to this scene{field}</label>")
