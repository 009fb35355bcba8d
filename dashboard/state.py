"""What every lab's state has in common: a scene, edits to it, and their history.

A *scene* is all that a person has set, drawn or opened in one lab, as a mapping from parameters' names to values that
never change in place. Undo, files, links, reloads and lessons all deal in whole scenes. Whatever else a lab has, such
as its fit, follows from the scene.
"""

import math
from collections.abc import Collection, Mapping
from typing import Any, ClassVar, Protocol, cast
from weakref import WeakSet

import param

from dashboard.history import History

Scene = Mapping[str, Any]


class Follower(Protocol):
    """What a lab tells of its changes: in practice, a view's `Bindings`."""

    def tell(self, changed: Collection[str]) -> None:
        """Gets the names of the parameters that have changed."""


def content_parameter[T](default: T, doc: str) -> T:
    """A parameter for drawings or data, which only a lab's methods set."""
    return cast(T, param.Parameter(default, doc=doc))


class LabState(param.Parameterized):
    """A lab's parameters, and the history of its scene.

    Assigning to one of the scene's parameters is an edit, as is one `param.update` of several.
    """

    settings: ClassVar[tuple[str, ...]]  # the scene's numbers and choices
    content: ClassVar[tuple[str, ...]] = ()  # its drawings and data

    revision = param.Integer(0, doc="Rises whenever the scene or its history changes.")

    def __init__(self, **params: Any) -> None:
        scene = self.default_scene()
        given = {name: params.pop(name) for name in scene if name in params}
        self.history = History(self.settled(scene, given))
        super().__init__(**params, **_as_parameters(self.scene))
        # Held weakly, so that a view which is no longer displayed leaves nothing behind.
        self.followers: WeakSet[Follower] = WeakSet()
        self.param.watch(self._adopt_assignments, list(scene))
        self.param.watch(self._tell_followers, list(self.param), precedence=1)
        self._follow_scene()

    @classmethod
    def default_scene(cls) -> Scene:
        """The scene that the parameters' defaults make."""
        return _frozen({name: cls.param[name].default for name in (*cls.settings, *cls.content)})

    @classmethod
    def settled(cls, scene: Scene, changes: Scene) -> Scene:
        """`scene` with `changes` and all that they imply, or an error that says what is wrong with them."""
        changes = _frozen(changes)
        param.Parameterized.__init__(object.__new__(cls), **_as_parameters(changes))  # tries them on a stand-in
        for name, value in changes.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise ValueError(f"{name} must be finite, not {value}.")
        return _frozen(cls._completed({**scene, **changes}, changes.keys()))

    @property
    def scene(self) -> Scene:
        return self.history.present

    @property
    def can_undo(self) -> bool:
        return bool(self.history.past)

    @property
    def can_redo(self) -> bool:
        return bool(self.history.future)

    def edit(self, changes: Scene, gesture: str = "") -> None:
        """Make all of the `changes`, given by parameter, as one step of undo. If any is refused, none is made.

        The edits of one drag name the same `gesture`, and are undone together.
        """
        scene = self.settled(self.scene, changes)
        if scene != self.scene:
            self.history.record(scene, gesture)
            self._show_scene()

    def undo(self) -> None:
        """Take back the last edit, if there is one."""
        self.history.undo()
        self._show_scene()

    def redo(self) -> None:
        """Make the last undone edit again, if there is one."""
        self.history.redo()
        self._show_scene()

    def resume(self, history: History[Scene]) -> None:
        """Carry on from another history, as a lesson does at each step. This is no edit, and cannot be undone."""
        self.history = history
        self._show_scene()

    @classmethod
    def _completed(cls, scene: dict[str, Any], named: Collection[str]) -> Scene:
        """Add what a change of the `named` parameters implies for the others, and check the scene as a whole."""
        return scene

    def _follow_scene(self) -> None:
        """Bring whatever is outside the scene up to date with it."""

    def _show_scene(self) -> None:
        """Set the parameters to the scene's values, which tells the followers."""
        with param.parameterized.batch_call_watchers(self):
            outdated = {name: self.scene[name] for name in self._assignments()}
            self.param.update(_as_parameters(outdated), revision=self.revision + 1)
            self._follow_scene()

    def _assignments(self) -> Scene:
        """The parameters' values, where they differ from the scene's."""
        values = _frozen({name: getattr(self, name) for name in self.scene})
        return {name: value for name, value in values.items() if value != self.scene[name]}

    def _adopt_assignments(self, *_events: object) -> None:
        """Turn assignments to parameters into an edit."""
        if assigned := self._assignments():
            try:
                self.edit(assigned)
            finally:
                if self._assignments():  # the assignments were refused, and must not stick
                    self._show_scene()

    def _tell_followers(self, *events: param.parameterized.Event) -> None:
        changed = {event.name for event in events}
        for follower in list(self.followers):
            follower.tell(changed)


class _Choices(tuple[Any, ...]):
    """A list parameter's value, as a scene holds it."""


def _frozen(values: Scene) -> dict[str, Any]:
    return {name: _Choices(value) if isinstance(value, list) else value for name, value in values.items()}


def _as_parameters(scene: Scene) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, _Choices) else value for name, value in scene.items()}
