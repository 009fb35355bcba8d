"""After any run of edits, a lab's file and link give the same screen, and undo walks back through each."""

import gc
import json

import numpy as np
import pandas as pd
import pytest

from dashboard import ArmLab, CompareLab, KernelLab, LessonLab, PlanningLab, RewardLab, history
from dashboard.bks.kernel.datasets import DATASETS
from dashboard.irl.catalogue import METHODS, WORLDS
from dashboard.irl.compare.sweep import Sweep
from dashboard.irl.reward.lenses import LENSES
from dashboard.labs import LABS
from dashboard.saving import links
from dashboard.ui import controls
from dashboard.ui.bindings import Bindings
from model import irl
from tests.dashboard.lessons.test_lessons import LESSON

RING = irl.MDP(np.stack([np.eye(6), np.roll(np.eye(6), 1, 1)], 1))
TRIANGLE = irl.Network([(0, 1), (1, 2), (2, 0), (0, 2)], [1, 1, 1, 3])


def pick(rng, choices):
    choices = list(choices)
    return choices[rng.integers(len(choices))]


def stroke(rng):
    row, column = rng.integers(5, size=2).tolist()
    return [(row, column), (row, column + 1), (row, column + 2)]


def setting(name, choices):
    return lambda lab, rng: setattr(lab, name, pick(rng, choices))


def a_table(lab, rng):
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=9), "a": rng.random(9), "b": rng.random(9)})
    lab.set_table(table.mask(table == table.a[2]).to_csv(index=False).encode(), "a")


def a_finished_sweep(lab, rng):
    row = {"world": lab.world, "method": "GPIRL", "demonstrations": 2, "seed": 0, "transfer_regret": rng.random()}
    lab.edit({"sweeps": {**lab.sweeps, (lab.world, lab.size): Sweep(lab.world, lab.size, 2, [row | {"error": None}])}})


def in_the_step(lessons, rng):
    pick(rng, EDITS[type(lessons.lab)])(lessons.lab, rng)


PRIORS = [setting("a0", [1, 2.5, 30]), setting("r", [1, 3]), setting("method", ["gp", "local"])]
EDITS = {
    RewardLab: [
        *[lambda lab, rng: lab.stroke(pick(rng, lab.param.tool.objects), stroke(rng))] * 4,
        lambda lab, rng: lab.clear(),
        lambda lab, rng: lab.param.update(rows=pick(rng, [8, 20]), slip=rng.random() / 2, size=8),
        lambda lab, rng: setattr(lab, "world", pick(rng, lab.offered_worlds)),
        lambda lab, rng: lab.set_task(irl.Task(RING, rng.random((6, 2))), irl.Demos([[(0, 1), (1, 0)]])),
        lambda lab, rng: lab.open(b"..#.....\n.~......\n" * 4),
        lambda lab, rng: lab.new_world(),
        lambda lab, rng: lab.read_paths_as(bool(rng.integers(2))),
        lambda lab, rng: lab.set_task(TRIANGLE, TRIANGLE.trips([[0, 1, 2]], turns=bool(rng.integers(2)))),
        lambda lab, rng: lab.open(b"id,time,x,y\na,0,0.5,0\na,1,2.5,1\nb,0,2,0.5\nb,1,0,2\n", kind="tracks", side=4),
        setting("method", METHODS),
        setting("lens", LENSES),
        setting("overlays", [[], ["value"], ["policy", "rollout"]]),
        setting("focus", [(1, 2), None]),
    ],
    KernelLab: [
        *PRIORS,
        a_table,
        lambda lab, rng: lab.use_columns(["day", "a"], "b"),
        lambda lab, rng: lab.set_data(rng.random(8), rng.random(8)),
        lambda lab, rng: setattr(lab, "dataset", pick(rng, lab.offered_datasets)),
        lambda lab, rng: lab.add_point(rng.random(lab.x.shape[1:]), rng.random()),
        lambda lab, rng: lab.remove_point(pick(rng, [0, -1])),
        lambda lab, rng: lab.add_outlier(),
        lambda lab, rng: lab.reset_points(),
        setting("outliers", ["auto", "keep"]),
        setting("query", [-40.0, 0.25]),
        setting("rivals", [[], ["Stationary GP"]]),
    ],
    ArmLab: [
        *PRIORS,
        setting("movements", [20, 90]),
        setting("target_x", [0, 1.5]),
        setting("task", ["Figure of eight"]),
    ],
    PlanningLab: [
        *[lambda lab, rng: lab.stroke(pick(rng, lab.param.tool.objects), stroke(rng))] * 3,
        lambda lab, rng: lab.clear(),
        setting("discount", [0.6, 0.8]),
    ],
    CompareLab: [
        a_finished_sweep,
        lambda lab, rng: lab.transfer(),
        lambda lab, rng: lab.new_world(),
        setting("world", WORLDS),
        setting("size", [8, 12]),
        setting("n_seeds", [2, 20]),
    ],
    LessonLab: [
        *[in_the_step] * 4,
        lambda lab, rng: lab.go(pick(rng, ["planning", "inverse", "bandwidth", "arm"]), pick(rng, [1, 2])),
        lambda lab, rng: lab.open(LESSON.replace("Ponds", pick(rng, "AB")).encode()),
        lambda lab, rng: lab.show_answer(),
        lambda lab, rng: lab.reset(),
    ],
}


