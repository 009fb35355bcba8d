"""A lesson's text, whose equations show the readings of the frame on screen."""

import param

from dashboard.ui.components.base import Component, read


class Guide(Component):
    html = param.String()

    _esm = read("guide.js")
    _stylesheets = [read("guide.css")]  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__(margin=0, styles={"width": "100%"})
