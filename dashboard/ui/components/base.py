"""What the components share."""

from importlib.resources import files
from typing import Any

from bokeh.document import Document
from panel.custom import JSComponent


class Component(JSComponent):
    """Parameters flow only to the browser, which answers by message."""

    def _get_properties(self, doc: Document | None) -> dict[str, Any]:
        properties = super()._get_properties(doc)
        properties["data"].syncable = False  # or a notebook would echo every change back to Python
        return properties


def read(*names: str) -> str:
    """This folder's scripts or styles, joined. Panel takes them as text so that notebooks can embed them."""
    return "\n".join((files("dashboard.ui.components") / name).read_text(encoding="utf-8") for name in names)
