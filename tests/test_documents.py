"""The notebooks and the manual's code run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from dashboard import LessonLab

ROOT = Path(__file__).parents[1]
CODE = re.compile(r"```python\n(.*?)```", re.DOTALL)
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if CODE.search(page.read_text("utf-8"))]


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_notebook_is_stored_without_output_and_stays_small_when_run(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    NotebookClient(notebook, timeout=180).execute()
    shown = [output.get("data", {}) for cell in code for output in cell.outputs]
    assert any("application/vnd.holoviews_exec.v0+json" in data for data in shown)
    assert len(nbformat.writes(notebook).encode()) < 2_000_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(CODE.findall(page.read_text("utf-8"))), names)
    assert names.keys() & {"irl", "bks", "RewardLab", "LessonLab", "bowl"}


def test_the_manuals_lesson_opens():
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "teaching.md").read_text("utf-8"), re.DOTALL)[1]
    lessons = LessonLab(text.encode())
    lessons.show_answer()
    assert lessons.lab.fit.reward[lessons.lab.grid.terrain["mud"].ravel() > 0].max() < lessons.lab.fit.reward.mean()


def test_a_world_and_a_model_take_one_file_and_one_line_each(tmp_path):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    for package in ("model", "dashboard"):
        shutil.copytree(ROOT / package, tmp_path / package)
    catalogue = tmp_path / "dashboard" / "irl" / "catalogue.py"
    rows = re.findall(r"`(model/\S+py)` \| `(.*)` in `(\w+)`", page)
    for (path, line, menu), code in zip(rows, CODE.findall(page), strict=True):
        (tmp_path / path).write_text(code)
        catalogue.write_text(catalogue.read_text("utf-8").replace(f"{menu} = {{", f"{menu} = {{{line}"), "utf-8")
    script = (
        "from dashboard import RewardLab; lab = RewardLab(world='Bowl', method='Quadratic', size=9); "
        "lab.export('run.html'); lab.export('fit.py'); assert lab.reward.argmax() == 40"
    )
    for arguments in (["-c", script], ["fit.py"]):
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True)
