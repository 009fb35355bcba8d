"""What only the browser can do for the page: keep its address, its theme and the tab's storage, and save files."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from typing import Any

import panel as pn

from dashboard.ui.compat import Component
from dashboard.ui.components import read


class Browser(Component):
    """The page's line to its tab. Panel's Location would add a history entry for every edit, and trap Back."""

    JS = read("compat.js", "theme.js", "browser.js")

    def __init__(
        self,
        on_arrival: Callable[[dict[str, str]], None],
        on_link: Callable[[str], None],
        on_full: Callable[[list[str]], None],
    ) -> None:
        """The callbacks get what the tab has stored, a followed link's fragment, and the keys that found no room."""
        super().__init__(width=0, height=0, margin=0)
        self.base = ""  # the page's address, without its query
        self._on_arrival = on_arrival
        self._on_link = on_link
        self._on_full = on_full

    def store(self, entries: Mapping[str, str]) -> None:
        """Write entries to the tab's storage, in order. Empty text removes an entry."""
        self._ask("store", entries=list(entries.items()))

    def show_address(self, query: Mapping[str, str], fragment: str) -> None:
        """Rewrite the address bar. In `query`, an empty value removes that part, and parts that are not named stay."""
        self._ask("address", query=list(query.items()), fragment=fragment)

    def download(self, filename: str, content: bytes) -> None:
        """Have the browser save a file."""
        self._ask("download", filename=filename, content=b64encode(content).decode())

    def download_plots(self, filename: str) -> None:
        """Have the browser save all the plots on screen as one PNG."""
        self._ask("plots", filename=filename)

    def _ask(self, action: str, **details: Any) -> None:
        self.send(json.dumps({"action": action, **details}))

    def receive(self, message: dict[str, Any]) -> None:
        pn.state.onload(lambda: self._receive(message))  # Panel drops updates that are made before the page has loaded

    def _receive(self, message: dict[str, Any]) -> None:
        if message["event"] == "arrival":
            self.base = message["base"]
            self._on_arrival(json.loads(message["entries"]))
        elif message["event"] == "link":
            self._on_link(message["fragment"])
        else:
            self._on_full(message["keys"])
