"""What a reload needs, as entries of text in the tab's own storage.

Each lab's scene has an entry, and each bulky part of it another, so one that is damaged or finds no room costs only
itself. An entry that cannot be read is set aside under a new key, and never overwritten.
"""

import json
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any

from dashboard.saving import scenes
from dashboard.saving.links import pack, unpack
from dashboard.saving.scenes import Codec, Saved
from dashboard.state import Scene
from model.formats import as_json

SET_ASIDE = "unread"
MOST_UNPACKED = 200_000_000  # bytes
MOST_NUMBERS = 2_000_000  # in a bulky part. More would find no room, and would be slow to try.
LONGEST_ENTRY = 5_000_000  # characters, which is about all that a browser allows a tab


class Storage:
    """The server's copy of a tab's entries. `write` passes changes to the browser, where empty text removes one."""

    def __init__(self, entries: Mapping[str, str], write: Callable[[dict[str, str]], None]) -> None:
        self._entries = dict(entries)
        self._write = write
        self._stored_parts: dict[str, object] = {}  # by key, the bulky content that is already there

    def __contains__(self, kind: str) -> bool:
        return kind in self._entries

    @property
    def unread(self) -> dict[str, str]:
        """The entries that were set aside, by key."""
        return {key: text for key, text in self._entries.items() if key.startswith(SET_ASIDE)}

    def entries_for(self, codec: Codec, scene: Scene) -> dict[str, str | None]:
        """The entries to write so as to keep this scene, with None for one that is too large. This can be slow."""
        scene = codec.for_reload(scene)
        without_bulk = {**scene, **dict.fromkeys(codec.bulky)}
        light = scenes.describe(codec, without_bulk)
        parts = [name for name in codec.bulky if scene[name] is not None]
        entries: dict[str, str | None] = {codec.kind: pack(scenes.FORMAT.encode(light | {"parts": parts}))}
        for name, count_numbers in codec.bulky.items():
            key = f"{codec.kind} {name}"
            if scene[name] is self._stored_parts.get(key, ...):
                continue
            self._stored_parts[key] = scene[name]
            if scene[name] is None:
                entries[key] = ""
            elif count_numbers(scene[name]) > MOST_NUMBERS:
                entries[key] = None
            else:
                part = scenes.describe(codec, {**without_bulk, name: scene[name]})[name]
                entries[key] = pack(as_json(part).encode())
        return entries

    def keep(self, entries: Mapping[str, str | None]) -> list[str]:
        """Write entries to the tab. Returns the keys of those that are too large to try, which are removed."""
        too_large = [key for key, text in entries.items() if text is None or len(text) > LONGEST_ENTRY]
        self._write({key: "" if key in too_large else text or "" for key, text in entries.items()})
        return too_large

    def read(self, codec: Codec, restore: Callable[[Saved], None]) -> bool:
        """Hands a lab's stored scene to `restore`, and returns whether all its parts were there.

        If the scene cannot be used, it is set aside and a ValueError says why.
        """
        try:
            content = self._unpacked(codec.kind)
            parts = {name: self._part(f"{codec.kind} {name}") for name in codec.bulky if name in content["parts"]}
            with scenes.FORMAT.decoded(json.dumps(content | parts).encode()) as saved:
                restore(saved)
        except (ValueError, KeyError, TypeError) as error:
            self._set_aside(codec.kind, *(f"{codec.kind} {name}" for name in codec.bulky))
            raise ValueError(str(error)) from None
        return None not in parts.values()

    def _part(self, key: str) -> Any:
        try:
            return self._unpacked(key)
        except ValueError, KeyError:
            self._set_aside(key)
            return None

    def _unpacked(self, key: str) -> Any:
        text = self._entries[key]
        try:
            return json.loads(unpack(text, MOST_UNPACKED))
        except ValueError, RecursionError:
            raise ValueError("What this tab had stored is damaged.") from None

    def _set_aside(self, *keys: str) -> None:
        for key in filter(self._entries.__contains__, keys):
            names = (f"{SET_ASIDE} {number} {key}" for number in count(1))
            new_key = next(name for name in names if name not in self._entries)
            self._entries[new_key] = self._entries.pop(key)
            self._write({key: "", new_key: self._entries[new_key]})
