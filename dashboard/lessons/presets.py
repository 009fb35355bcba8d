"""From the few settings that a lesson names to a whole scene."""

import re
from collections.abc import Sequence
from typing import Any

import param

from dashboard.lab import Lab
from dashboard.lessons.forms import checked_table
from dashboard.saving import links, scenes
from dashboard.saving.scenes import Saved
from dashboard.state import Scene


def scene_of(lab: type[Lab], layers: Sequence[Any], proofread: bool = True) -> Scene:
    """The lab's default scene, changed by each layer in turn.

    A layer is a table of changes, or a link from Save or share, which replaces all the layers before it.
    """
    codec = lab.codec
    linked: Saved | None = None
    preset: dict[str, Any] = {}
    for layer in layers:
        if isinstance(layer, str):
            linked = _linked(lab, layer)
            preset = {}
        else:
            allowed = codec.settings if linked else (*codec.settings, *codec.preset_keys)
            preset |= checked_table(layer, (), allowed)

    blank = lab.default_scene()
    changes = {name: _as_value(preset[name], lab.param[name]) for name in codec.settings if name in preset}
    if linked is None:
        lab.settled(blank, changes)  # refuses bad settings before they are used to build the content
        settings = {name: changes.get(name, blank[name]) for name in codec.settings}
        linked = {"settings": settings, **codec.from_preset(preset | settings)}
        if proofread:
            codec.proofread_preset(preset | settings)
    saved = {**linked, "settings": linked["settings"] | changes}
    return lab.settled(blank, scenes.rebuild(codec, saved, blank))


def _linked(lab: type[Lab], link: str) -> Saved:
    if not re.search(r"#scene=|^\s*eJ", link):  # a packed scene begins with eJ
        raise ValueError(
            f"It must be a table of changes to the lab's settings, or a link from Save or share. It is {link!r:.60}."
        )
    with links.decoded(link) as content:
        saved_scenes = {saved["lab"]: saved for saved in content["scenes"]}
    if lab.codec.kind not in saved_scenes:
        raise ValueError(f"The link has no scene for the {lab.codec.kind} lab.")
    return saved_scenes[lab.codec.kind]


def _as_value(value: Any, parameter: param.Parameter) -> Any:
    """A menu's entry can be given by its name or its label, in any letter case."""
    if isinstance(value, list):
        entries = [_as_value(each, parameter) for each in value]
        return tuple(entries) if isinstance(parameter, param.Tuple) else entries
    menu = parameter.get_range() if isinstance(parameter, param.Selector) else {}
    spellings = {_plain(name): entry for label, entry in menu.items() for name in (label, entry)}
    return spellings.get(_plain(value), value)


def _plain(name: object) -> str:
    return str(name).lower().replace("−", "-")
