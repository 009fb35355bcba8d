import re

import pytest

from dashboard import KernelLab, LessonLab, PlanningLab
from dashboard.lessons.reader import read_lesson
from dashboard.lessons.shelf import BUILT_IN
from dashboard.lessons.view import LessonView
from dashboard.saving import links

LESSON = r"""
title = "Ponds"
lab = "reward"

[scene]
rows = 6
walls = [[0, 3, 3, 3]]
water = [[5, 5]]

[[step]]
title = "Round the wall"
do = "Look."
notice = "It *goes* round."
equations = ['\frac{L}{2} = \value{likelihood}']
scene = { paths = [[[0, 0], [0, 6]]], method = "MaxEnt" }
answer = { slip = 0.2 }
"""


def test_a_lecturers_file_sets_its_scene_and_answer():
    lessons = LessonLab(LESSON.encode())
    lab = lessons.lab
    assert (lab.rows, lab.method, lab.slip, lab.grid.walls.sum()) == (6, "MaxEnt", 0, 4) and (4, 3) in lab.paths[0]
    assert "<em>goes</em>" in lessons.current.html and '<mn data-reading="likelihood">' in lessons.current.html
    lessons.show_answer()
    assert lab.slip == 0.2 and lab.drawing.terrain == {(5, 5): "water"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_letter_case_and_encoding_do_not_matter(encoding):
    typed = LESSON.replace("title", "Title").replace('"reward"', '"Reward"').replace("MaxEnt", "maxent")
    typed = typed.replace("rows", "Rows").replace("\n", "\r\n") + "# café"
    assert read_lesson(typed.encode(encoding)).steps == read_lesson(LESSON.encode()).steps


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Ponds"', "“Ponds”", "line 2"),
        ('"reward"', '"chem"', "one of planning, reward"),
        ("notice", "notise", "Step 1 cannot be used: 'notise' is not one of"),
        ('do = "Look."', "", "lacks 'do'"),
        ("[[step]]", "[step]", "each under [[step]]"),
        ("rows = 6", "rows = 600", "at most 64"),
        ("rows", "height", "The lesson's scene cannot be used: 'height' is not one of"),
        ("MaxEnt", "Deep", "Deep"),
        ("[0, 6]", "[0, 3]", "is a wall"),
        ("[5, 5]", "[0, 0, 9999, 9999]", "that a board can hold"),
        ("likelihood", "luck", "no value 'luck'"),
        (r"\frac", r"\frax", r"unknown command, \frax"),
        (r"'\frac{L}{2} = \value{likelihood}'", r'"\frac{L}{2}"', "single quotes"),
        ("[[5, 5]]", "[5, 5, 5, 6]", "The lesson's scene cannot be used: water must be a list of blocks"),
        ("[[5, 5]]", "[[6, 0, 9, 9]]", "water has the block [6, 0, 9, 9], which is wholly off the board"),
        ("[[[0, 0], [0, 6]]]", "[[0, 0], [0, 6]]", "Step 1's scene cannot be used: paths must be a list of paths"),
        ("{ slip = 0.2 }", '"It goes round."', "Step 1's answer cannot be used: It must be a table of changes"),
        ("{ slip = 0.2 }", "{ slip = 2 }", "Step 1's answer cannot be used: Number parameter"),
        ("{ slip = 0.2 }", "[1]", "Step 1's answer cannot be used: It must be a table"),
        ("{L}{2} =", "{L}{2}} =", "a brace without its partner"),
        (r"\frac{L}{2} = \value{likelihood}", r"\frac{L}", "lacks an argument"),
        (r"\frac{L}{2}", "$L$", "no dollar signs"),
        ("[scene]", 'hide = ["all"]\n[scene]', "'all' cannot be hidden"),
    ],
)
def test_a_fault_is_named_and_the_open_lesson_stays(old, new, cause):
    lessons = LessonLab(lesson="planning", step=2)
    with pytest.raises(ValueError, match=re.escape(cause)):
        lessons.open(LESSON.replace(old, new).encode())
    assert (lessons.lesson, lessons.step) == ("planning", 2)


def test_a_lessons_text_runs_no_script_and_fetches_nothing():
    hostile = "<img src=x onerror=f()> ![](http://example.org/a.png) [a](javascript:f())"
    text = LESSON.replace("Look.", hostile).replace("Round the wall", hostile)
    html = (
        read_lesson(text.replace(r"\frac{L}{2}", r"\href{javascript:f()}{x} \text{<img src=x>}").encode()).steps[0].html
    )
    assert "<img" not in html and 'href="javascript' not in html


