"""The parts of a lab that a link or a lesson can hide."""

from collections.abc import Collection

HIDEABLE = ("menu", "world", "method", "tools", "overlays", "lens", "settings", "priors", "notes")


def hiding(names: Collection[str]) -> dict[str, str]:
    """The styles under which `layout.hideable` parts with these names disappear."""
    if unknown := set(names) - set(HIDEABLE):
        raise ValueError(f"{min(unknown)!r:.40} cannot be hidden. These can: {', '.join(HIDEABLE)}.")
    return {f"--hide-{name}": "none" if name in names else "inherit" for name in HIDEABLE}  # Bokeh never removes one
