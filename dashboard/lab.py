"""What a lab adds to its state: it can be displayed, saved, opened and exported."""

import os
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from dashboard.drafts import Draft, Interpreter, UserFile, counted
from dashboard.saving import scenes
from dashboard.saving.scenes import Codec
from dashboard.state import LabState
from dashboard.ui import notebook
from dashboard.ui.compat import Displayable, output_without_material
from model import files


class Download(NamedTuple):
    label: str
    filename: str
    make: Callable[[], bytes]


def script_download(filename: str, make: Callable[[], bytes]) -> Download:
    return Download("Script that reproduces it (Python)", filename, make)


def slides_download(filename: str, make: Callable[[], bytes]) -> Download:
    return Download("The run with its player, for slides (HTML)", filename, make)


class Lab(LabState, Displayable):
    """Each method hands over to the plain functions in a lab's `files` and `exports` modules."""

    codec: ClassVar[Codec]
    readings: ClassVar[tuple[str, ...]] = ()  # the numbers that its pictures carry, for a lesson's equations

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        """Displays in a notebook with no set-up, offline too."""
        if not notebook.is_set_up:
            notebook.publish_libraries()
        if not notebook.is_jupyter():
            return super()._repr_mimebundle_(include, exclude)
        return notebook.compact(*output_without_material(self, notebook.MATERIAL_STAND_IN))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole scene, with the drawings and data that are not on screen. To share it, use `export`."""
        files.write_atomically(path, self.scene_file())

    def open(self, source: files.Source, **options: Any) -> str:
        """Open a saved scene, or data that this lab can use, as one edit. Returns what there is to say about it.

        `options` say how to read data, as the menus of the page's preview do.
        """
        content = files.read_bytes(source)
        if not scenes.is_json(content):
            draft = Draft(UserFile(content), options)
            self.interpreter()(draft)
            draft.apply()
            left_out = f" Left out: {counted(len(draft.left_out), 'row')}." if draft.left_out else ""
            return draft.summary + left_out
        with scenes.FORMAT.decoded(content) as saved:
            if saved["lab"] == self.codec.kind:
                self.restore(saved)
                return "The scene is open."
        raise ValueError(f"This scene is for the {saved['lab']!s:.20} lab, and this is the {self.codec.kind} lab.")

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the download of this name, or else the first with this suffix."""
        name = os.path.basename(path).lower()
        suffix = os.path.splitext(name)[1]
        downloads = sorted(self.downloads(), key=lambda download: download.filename != name)
        suffixes = [os.path.splitext(download.filename)[1] for download in downloads]
        if suffix not in suffixes:
            raise ValueError(f"This lab exports {', '.join(dict.fromkeys(suffixes))}, not {suffix!r}.")
        files.write_atomically(path, downloads[suffixes.index(suffix)].make())

    def scene_file(self, on_screen: bool = False) -> bytes:
        scene = self.codec.on_screen(self.scene) if on_screen else self.scene
        return scenes.FORMAT.encode(scenes.describe(self.codec, scene))

    def restore(self, saved: Mapping) -> None:
        """Open what `scenes.describe` gave. Drawings and data that it does not mention stay."""
        self.edit(scenes.rebuild(self.codec, saved, self.scene))

    def downloads(self) -> list[Download]:
        filename = f"{self.codec.kind}-scene.json"
        return [Download("Scene, to open later (JSON)", filename, lambda: self.scene_file(True)), *self.results()]

    def results(self) -> list[Download]:
        return []

    def interpreter(self) -> Interpreter:
        """What makes sense of a file that is no scene."""
        raise ValueError("This is no saved scene. Open data in the Reward lab or the Kernel lab.")