def screen(lab):
    """What a person sees, read from the lab's public names and not through its codec."""
    seen = {name: getattr(lab, name) for name in lab.settings}
    match lab:
        case RewardLab():
            seen |= {"paths": lab.paths, "features": lab.task.features.tolist(), "walls": lab.case.walls.tolist()}
            seen |= {"own_trips": None, "has_trips": lab.case.has_trips}  # the first is off screen in other worlds
        case KernelLab():
            points = lab.points
            seen |= {"x": lab.x.tolist(), "y": lab.y.tolist(), "labels": points.labels, "left out": points.n_left_out}
        case PlanningLab():
            seen |= {"reward": lab.reward.tolist(), "walls": lab.grid.walls.tolist()}
        case CompareLab():
            seen |= {"curves": lab.table.transfer_regret.tolist(), "label": lab.sweep and lab.sweep.label}
        case LessonLab():
            seen |= {"lesson": lab.lessons[lab.lesson].text, "lab": screen(lab.lab)}
    return seen


def follow_link(fragment, lab):
    with links.decoded(fragment) as link:
        lab.restore(link["scenes"][0])
    return lab


@pytest.fixture
def no_fits(monkeypatch):
    monkeypatch.setattr("dashboard.irl.run.Run._fit", lambda *_: None)


def test_every_lab_is_covered():
    assert set(EDITS) == {entry.load() for entry in LABS.values()}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", EDITS)
def test_any_run_of_edits_is_saved_and_undone(kind, seed, no_fits):
    rng = np.random.default_rng(seed)
    lab = kind()
    states = [(screen(lab), lab.scene_file())]
    for _ in range(25):
        try:
            pick(rng, EDITS[kind])(lab, rng)
        except ValueError:
            assert (screen(lab), lab.scene_file()) == states[-1]
        if (screen(lab), lab.scene_file()) != states[-1] or len(lab.history.past) == len(states):
            states.append((screen(lab), lab.scene_file()))
        opened = kind()
        opened.open(lab.scene_file())
        assert screen(opened) == screen(follow_link(links.fragment(lab.codec, lab.scene), kind())) == screen(lab)

    assert len(states) > 8
    for state in reversed(states[:-1]):
        lab.undo()
        assert (screen(lab), lab.scene_file()) == state
    assert not lab.can_undo
    for state in states[1:]:
        lab.redo()
        assert (screen(lab), lab.scene_file()) == state


def test_a_saved_file_keeps_what_is_off_screen_and_an_export_does_not(tmp_path):
    kernels = KernelLab(np.arange(6) + 0.4321, np.arange(6))
    kernels.dataset = "Peak"
    rewards = RewardLab(irl.Task(RING, np.eye(6) * 0.4321))
    rewards.world = "Your map"
    for lab in (kernels, rewards):
        lab.save(tmp_path / "all.json")
        lab.export(tmp_path / "shared.json")
        with links.decoded(links.fragment(lab.codec, lab.scene)) as link:
            assert ".4321" not in json.dumps(link) + (tmp_path / "shared.json").read_text()
        assert ".4321" in (tmp_path / "all.json").read_text()
        assert not lab.codec.own_data(lab.scene)


def test_a_link_to_own_data_has_neither_other_columns_nor_removed_points():
    lab = KernelLab()
    lab.set_table(pd.DataFrame({"x": np.arange(9.0), "name": "Secret", "y": [0.4321, "Secret", *range(7)]}))
    lab.remove_point(0)
    shared = lab.scene_file(on_screen=True).decode()
    assert "Secret" not in shared and ".4321" not in shared and lab.codec.own_data(lab.scene)


def test_a_link_leaves_the_work_that_it_does_not_mention():
    lab = KernelLab(np.arange(6), np.arange(6))
    follow_link(links.fragment(lab.codec, KernelLab(dataset="Sine").scene), lab)
    lab.dataset = "Your data"
    assert lab.y.tolist() == list(range(6))


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (LessonLab, "step", 99),
        (LessonLab, "lesson", "nope"),
        (RewardLab, "world", "Your task"),
        (RewardLab, "focus", (0.5, 1)),
        (KernelLab, "dataset", "Your data"),
        (KernelLab, "query", float("nan")),
    ],
)
def test_a_refused_value_does_not_stick(kind, name, value):
    lab = kind()
    before = getattr(lab, name)
    with pytest.raises(ValueError):
        setattr(lab, name, value)
    assert getattr(lab, name) == before and not lab.can_undo


def test_one_drag_of_a_slider_is_one_step_of_undo(monkeypatch):
    monkeypatch.setattr(history, "monotonic", lambda: now)
    lab = PlanningLab()
    bind = Bindings(lab)
    slider = controls.slider(bind, "slip")
    for now, slider.value in ((0, 0.1), (0.1, 0.2), (0.2, 0.3), (9, 0.4)):  # noqa: B007
        assert lab.slip == slider.value
    lab.undo()
    assert slider.value == 0.3
    lab.undo()
    assert (slider.value, lab.can_undo) == (0, False)


@pytest.mark.parametrize("kind", EDITS)
def test_a_view_leaves_nothing_behind(kind, no_fits):
    def watchers():
        return sum(len(each) for by_kind in lab.param.watchers.values() for each in by_kind.values())

    lab = kind()
    before = watchers()
    views = [lab.__panel__() for _ in range(2)]
    gc.collect()
    assert (watchers(), len(lab.followers)) == (before, 2)
    views.clear()
    gc.collect()
    assert not lab.followers


def test_results_can_be_changed_in_place_without_touching_another_lab():
    for kind, result in (
        (RewardLab, lambda lab: lab.fit.reward),
        (ArmLab, lambda lab: lab.motion.angles),
        (KernelLab, lambda lab: lab.regressor.outlier_scores_),
    ):
        one, other = kind(), kind()
        expected = result(other).copy()
        result(one)[:] = 0
        np.testing.assert_array_equal(result(other), expected)


def test_every_data_set_survives_a_file():
    for name in DATASETS:
        lab, opened = KernelLab(dataset=name), KernelLab()
        lab.add_outlier()
        opened.open(lab.scene_file())
        assert screen(opened) == screen(lab)
