"""Every reach into Panel's or Bokeh's privates from Python. `components/compat.js` has those in the browser.

tests/dashboard/ui/test_compat.py and test_app_hooks.py check each, so that an upgrade which breaks one says so.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple
from weakref import WeakSet

import bokeh.model.util
import bokeh.plotting._renderer
import panel as pn
import panel.auth
import panel_material_ui as pmui
from bokeh.core.has_props import HasProps, MetaHasProps
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.core.property.singletons import Intrinsic, Undefined
from bokeh.core.property.wrappers import PropertyValueContainer
from bokeh.core.serialization import Serializer
from bokeh.document import Document
from bokeh.model import Model
from bokeh.models import LayoutDOM
from bokeh.plotting._renderer import pop_visuals
from panel.custom import JSComponent
from panel.io.resources import Resources
from panel.util import edit_readonly
from panel_material_ui.base import MaterialComponent

_lab_documents: WeakSet[Document] = WeakSet()
_material_model = MaterialComponent._get_model
PLAIN = (str, int, float, type(None))

if TYPE_CHECKING:  # Panel is untyped here, and a class with an untyped base would pass with any attribute

    class Displayable:
        """What mypy takes for Panel's Viewer."""

        def __panel__(self) -> pn.Column: ...

        def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any: ...

else:
    Displayable = pn.viewable.Viewer


def output_without_material(lab: Any, stand_in: str) -> tuple[dict, dict]:
    """A notebook's output in which each widget holds the script `stand_in`, as do those that are added later.

    Each would otherwise hold all of Material, and ask a CDN for fonts that no lab needs.
    """
    view = lab._create_view()
    render = view._render_model

    def note_and_render(doc: Document, comm: Any) -> LayoutDOM:
        _lab_documents.add(doc)
        return render(doc, comm)

    def get_model(widget: Any, doc: Document, *args: Any, **kwargs: Any) -> LayoutDOM:
        model = _material_model(widget, doc, *args, **kwargs)
        if doc in _lab_documents:
            model.update(esm=stand_in, bundle="warpglass", css_bundle=None)
        return model

    view._render_model = note_and_render
    MaterialComponent._get_model = get_model
    return view._repr_mimebundle_()


class Component(JSComponent):
    """A script in the browser. Parameters flow only towards it, and it answers by message."""

    JS: ClassVar[str] = ""
    CSS: ClassVar[str] = ""
    _bundle_path = None  # or Panel would search the disk for one, several times for each instance

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._esm = cls.JS
        cls._stylesheets = [cls.CSS] if cls.CSS else []

    def receive(self, message: Any) -> None:
        """Override it to get what the script passes to `model.send_msg`."""

    def send(self, message: str) -> None:
        """Send a message, which the script gets as a "msg:custom" event."""
        self._send_msg(message)

    def _handle_msg(self, data: Any) -> None:
        self.receive(data)

    def _get_properties(self, doc: Document | None) -> dict[str, Any]:
        properties = super()._get_properties(doc)
        properties["data"].syncable = False  # or a notebook would echo every change back to Python
        return properties


class Box(pn.Column):
    """A Column that, in a notebook, does not echo new children to Python. That message would cut the connection."""

    def _get_model(self, doc: Document, *args: Any, **kwargs: Any) -> LayoutDOM:
        model = super()._get_model(doc, *args, **kwargs)
        model.syncable = bool(doc.session_context)  # a served page must hear of new children, to theme their plots
        return model


class WatchedFileInput(pmui.FileInput):
    """Tells how an upload ended. Material's own stays silent about a file that is too large, or raises."""

    def on_refused(self) -> None:
        """Called if the file is too large, or the browser cannot read it."""

    def on_finished(self) -> None:
        """Called once the whole file is in `value`."""

    def _handle_msg(self, message: dict[str, Any]) -> None:
        announced_size = message.get("total_chunks", 0) * self.chunk_size
        if message["status"] == "error" or announced_size > 2 * self.max_file_size:
            self.on_refused()
            return
        super()._handle_msg(message)
        if message["status"] == "finished":
            self.on_finished()


def prompt[W: pn.widgets.WidgetBase](widget: W) -> W:
    """Pass a widget's changes on at once. Panel would wait up to 50 ms; the labs merge changes themselves."""
    widget._debounce = 0
    return widget


def has_stock_sign_in() -> bool:
    """False if the host has brought a page of their own, with `--basic-login-template`."""
    return pn.auth.BasicLoginHandler._login_template is pn.auth.BASIC_LOGIN_TEMPLATE


def accepts(sign_in: pn.auth.BasicLoginHandler, name: str, password: str) -> bool:
    """Whether the name and password are among those that the server was started with."""
    return sign_in._validate(name, password)


def ignore_busy_state(page: pmui.Page) -> None:
    """Detach the page from Panel's busy flag, each change of which would walk the whole page."""
    with edit_readonly(page):
        page.busy = False
    while page._busy_watchers:
        pn.state.param.unwatch(page._busy_watchers.pop())
    page._watch_busy = lambda: None  # or it would begin again when displayed


def current_visit() -> Any:
    """The session of the visitor who is being served, for `is_connected`. None in a notebook."""
    return pn.state.curdoc and pn.state.curdoc.session_context


