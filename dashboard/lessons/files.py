"""A learner's place and work in files and links."""

from operator import index

from dashboard.labs import LABS
from dashboard.lessons.reader import Lesson, read_lesson
from dashboard.lessons.shelf import BUILT_IN
from dashboard.lessons.state import Place, opened_name, place_in, step_scene
from dashboard.saving import scenes
from dashboard.saving.scenes import Codec, Saved
from dashboard.state import Scene
from model.formats import Content


def _describe(scene: Scene) -> Content:
    """The work done, and the text of each lesson that was opened or is in use, unless it is one of ours.

    A lesson that `_for_reload` has left out is named, with no text.
    """
    in_use = {scene["lesson"], *(place.lesson for place in scene["work"])}
    texts = {
        name: lesson and lesson.text
        for name, lesson in scene["lessons"].items()
        if lesson is not BUILT_IN.get(name, ...) and (name in in_use or (lesson and not lesson.is_shelved))
    }
    work = [
        {"lesson": place.lesson, "step": place.step, "scene": scenes.describe(_codec(place.lab), done)}
        for place, done in scene["work"].items()
    ]
    return {"texts": texts, "work": work}


def _rebuild(saved: Saved, present: Scene) -> Scene:
    lessons = dict(present["lessons"])
    names = {name: _adopt(name, text, lessons) for name, text in saved["texts"].items() if text is not None}
    name = saved["settings"]["lesson"]
    step = saved["settings"]["step"]
    if name in saved["texts"]:  # a lecturer may have shortened it since, or taken it out of the folder
        name = names.get(name, name if name in lessons else next(iter(lessons)))
        step = min(step, len(lessons[name].steps))

    work = {place: done for place, done in present["work"].items() if (place.lesson, place.step) != (name, step)}
    for entry in saved["work"]:
        lesson = names.get(entry["lesson"], str(entry["lesson"]))
        place = Place(lesson, index(entry["step"]), entry["scene"]["lab"])
        work[place] = _rebuild_work(place.lab, entry["scene"])
    return {"lesson": name, "step": step, "lessons": lessons, "work": work}


def _rebuild_work(kind: str, saved: Saved) -> Scene:
    if not LABS[kind].in_lessons:
        raise ValueError(f"No lesson runs on the {kind} lab.")
    lab = LABS[kind].load()
    blank = lab.default_scene()
    return lab.settled(blank, scenes.rebuild(lab.codec, saved, blank))


def _adopt(name: str, text: str, lessons: dict[str, Lesson]) -> str:
    """Add a saved lesson to `lessons`, and return its name there. If the server offers it too, that version wins."""
    lesson = read_lesson(text.encode(), proofread=False)
    known = lessons.get(name)
    if known and known.is_shelved and (known.title, known.lab) == (lesson.title, lesson.lab):
        return name
    name = opened_name(lesson, lessons)
    lessons[name] = lesson
    return name


def _on_screen(scene: Scene) -> Scene:
    place = place_in(scene)
    shown = _codec(place.lab).on_screen(step_scene(scene))
    return {**scene, "lessons": {place.lesson: scene["lessons"][place.lesson]}, "work": {place: shown}}


def _own_data(scene: Scene) -> str:
    return _codec(place_in(scene).lab).own_data(step_scene(scene))


def _for_reload(scene: Scene) -> Scene:
    """Without the lessons that the server offers, so that a reload shows a lecturer's edits."""
    return {**scene, "lessons": {name: None if each.is_shelved else each for name, each in scene["lessons"].items()}}


def _codec(kind: str) -> Codec:
    return LABS[kind].load().codec


CODEC = Codec(
    "lessons", ("lesson", "step"), _describe, _rebuild, on_screen=_on_screen, own_data=_own_data, for_reload=_for_reload
)
