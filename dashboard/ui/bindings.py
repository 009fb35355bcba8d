"""Ties one view to a lab's state, in both directions."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import panel as pn
import panel_material_ui as pmui

from dashboard.state import LabState
from dashboard.ui.compat import prompt


class Bindings:
    """One view's callbacks on a lab. The lab holds them weakly, so they last as long as the view's frame does."""

    def __init__(self, lab: LabState) -> None:
        self.lab = lab
        self._callbacks: list[tuple[Callable[[], object], frozenset[str]]] = []
        lab.followers.add(self)

    def watch(self, callback: Callable[[], object], *names: str) -> None:
        """Call `callback` whenever any of these parameters has changed."""
        self._callbacks.append((callback, frozenset(names)))

    def follow(self, callback: Callable[[], object], *names: str) -> None:
        """Call `callback` now, and whenever any of these parameters has changed."""
        self.watch(callback, *names)
        callback()

    def tell(self, changed: Collection[str]) -> None:
        """The lab calls this with the names of the parameters that have changed."""
        for callback, names in list(self._callbacks):
            if not names.isdisjoint(changed):
                callback()

    def tie(
        self, widgets: Iterable[Any], show: Callable[[], None], set_in_lab: Callable[[], None], names: Collection[str]
    ) -> None:
        """Call `show` when one of these parameters changes, and `set_in_lab` when a person changes a widget."""
        is_passing = False  # a change is on its way in one direction, and must not come back

        def pass_on(change: Callable[[], None]) -> None:
            nonlocal is_passing
            if not is_passing:
                is_passing = True
                try:
                    change()
                finally:
                    is_passing = False

        self.follow(lambda: pass_on(show), *names)
        for widget in widgets:
            prompt(widget).param.watch(lambda _event: pass_on(set_in_lab), "value")

    def two_way[W: pn.widgets.WidgetBase](
        self,
        widget: W,
        name: str,
        to_widget: Callable[[Any], dict[str, Any]] = lambda value: {"value": value},
        to_lab: Callable[[Any], Any] = lambda value: value,
        also: Collection[str] = (),
    ) -> W:
        """Let a widget show and set a parameter. `to_widget` gives its properties, which may depend on `also`."""
        gesture = name if isinstance(widget, pmui.FloatSlider | pmui.IntSlider) else ""

        def show() -> None:
            widget.param.update(to_widget(getattr(self.lab, name)))

        def set_in_lab() -> None:
            if name in self.lab.scene:
                self.lab.edit({name: to_lab(widget.value)}, gesture)
            else:
                setattr(self.lab, name, to_lab(widget.value))

        self.tie([widget], show, set_in_lab, [name, *also])
        return widget
