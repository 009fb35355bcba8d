"""Scenes as JSON. docs/saving.md describes the format. Each lab's `files` module has the codec for its own part."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from dashboard.saving.migrations import scene_2
from dashboard.state import Scene
from model.formats import Content, Format

FORMAT = Format("scene", migrations=(scene_2,))
Saved = Mapping[str, Any]


@dataclass(frozen=True)
class Codec:
    """How one lab's scenes are written and read. The defaults suit a lab that has only settings."""

    kind: str
    settings: tuple[str, ...]  # the keys under "settings"
    describe_content: Callable[[Scene], Content] = lambda scene: {}
    rebuild_content: Callable[[Saved, Scene], Scene] = lambda saved, present: {}  # gives changes to `present`

    on_screen: Callable[[Scene], Scene] = lambda scene: scene  # leaves out what cannot be seen
    own_data: Callable[[Scene], str] = lambda scene: ""  # says what of the user's is on screen
    for_reload: Callable[[Scene], Scene] = lambda scene: scene  # leaves out what the server will supply afresh
    # Large content, which the tab stores apart so as not to write it at every edit. Each name has a function that
    # counts the numbers in that content.
    bulky: Mapping[str, Callable[[Any], int]] = field(default_factory=dict)

    preset_keys: tuple[str, ...] = ()  # what a lesson can give besides settings
    from_preset: Callable[[Saved], Content] = lambda preset: {}  # gives what `describe_content` would
    proofread_preset: Callable[[Saved], None] = lambda preset: None  # refuses what could not be seen


def describe(codec: Codec, scene: Scene) -> Content:
    """A scene as the content of a JSON file."""
    settings = {name: scene[name] for name in codec.settings}
    return {"lab": codec.kind, "settings": settings, **codec.describe_content(scene)}


def rebuild(codec: Codec, saved: Saved, present: Scene) -> Scene:
    """The changes that turn `present` into the saved scene."""
    settings = {name: saved["settings"][name] for name in codec.settings}
    return {**settings, **codec.rebuild_content(saved, present)}


def is_json(content: bytes) -> bool:
    """Whether a file begins as a scene does, after any byte-order mark."""
    return content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"{")
