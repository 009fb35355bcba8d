"""What every lab can do with files: save its scene, open one, and offer its results."""

import os
from collections.abc import Callable, Iterable, Mapping
from operator import index
from typing import Any, ClassVar

import param

from model import files
from model.formats import Format

FORMAT, MOST_BYTES = Format("scene"), 200_000_000
Snapshot = dict[str, Any]
Downloads = dict[str, tuple[str, Callable[[], bytes]]]  # by label: a file's name, and what makes its content


class Saveable(param.Parameterized):
    lab_name: ClassVar[str]
    saved_settings: ClassVar[tuple[str, ...]]
    saved_if_changed: ClassVar[tuple[str, ...]] = ()  # settings that a file may leave out
    saved_content: ClassVar[tuple[str, ...]] = ()  # the other parameters that change when the scene does
    preset_content: ClassVar[tuple[str, ...]] = ()  # what a lesson can give besides settings
    readings: ClassVar[tuple[str, ...]] = ()  # the numbers that its pictures carry, for a lesson's equations

    def snapshot(self, on_screen: bool = False) -> Snapshot:
        """If `on_screen`, without the drawings and data that are not."""
        changed = (name for name in self.saved_if_changed if getattr(self, name) != self.param[name].default)
        return {
            "lab": self.lab_name,
            "settings": {name: getattr(self, name) for name in (*self.saved_settings, *changed)},
        }

    @property
    def shows_own_data(self) -> bool:
        return False

    def on_change(self, callback: Callable[..., None]) -> None:
        """Of anything that is saved."""
        self.param.watch(callback, [*self.saved_settings, *self.saved_if_changed, *self.saved_content])

    def restore(self, saved: Snapshot) -> None:
        """All of it or, with an error, none."""
        self.param.update(self.checked(saved))

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_atomically(path, self.scene_file())

    def open(self, source: files.Source) -> str:
        """A saved scene, or data that this lab can use. Returns what there is to say about it."""
        content = files.read_bytes(source, MOST_BYTES)
        if not is_json(content):
            return self._open_data(content)
        with FORMAT.decoded(content) as saved:
            if saved["lab"] == self.lab_name:
                self.restore(saved)
                return "The scene is open."
        raise ValueError(f"This scene is for the {saved['lab']!s:.20} lab, and this is the {self.lab_name} lab.")

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write one of the downloads, chosen by the suffix."""
        makers = {os.path.splitext(name)[1]: make for name, make in self.downloads().values()}
        if (suffix := os.path.splitext(path)[1].lower()) not in makers:
            raise ValueError(f"This lab exports {', '.join(makers)}, not {suffix!r}.")
        files.write_atomically(path, makers[suffix]())

    def scene_file(self, on_screen: bool = False) -> bytes:
        return FORMAT.encode(self.snapshot(on_screen))

    def downloads(self) -> Downloads:
        return {"Scene, to open later (JSON)": (f"{self.lab_name}-scene.json", lambda: self.scene_file(True))}

    def _open_data(self, content: bytes) -> str:
        raise ValueError("This is no saved scene. Open data in the Reward lab or the Kernel lab.")

    @classmethod
    def content_of(cls, preset: Mapping[str, Any]) -> Snapshot:
        """The part of a snapshot that a lesson's `preset_content` gives."""
        return {}

    @classmethod
    def checked(cls, saved: Snapshot, more: Mapping[str, Iterable[str]] | None = None) -> dict[str, Any]:
        """The saved settings, tried on a stand-in. `more` has choices that the scene itself adds to a menu."""
        settings = {name: saved["settings"][name] for name in cls.saved_settings}
        for name in cls.saved_if_changed:
            value = saved["settings"].get(name, cls.param[name].default)
            settings[name] = tuple(map(index, value)) if isinstance(value, list) else value  # a cell
        usual = {name: value for name, value in settings.items() if value not in list((more or {}).get(name, ()))}
        param.Parameterized.__init__(object.__new__(cls), **usual)  # checks them, and starts no fit
        return settings


def is_json(content: bytes) -> bool:
    return content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
