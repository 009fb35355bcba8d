"""A button that takes a file from the browser."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui
from param.parameterized import discard_events

LARGEST_UPLOAD = 50_000_000


class Upload(pmui.FileInput):
    """Calls `on_file(name, content)`, or `on_refusal(why)` where Material's own would stay silent or raise."""

    value: bytes | None

    def __init__(self, on_file: Callable[[str, bytes], None], on_refusal: Callable[[str], None], **params: Any) -> None:
        super().__init__(max_file_size=LARGEST_UPLOAD, **params)
        self._on_file, self._on_refusal = on_file, on_refusal

    def _handle_msg(self, message: dict[str, Any]) -> None:
        if message["status"] == "error" or message.get("total_chunks", 0) * self.chunk_size > 2 * LARGEST_UPLOAD:
            self._on_refusal(f"That file was not opened: it is unreadable, or over {LARGEST_UPLOAD // 10**6} MB.")
            return
        super()._handle_msg(message)
        if message["status"] == "finished":
            content = self.value
            with discard_events(self):
                self.value = None  # frees it
            if content:
                self._on_file(self.filename, content)
            else:
                self._on_refusal("That file is empty.")
