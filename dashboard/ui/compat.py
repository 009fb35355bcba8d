"""Every reach into Panel's or Bokeh's privates from Python. `components/compat.js` has those in the browser.

tests/dashboard/test_compat.py checks each, so that an upgrade which breaks one says so.
"""

from typing import TYPE_CHECKING, Any, ClassVar, TypeVar
from weakref import WeakSet

import panel as pn
import panel.auth
import panel_material_ui as pmui
from bokeh.document import Document
from bokeh.models import LayoutDOM
from panel.custom import JSComponent
from panel.util import edit_readonly
from panel_material_ui.base import MaterialComponent

W = TypeVar("W", bound=pn.widgets.WidgetBase)
_lab_documents: WeakSet[Document] = WeakSet()
_material_model = MaterialComponent._get_model

if TYPE_CHECKING:  # Panel is untyped here, and a class with an untyped base would pass with any attribute

    class Displayable:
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

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._esm = cls.JS
        cls._stylesheets = [cls.CSS] if cls.CSS else []

    def receive(self, message: Any) -> None:
        """Gets what the script passes to `model.send_msg`."""

    def send(self, message: str) -> None:
        self._send_msg(message)

    def _handle_msg(self, data: Any) -> None:
        self.receive(data)

    def _get_properties(self, doc: Document | None) -> dict[str, Any]:
        properties = super()._get_properties(doc)
        properties["data"].syncable = False  # or a notebook would echo every change back to Python
        return properties


class Box(pn.Column):
    """In a notebook, a Column would echo new children back to Python, in a message so large that it cuts the link."""

    def _get_model(self, doc: Document, *args: Any, **kwargs: Any) -> LayoutDOM:
        model = super()._get_model(doc, *args, **kwargs)
        model.syncable = bool(doc.session_context)  # a served page must hear of new children, to theme their plots
        return model


class WatchedFileInput(pmui.FileInput):
    """Tells how an upload ended. Material's own stays silent about a file that is too large, or raises."""

    def on_refused(self) -> None: ...

    def on_finished(self) -> None: ...

    def _handle_msg(self, message: dict[str, Any]) -> None:
        announced_size = message.get("total_chunks", 0) * self.chunk_size
        if message["status"] == "error" or announced_size > 2 * self.max_file_size:
            self.on_refused()
            return
        super()._handle_msg(message)
        if message["status"] == "finished":
            self.on_finished()


def prompt(widget: W) -> W:
    """Pass a widget's changes on at once. Panel would wait up to 50 ms; the labs merge changes themselves."""
    widget._debounce = 0
    return widget


def has_stock_sign_in() -> bool:
    """False if the host has brought a page of their own, with `--basic-login-template`."""
    return pn.auth.BasicLoginHandler._login_template is pn.auth.BASIC_LOGIN_TEMPLATE


def accepts(sign_in: pn.auth.BasicLoginHandler, name: str, password: str) -> bool:
    return sign_in._validate(name, password)


def ignore_busy_state(page: pmui.Page) -> None:
    """Each change of Panel's busy flag would walk the whole page, twice per message."""
    with edit_readonly(page):
        page.busy = False  # with Panel 1.9, a plain value replaces the link to the flag
    watchers = getattr(page, "_busy_watchers", [])  # later versions watch it, and would begin again when displayed
    while watchers:
        pn.state.param.unwatch(watchers.pop())
    page._watch_busy = lambda: None


def current_visit() -> Any:
    """What `is_connected` takes. None in a notebook."""
    return pn.state.curdoc and pn.state.curdoc.session_context


def is_connected(visit: Any) -> bool:
    """Bokeh's own notice that a session has ended comes up to half a minute late."""
    session = getattr(visit, "session", None)
    return bool(session and session.connection_count)