def test_a_shared_link_can_be_a_scene():
    kernel = KernelLab(dataset="Sine", a0=9)
    kernel.add_point(0, 5)
    link = "http://localhost:5006/dashboard?lab=kernel" + links.fragment(kernel.codec, kernel.scene)
    step = 'title = "b"\ndo = "c"\nnotice = "d"\nanswer = { a0 = 2 }'
    lessons = LessonLab(f'title = "a"\nlab = "kernel"\nscene = "{link}"\n[[step]]\n{step}'.encode())
    lessons.show_answer()
    assert (lessons.lab.dataset, lessons.lab.a0, lessons.lab.y[-1]) == ("Sine", 2, 5)


def test_a_folder_adds_lessons_and_a_saved_one_opens_without_it(tmp_path, monkeypatch, caplog):
    (tmp_path / "10-more.toml").write_text(LESSON)
    (tmp_path / "7-Ponds.TOML").write_text(LESSON)
    (tmp_path / "broken.toml").write_text("title =")
    with monkeypatch.context() as patch:
        patch.setenv("WARPGLASS_LESSONS", str(tmp_path))
        lessons = LessonLab(lesson="ponds")
    assert len(lessons.problems) == 1 and lessons.problems[0].startswith("broken.toml was left out")
    assert caplog.messages == lessons.problems and list(lessons.lessons)[7:] == ["ponds", "more"]
    lessons.lab.discount, elsewhere = 0.7, LessonLab()
    elsewhere.open(lessons.scene_file())
    assert elsewhere.current.title == "Round the wall" and elsewhere.lab.discount == 0.7


def test_a_saved_scene_opens_though_its_lesson_would_not_pass_proofreading():
    lessons = LessonLab()
    lessons.open(LessonLab(LESSON.encode()).scene_file().replace(b"[[5, 5]]", b"[[9, 9]]"))
    assert lessons.lab.drawing.terrain == {(9, 9): "water"}


def test_going_back_finds_a_step_as_it_was_left():
    lessons = LessonLab()
    lessons.lab.stroke("penalty", [(0, 0)])
    lessons.go("planning", 2)
    assert lessons.lab.reward[0, 0] == 0
    lessons.go("planning", 1)
    assert lessons.lab.reward[0, 0] == -2
    lessons.reset()
    assert lessons.lab.reward[0, 0] == 0
    with pytest.raises(ValueError, match="steps 1 to 4, not 9"):
        lessons.go("deep", 9)


def test_painting_adds_up_and_survives_undo_and_a_file():
    lab, other = PlanningLab(), PlanningLab()
    for tool in ("reward", "reward", "wall"):
        lab.stroke(tool, [(1, 1)])
    assert lab.grid.walls[1, 1] and lab.reward[1, 1] == 0
    lab.undo()
    other.open(lab.scene_file())
    assert other.reward[1, 1] == 4 and not other.grid.walls.any()


@pytest.mark.parametrize(
    "second", [LESSON.replace("Round the wall", "Edited"), BUILT_IN["planning"].text], ids=["same lab", "other"]
)
def test_a_second_file_opens_while_the_first_is_on_show(second):
    lessons = LessonLab(LESSON.encode())
    view = LessonView(lessons)
    lessons.lab.slip = 0.3
    lessons.open(second.encode())
    assert lessons.current.title != "Round the wall" and lessons.current.html in view._guide.html
    assert lessons.lab.slip == 0


def test_without_the_menu_a_lesson_is_the_only_one():
    assert LessonLab(lesson="deep", step=4).neighbour(1) == ("bound", 1)
    assert LessonLab(lesson="deep", step=4, hide=["menu"]).neighbour(1) is None


def test_each_step_has_its_own_undo():
    lessons = LessonLab()
    lessons.lab.stroke("penalty", [(0, 0)])
    lessons.go("planning", 2)
    assert not lessons.lab.can_undo
    lessons.go("planning", 1)
    lessons.lab.undo()
    assert lessons.lab.scene == lessons.current.scene and not lessons.lab.can_undo


def test_show_me_and_a_new_version_of_the_file_can_be_undone():
    lessons = LessonLab(LESSON.encode())
    lessons.lab.discount = 0.7
    for replace_work in (lessons.show_answer, lambda: lessons.open(LESSON.replace("Look.", "See.").encode())):
        replace_work()
        assert lessons.lab.discount == 0.9
        lessons.lab.undo()
        assert lessons.lab.discount == 0.7
