"""What a server does to its whole process, and so is tested in another."""

import difflib
import json
import re
import subprocess
import sys
from collections import defaultdict
from itertools import count
from pathlib import Path

import panel as pn
from bokeh.core.json_encoder import serialize_json
from bokeh.document import Document
from panel.io.resources import Resources, bundle_resources
from panel.io.state import set_curdoc
from param import concrete_descendents

from dashboard import app_hooks
from dashboard.labs import LABS
from dashboard.ui import compat


def in_new_process(check):
    command = [sys.executable, "-c", f"from {__name__} import *; {check.__name__}()"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr[-3000:]


def whole_page():
    """All that a browser gets for a page with every lab, with ids and generated names in order of appearance."""
    from dashboard.page import page

    document = Document()
    with set_curdoc(document):
        frame = page()
        frame.main = [*frame.main, *(pn.panel(entry.load()()) for entry in LABS.values())]
        frame.server_doc(document)
        files = bundle_resources(document.roots, Resources(mode="server"))
    text = serialize_json(document.to_json(deferred=False))
    numbers = defaultdict(count().__next__)
    text = re.sub(r"\bp\d{4,}\b|(?<=[A-Za-z])\d{5}\b|[0-9a-f]{32}|[0-9a-f-]{36}", lambda id: str(numbers[id[0]]), text)
    return json.dumps(json.loads(text), indent=0).splitlines(), len(document.models), files.js_files, files.css_files


def pages_are_the_same():
    for entry in LABS.values():
        entry.load()
    plain = whole_page()
    compat.speed_up_pages()
    for _ in range(2):  # the second has what the first left to share
        quick = whole_page()
        assert quick[0] == plain[0], "\n".join(difflib.unified_diff(plain[0], quick[0]))[:2000]
        assert quick[1:] == plain[1:]


def no_lab_brings_a_component():
    app_hooks._define_components()
    known = concrete_descendents(compat.Component)
    for entry in LABS.values():
        entry.load()
    assert "Guide" in known and concrete_descendents(compat.Component) == known


def test_the_speed_ups_change_nothing_that_a_browser_gets():
    in_new_process(pages_are_the_same)


def test_a_page_knows_the_components_of_labs_that_nobody_has_opened():
    in_new_process(no_lab_brings_a_component)
