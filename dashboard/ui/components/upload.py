"""A button that takes a file from the browser."""

from collections.abc import Callable
from typing import Any

from param.parameterized import discard_events

from dashboard.ui.compat import WatchedFileInput

LARGEST_UPLOAD = 50_000_000


class Upload(WatchedFileInput):
    """Calls `on_file(name, content)`, or `on_refusal(why)`."""

    value: bytes | None

    def __init__(self, on_file: Callable[[str, bytes], None], on_refusal: Callable[[str], None], **params: Any) -> None:
        super().__init__(max_file_size=LARGEST_UPLOAD, **params)
        self._on_file = on_file
        self._on_refusal = on_refusal

    def on_refused(self) -> None:
        self._on_refusal(f"That file was not opened: it is unreadable, or over {LARGEST_UPLOAD // 10**6} MB.")

    def on_finished(self) -> None:
        content = self.value
        with discard_events(self):
            self.value = None  # frees it
        if content:
            self._on_file(self.filename, content)
        else:
            self._on_refusal("That file is empty.")
