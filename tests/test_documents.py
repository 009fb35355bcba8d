"""The notebooks and the manual's code run."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]
CODE = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if CODE.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("name", ["reward_lab", "kernel_lab"])
def test_notebook_is_stored_without_output_and_runs(name):
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    NotebookClient(notebook, timeout=180).execute()
    assert any("application/vnd.holoviews_exec.v0+json" in output.get("data", {}) for output in code[0].outputs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page):
    names = {}
    exec("\n".join(CODE.findall(page.read_text("utf-8"))), names)
    assert names.keys() & {"irl", "bks", "RewardLab"}
