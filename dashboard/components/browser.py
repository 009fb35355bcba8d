"""What only the browser can do for the page: keep its address, and save what it has painted."""

from collections.abc import Callable

import panel as pn
import param

from dashboard.components.base import Component, read


class Browser(Component):
    """Panel's own Location would add a history entry for every edit, and so trap the Back button."""

    address = param.String(doc="The lab's name, and then the fragment.")

    _esm = read("browser.js")

    def __init__(self, on_address: Callable[[str, str], None]) -> None:
        super().__init__(width=0, height=0, margin=0)
        self._on_address = on_address

    def save_plots(self, filename: str) -> None:
        self._send_msg(filename)

    def _handle_msg(self, address: dict[str, str]) -> None:
        pn.state.onload(lambda: self._on_address(address["base"], address["fragment"]))
