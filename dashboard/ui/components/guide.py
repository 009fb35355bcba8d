"""A lesson's text, whose equations show the readings of the frame on screen."""

import param

from dashboard.ui.compat import Component
from dashboard.ui.components import read


class Guide(Component):
    """Shows `html`, and fills each of its `data-reading` elements from the pictures of the lab beside it."""

    html = param.String()

    JS = read("guide.js")
    CSS = read("guide.css")

    def __init__(self) -> None:
        super().__init__(margin=0, styles={"width": "100%"})
