"""Holds a visitor's labs, and keeps their scenes in the tab's storage, so that a reload brings them back."""

import asyncio
from collections.abc import Callable, Iterable

import panel as pn

from dashboard import spares
from dashboard.history import History
from dashboard.lab import Lab
from dashboard.labs import LABS
from dashboard.saving import scenes
from dashboard.saving.scenes import Saved
from dashboard.saving.storage import Storage


class Keeper:
    """A lab is built, and its stored scene is read, when it is first needed."""

    def __init__(self, on_change: Callable[[], None], warn: Callable[[str], None]) -> None:
        self.touched: set[str] = set()  # the labs that are no longer as they open
        self._seats: dict[str, spares.Seat] = {}
        self._unsaved: set[str] = set()
        self._storage: Storage | None = None
        self._on_change = on_change
        self._warn = warn

    @property
    def unread(self) -> dict[str, str]:
        """The stored entries that could not be read back, by key."""
        return self._storage.unread if self._storage else {}

    def lab(self, kind: str) -> Lab:
        """The visitor's lab of this kind, which is a key of `LABS`."""
        return self._seat(kind).lab

    def view(self, kind: str) -> pn.Column | Lab:
        """What the page shows for that lab."""
        return self._seat(kind).view

    def attach(self, storage: Storage) -> None:
        """Restore the labs from the tab's storage. Call it once the browser has said what that holds."""
        self._storage = storage
        for seat in self._seats.values():
            self._restore(seat.lab)

    async def save(self) -> None:
        """Store the scenes that have changed."""
        while self._storage and self._unsaved:
            lab = self.lab(self._unsaved.pop())
            entries = await asyncio.to_thread(self._storage.entries_for, lab.codec, lab.scene)
            self.warn_of_full(self._storage.keep(entries))

    def warn_of_full(self, keys: Iterable[str]) -> None:
        """Tell the visitor which labs' entries, given by their `keys`, found no room."""
        kinds = {key.split()[0] for key in keys} & LABS.keys()
        if titles := " and ".join(LABS[kind].tab for kind in sorted(kinds)):
            self._warn(
                f"This tab has no room for all the data under {titles}, so a reload would lose some. "
                "To keep them, choose All my work under Save or share."
            )

    def _seat(self, kind: str) -> spares.Seat:
        if kind not in self._seats:
            seat = spares.seat(kind)
            self._seats[kind] = seat
            seat.lab.param.watch(lambda _event: self._note_change(kind), "revision")
            self._restore(seat.lab)
        return self._seats[kind]

    def _note_change(self, kind: str) -> None:
        self.touched.add(kind)
        self._unsaved.add(kind)
        self._on_change()

    def _restore(self, lab: Lab) -> None:
        def start_from(saved: Saved) -> None:
            changes = scenes.rebuild(lab.codec, saved, lab.scene)
            lab.resume(History(lab.settled(lab.scene, changes)))

        if self._storage is None or lab.codec.kind not in self._storage:
            return
        title = LABS[lab.codec.kind].tab
        try:
            if not self._storage.read(lab.codec, start_from):
                self._warn(f"Some of your data under {title} could not be kept over the reload. Open their file again.")
        except ValueError as error:
            self._warn(f"Your work under {title} could not be read back, and is set aside in Save or share. {error}")