def is_connected(visit: Any) -> bool:
    """Whether the visitor's tab is open. Bokeh's own notice that a session has ended is up to half a minute late."""
    session = getattr(visit, "session", None)
    return bool(session and session.connection_count)


def speed_up_pages() -> None:
    """Make pages quicker to build. It changes Bokeh and Panel for the whole process, so only a server calls it."""
    _skip_unset_properties()
    _skip_unused_glyphs()
    _share_resource_lists()
    _share_class_definitions()


def _skip_unset_properties() -> None:
    """A model has up to 150 properties, of which a handful are set.

    Bokeh works out the default of every other one whenever it builds, walks or sends the model.
    """
    HasProps.__init__ = _init_model
    HasProps.properties_with_values = _properties_with_values
    HasProps.themed_values = lambda model: model.__dict__.get("__themed_values__")
    HasProps._overridden_defaults = classmethod(cache(HasProps._overridden_defaults.__func__))  # type: ignore[arg-type]
    PropertyDescriptor._get = _value_or_default
    bokeh.model.util.visit_immediate_value_references = _visit_references


def _skip_unused_glyphs() -> None:
    """Each renderer would get two more glyphs, for states that no plot here can be in."""

    def visuals(*args: Any, prefix: str = "", **options: Any) -> Any:
        return None if prefix in ("nonselection_", "muted_") else pop_visuals(*args, prefix=prefix, **options)

    bokeh.plotting._renderer.pop_visuals = visuals


def _share_resource_lists() -> None:
    """For every page, Panel would search the disk for the files of some 200 components."""
    search = Resources.extra_resources
    found: dict[tuple, list[str]] = {}

    def extra_resources(self: Resources, files: list[str], kind: str) -> None:
        key = kind, self.mode, pn.state.rel_path, repr(pn.state._extensions)
        if key not in found:
            extras: list[str] = []
            search(self, extras, kind)
            found[key] = extras
        files.extend(each for each in found[key] if each not in files)

    Resources.extra_resources = extra_resources


def _share_class_definitions() -> None:
    """Every page begins by describing the classes of all of Panel's components, which never change."""
    describe = Serializer._encoders[MetaHasProps]
    described: dict[type, dict[str, Any]] = {}

    def encode(kind: type[HasProps], serializer: Serializer) -> Any:
        if kind in described:
            serializer.add_ref(kind, {"id": kind.__qualified_model__})
            return described[kind]
        definition = describe(kind, serializer)
        if "extends" not in definition:  # or else it depends on what this message has described before
            described[kind] = definition
        return definition

    Serializer._encoders[MetaHasProps] = encode


class Defaults(NamedTuple):
    """The defaults of one kind of Bokeh model. Others, such as empty lists, are never sent, and are made when read."""

    shared: dict[str, Any]  # those that cannot be changed in place
    own: list[str]  # the names of those that each model must be given at once


@cache
def _defaults(kind: Any) -> Defaults:
    blank = object.__new__(kind)
    given = {name: each.default for name, each in kind.properties(_with_props=True).items()}
    given |= kind._overridden_defaults()
    shared = {}
    own = []
    for name, default in given.items():
        descriptor = kind.lookup(name)
        if descriptor.has_unstable_default(blank):
            is_empty = default in ([], {}, set())
            if not (is_empty and isinstance(descriptor.class_default(kind), PropertyValueContainer)):
                own.append(name)
        elif isinstance(default, PLAIN) and isinstance(value := descriptor.class_default(kind), PLAIN):
            shared[name] = value
    return Defaults(shared, own)


def _init_model(model: HasProps, **properties: Any) -> None:
    super(HasProps, model).__init__()
    vars(model).update(_property_values={}, _unstable_default_values={}, _unstable_themed_values={})
    for name, value in properties.items():
        if value is not Undefined and value is not Intrinsic:
            setattr(model, name, value)
    for name in _defaults(model.__class__).own:
        getattr(model, name)
    model._initialized = True


def _value_or_default(descriptor: PropertyDescriptor, model: HasProps) -> Any:
    name = descriptor.name
    if name in model._property_values:
        return model._property_values[name]
    shared = _defaults(model.__class__).shared
    if name in shared and name not in (model.themed_values() or ()):
        return shared[name]
    return descriptor._get_default(model)


def _names_with_values(model: HasProps) -> set[str]:
    return {*model._property_values, *model._unstable_default_values, *(model.themed_values() or ())}


def _properties_with_values(model: HasProps, *, include_defaults: bool = True, **options: Any) -> dict[str, Any]:
    names = model.properties() if include_defaults else _names_with_values(model)
    return model.query_properties_with_values(
        lambda each: each.name in names and each.serialized, include_defaults=include_defaults, **options
    )


def _visit_references(value: Any, visitor: Callable[[Model], None]) -> None:
    """Calls `visitor` with each model that `value` holds, but not with those that they hold."""
    if isinstance(value, HasProps):
        names = _names_with_values(value) & value.properties_with_refs().keys()
        waiting = [getattr(value, name) for name in names]
    else:
        waiting = [value]
    for each in waiting:  # which grows as it is read
        if isinstance(each, PLAIN):
            continue
        if isinstance(each, list | tuple):
            waiting.extend(each)
        elif isinstance(each, dict):
            waiting.extend(each.items())
        elif isinstance(each, Model):
            visitor(each)
        else:
            bokeh.model.util.visit_value_and_its_immediate_references(each, visitor)
