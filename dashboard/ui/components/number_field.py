"""A field for a whole number."""

from collections.abc import Callable

import param

from dashboard.ui.compat import Component
from dashboard.ui.components import read


class NumberField(Component):
    """The browser's own input, since Material's ignores whatever is typed after Enter."""

    label = param.String()
    value = param.Integer()
    bounds = param.List(item_type=int)

    JS = read("number_field.js")
    CSS = read("number_field.css")

    def __init__(self, label: str, bounds: tuple[int, int], on_typed: Callable[[str], None]) -> None:
        super().__init__(label=label, bounds=list(bounds), margin=0)
        self._on_typed = on_typed

    def receive(self, message: str) -> None:
        self._on_typed(message)
