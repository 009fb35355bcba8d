"""What a reload brings back."""

import asyncio

import numpy as np
import pandas as pd
import pytest

from dashboard.keeper import Keeper
from dashboard.saving import storage
from dashboard.saving.storage import Storage
from tests.dashboard.lessons.test_lessons import LESSON


class Tab:
    """A page without its browser."""

    def __init__(self):
        self.entries = {}
        self.written = []
        self._load()

    def lab(self, kind):
        return self.keeper.lab(kind)

    def save(self):
        asyncio.run(self.keeper.save())

    def reload(self):
        self.save()
        self._load()

    def _load(self):
        self.warnings = []
        self.keeper = Keeper(on_change=list, warn=self.warnings.append)
        self.keeper.attach(Storage(self.entries, self._write))

    def _write(self, entries):
        self.written = list(entries)
        self.entries = {key: text for key, text in (self.entries | entries).items() if text}


@pytest.fixture
def tab():
    tab = Tab()
    tab.lab("reward").stroke("wall", [(0, 0)])
    return tab


def test_a_full_kernel_lab_comes_back_and_undo_does_not_reach_the_example(tab):
    x = np.linspace(0, 1, 20_000)
    tab.lab("kernel").set_data(x, np.sin(x))
    tab.lab("kernel").add_outlier()
    tab.reload()
    tab.lab("reward").undo()
    assert len(tab.lab("kernel").x) == 20_001 and (0, 0) in tab.lab("reward").drawing.walls and not tab.warnings


def test_a_table_keeps_its_menus_and_left_out_rows_apart_from_added_points(tab):
    days = pd.date_range("2024-01-01", periods=6)
    table = pd.DataFrame({"day": days, "wait": days - days[0], "site": list("abcdef"), "y": [1, 2, "lost", 4, 5, 6.5]})
    tab.lab("kernel").set_table(table)
    before = tab.lab("kernel").points
    tab.lab("kernel").add_point(1, 9)
    tab.reload()
    lab = tab.lab("kernel")
    lab.reset_points()
    assert (lab.y.tolist(), lab.points.left_out, lab.columns) == ([1, 2, 4, 5, 6.5], before.left_out, ["day", "y"])
    pd.testing.assert_frame_equal(lab.table.frame, table, check_dtype=False, check_index_type=False)


def test_bulky_data_are_written_once(tab):
    tab.lab("kernel").set_data(range(9), range(9))
    tab.save()
    tab.lab("kernel").a0 = 9
    tab.save()
    assert tab.written == ["kernel"]


def test_a_damaged_entry_costs_only_itself_and_is_never_overwritten(tab):
    tab.lab("kernel").a0 = 9
    tab.save()
    damaged = tab.entries["kernel"] = tab.entries["kernel"][:-9]
    tab.reload()
    tab.lab("kernel").a0 = 2
    assert "could not be read back" in tab.warnings[0]
    tab.reload()
    assert list(tab.keeper.unread.values()) == [damaged]
    assert tab.lab("kernel").a0 == 2 and (0, 0) in tab.lab("reward").drawing.walls


def test_data_that_find_no_room_are_announced_and_the_rest_is_kept(tab, monkeypatch):
    monkeypatch.setattr(storage, "LONGEST_ENTRY", 3000)
    lab = tab.lab("kernel")
    lab.add_point(0, 7)
    lab.set_data(*np.random.default_rng(0).random((2, 900)))
    tab.save()
    assert "no room" in tab.warnings[0]
    tab.reload()
    assert tab.lab("kernel").y[-1] == 7 and "Open their file again" in tab.warnings[0]


def test_every_step_of_a_lesson_keeps_its_work(tab):
    lessons = tab.lab("lessons")
    lessons.lab.stroke("penalty", [(0, 0)])
    lessons.go("planning", 2)
    tab.reload()
    lessons = tab.lab("lessons")
    assert lessons.step == 2
    lessons.go("planning", 1)
    assert lessons.lab.reward[0, 0] == -2 and not lessons.lab.can_undo


def test_a_lecturers_edit_shows_after_a_reload_and_a_faulty_one_loses_no_work(tab, tmp_path, monkeypatch):
    monkeypatch.setenv("WARPGLASS_LESSONS", str(tmp_path))
    (path := tmp_path / "7-ponds.toml").write_text(LESSON)
    tab.lab("lessons").go("ponds")
    tab.save()
    path.write_text(LESSON.replace("Ponds", "Lakes").replace("rows = 6", "rows = 7"))
    tab.reload()
    lessons = tab.lab("lessons")
    assert (list(lessons.lessons)[7:], lessons.lessons[lessons.lesson].title, lessons.lab.rows) == (
        ["ponds"],
        "Lakes",
        7,
    )

    lessons.lab.slip = 0.3
    path.write_text("title =")
    tab.reload()
    assert tab.lab("lessons").lesson == "planning"
    path.write_text(LESSON)
    tab.reload()
    tab.lab("lessons").go("ponds")
    assert tab.lab("lessons").lab.slip == 0.3
