"""From the few settings that a lesson names to a whole scene."""

from collections.abc import Mapping
from typing import Any

import param

from dashboard.lab import Lab
from dashboard.saving import scenes
from dashboard.saving.scenes import Saved
from dashboard.state import Scene


def scene_of(lab: type[Lab], preset: Mapping[str, Any], linked: Saved | None = None) -> Scene:
    """A link's scene, or else an empty lab, with the preset's changes."""
    codec = lab.codec
    known = codec.settings if linked else (*codec.settings, *codec.preset_keys)
    if unknown := set(preset) - set(known):
        raise ValueError(f"This scene has no {min(unknown)!r:.40}. It has {', '.join(known)}.")
    blank = lab.default_scene()
    changes = {name: _as_value(preset[name], lab.param[name]) for name in codec.settings if name in preset}
    if linked is None:
        lab.settled(blank, changes)  # refuses bad settings before they are used to build the content
        settings = {name: changes.get(name, blank[name]) for name in codec.settings}
        linked = {"settings": settings, **codec.from_preset({**preset, **settings})}
    return lab.settled(blank, scenes.rebuild(codec, {**linked, "settings": linked["settings"] | changes}, blank))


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
