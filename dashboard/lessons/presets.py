"""From the few settings that a lesson names to a whole scene."""

from collections.abc import Mapping
from typing import Any

import param

from dashboard.state import Saveable, Snapshot


def scene_of(lab: type[Saveable], preset: Mapping[str, Any], base: Snapshot | None = None) -> Snapshot:
    """`base`, or else an empty lab, with the preset's changes."""
    names = (*lab.saved_settings, *lab.saved_if_changed)
    known = names if base else (*names, *lab.preset_content)
    if unknown := set(preset) - set(known):
        raise ValueError(f"This scene has no {min(unknown)!r:.40}. It has {', '.join(known)}.")
    defaults = {name: lab.param[name].default for name in lab.saved_settings}
    changes = {name: _as_listed(preset[name], lab.param[name]) for name in names if name in preset}
    lab.checked({"settings": defaults | changes})
    base = base or {"lab": lab.lab_name, "settings": defaults, **lab.content_of({**defaults, **preset, **changes})}
    return base | {"settings": base["settings"] | changes}


def _as_listed(value: Any, parameter: param.Parameter) -> Any:
    """A menu's entry, from its name or its label in any letter case."""
    if isinstance(value, list):
        return [_as_listed(each, parameter) for each in value]
    menu = parameter.get_range() if isinstance(parameter, param.Selector) else {}
    spellings = {_plain(name): entry for label, entry in menu.items() for name in (label, entry)}
    return spellings.get(_plain(value), value)


def _plain(name: object) -> str:
    return str(name).lower().replace("−", "-")
