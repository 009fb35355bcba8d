"""Text that changes often."""

from typing import Any

import param

from dashboard.ui.compat import Component


class Caption(Component):
    """Like an HTML pane, but a change does not lay the whole page out again. Escape any user's text first."""

    html = param.String()

    JS = """
    export function render({model, el}) {
      const show = () => { el.innerHTML = model.html }
      model.on("html", show)
      show()
    }
    """

    def __init__(self, size: int = 15, **params: Any) -> None:
        super().__init__(margin=0, styles={"font-size": f"{size}px", "width": "100%", "line-height": "1.4"}, **params)
