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
    """A file on offer. `make` gives its content, and is called only when it is wanted."""

    label: str
    filename: str
    make: Callable[[], bytes]


def script_download(filename: str, make: Callable[[], bytes]) -> Download:
    """The offer of a Python script, under the label that all labs use."""
    return Download("Script that reproduces it (Python)", filename, make)


def slides_download(filename: str, make: Callable[[], bytes]) -> Download:
    """The offer of slides, under the label that all labs use."""
    return Download("The run with its player, for slides (HTML)", filename, make)


class Lab(LabState, Displayable):
    """The base of the public labs. The work is done by the plain functions in each lab's `files` and `exports`."""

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
        """Write the whole scene as JSON, for `open`.

        The file includes drawings and data that are not on screen. To share only what is, use `export`.
        """
        files.write_atomically(path, self.scene_file())

    def open(self, source: files.Source, **options: Any) -> str:
        """Open a saved scene, or data that this lab can use, as one edit. Returns what there is to say about it.

        `options` say how to read data, as the menus of the page's preview do.
        """
        content = files.read_bytes(source)
        if not scenes.is_json(content):
            return self._open_data(content, options)
        with scenes.FORMAT.decoded(content) as saved:
            if saved["lab"] == self.codec.kind:
                self.restore(saved)
                return "The scene is open."
        raise ValueError(f"This scene is for the {saved['lab']!s:.20} lab, and this is the {self.codec.kind} lab.")

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a result to `path`, whose suffix says which: .json, .csv, .py or .html, as far as the lab has them.

        If several of the lab's `downloads` have that suffix, it is the one with the same file name, or else the first.
        """
        name = os.path.basename(path).lower()
        suffix = os.path.splitext(name)[1]
        downloads = sorted(self.downloads(), key=lambda download: download.filename != name)
        suffixes = [os.path.splitext(download.filename)[1] for download in downloads]
        if suffix not in suffixes:
            raise ValueError(f"This lab exports {', '.join(dict.fromkeys(suffixes))}, not {suffix!r}.")
        files.write_atomically(path, downloads[suffixes.index(suffix)].make())

    def scene_file(self, on_screen: bool = False) -> bytes:
        """The scene as JSON: all of it, or only what is `on_screen`."""
        scene = self.codec.on_screen(self.scene) if on_screen else self.scene
        return scenes.FORMAT.encode(scenes.describe(self.codec, scene))

    def restore(self, saved: Mapping) -> None:
        """Open what `scenes.describe` gave. Drawings and data that it does not mention stay."""
        self.edit(scenes.rebuild(self.codec, saved, self.scene))

    def downloads(self) -> list[Download]:
        """The files that can be shared: the scene on screen, and the lab's `results`."""
        filename = f"{self.codec.kind}-scene.json"
        scene = Download("Scene, to open later (JSON)", filename, lambda: self.scene_file(on_screen=True))
        return [scene, *self.results()]

    def results(self) -> list[Download]:
        """The files that this kind of lab offers, besides its scene."""
        return []

    def interpreter(self) -> Interpreter:
        """The function that makes sense of a user's data file for this lab."""
        raise ValueError("This is no saved scene. Open data in the Reward lab or the Kernel lab.")

    def _open_data(self, content: bytes, options: dict[str, Any]) -> str:
        draft = Draft(UserFile(content), options)
        interpret = self.interpreter()
        interpret(draft)
        draft.apply()
        if draft.left_out:
            return f"{draft.summary} Left out: {counted(len(draft.left_out), 'row')}."
        return draft.summary
