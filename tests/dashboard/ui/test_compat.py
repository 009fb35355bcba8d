"""Each reach into Panel's privates still does what it is there for."""

import re
from pathlib import Path
from types import SimpleNamespace

import nbformat
import panel as pn
import panel_material_ui as pmui
import param
from bokeh.document import Document
from bokeh.server.session import ServerSession
from nbclient import NotebookClient
from panel.models.esm import DataEvent
from panel.util import edit_readonly

import dashboard
from dashboard.ui import compat
from dashboard.ui.components.upload import Upload


class Echo(compat.Component):
    count = param.Integer()

    JS = "export function render() { /* ours */ }"
    CSS = "b { color: red }"

    def receive(self, message):
        self.send(message * 2)


def test_a_component_has_its_script_and_style_and_is_never_echoed():
    model = Echo().get_root(Document())
    assert "/* ours */" in model.esm and Echo.CSS in model.stylesheets
    assert model.data.syncable is False


def test_a_component_receives_and_sends(monkeypatch):
    sent = []
    monkeypatch.setattr(Echo, "_send_event", lambda _self, _kind, data: sent.append(data))
    Echo()._process_event(DataEvent(model=None, data="a"))
    assert sent == ["aa"]


def test_a_box_is_never_echoed():
    assert compat.Box().get_root(Document()).syncable is False


def test_a_prompt_widget_has_no_delay():
    assert pmui.FloatSlider()._debounce > 0 == compat.prompt(pmui.FloatSlider())._debounce


def test_a_page_stops_following_the_busy_flag():
    page = pmui.Page()
    compat.ignore_busy_state(page)
    with edit_readonly(pn.state), pn.state.param.update(busy=True):
        assert not page.busy


def test_an_upload_reports_how_it_ended():
    heard = []
    upload = Upload(lambda *file: heard.append(file), heard.append)
    upload._handle_msg({"status": "error", "error": "too large"})
    upload._handle_msg({"status": "initializing", "type": "status", "total_chunks": 10**6})
    assert len(heard) == 2 and all("over 50 MB" in why for why in heard)


def test_a_visit_is_connected_while_its_session_has_a_socket():
    assert isinstance(ServerSession.connection_count, property)
    assert compat.is_connected(SimpleNamespace(session=SimpleNamespace(connection_count=1)))
    assert not compat.is_connected(compat.current_visit())


def test_a_lab_displays_with_no_set_up_and_its_widgets_do_not_each_hold_material():
    cells = [
        "from dashboard import PlanningLab; PlanningLab()",
        "import panel as pn; pn.config.comms = 'colab'; PlanningLab()",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    in_jupyter, in_colab = NotebookClient(notebook, timeout=180).execute().cells
    assert len(str(in_jupyter.outputs)) < 2_000_000
    assert "warpglassMaterial" not in str(in_colab.outputs)  # its outputs are frames, which share nothing
    assert "Bokeh.embed" in in_colab.outputs[-1].data["text/html"]


def test_a_hosts_own_sign_in_page_is_told_from_panels(monkeypatch):
    assert compat.has_stock_sign_in()
    monkeypatch.setattr(pn.auth.BasicLoginHandler, "_login_template", object())
    assert not compat.has_stock_sign_in()


def test_no_other_module_reaches_into_privates():
    reach = re.compile(
        r"(?<!self)(?<!cls)(?<!super\(\))\._(?!_|asdict|fields|replace)\w+|\b_(esm|stylesheets|handle_msg)\b"
    )
    sources = [path for path in Path(dashboard.__file__).parent.rglob("*.py") if path.name != "compat.py"]
    assert [path.name for path in sources if reach.search(path.read_text("utf-8"))] == []
