"""Files and links of every version open whole. Never rewrite a fixture."""

import json
from pathlib import Path

import pytest

from dashboard.labs import LABS
from dashboard.saving import links, scenes

FIXTURES = Path(__file__).parents[2] / "fixtures"


def opened(name):
    content = (FIXTURES / name).read_bytes()
    lab = LABS[json.loads(content)["lab"]].load()()
    lab.open(content)
    return lab


def holds(new, old):
    """Whether all that an old file says is in the new one."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    return new == old


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*-scene-*.json")), ids=lambda path: path.stem)
def test_a_scene_of_any_version_is_saved_again_with_all_that_it_held(path):
    saved_again = json.loads(opened(path.name).scene_file())
    with scenes.FORMAT.decoded(path) as old:
        assert holds(saved_again, old | {"version": scenes.FORMAT.version})


def test_what_scenes_of_version_1_held():
    reward = opened("reward-scene-1.json")
    assert (reward.world, reward.task.mdp.n_states, len(reward.drawings["Your map"].paths)) == ("Your task", 6, 3)
    kernels = opened("kernel-scene-1.json")
    assert (len(kernels.x), kernels.y[-1], kernels.a0) == (250, 5, 7.25)
    kernels.dataset = "Your data"
    assert kernels.y.tolist() == [1, 2, 3]
    lessons = opened("lessons-scene-1.json")
    assert (lessons.current.title, lessons.lab.reward[4, 4]) == ("Value goes round walls", -2)
    lessons = opened("own-lesson-scene-1.json")
    assert (lessons.current.title, lessons.lab.focus) == ("Round the wall", (2, 1))


@pytest.mark.parametrize("version", [1, 2])
def test_a_link_of_any_version_opens(version):
    labs = {}
    with links.decoded((FIXTURES / f"link-{version}.txt").read_text()) as link:
        for saved in link["scenes"]:
            labs[saved["lab"]] = LABS[saved["lab"]].load()()
            labs[saved["lab"]].restore(saved)
    assert (labs["kernel"].dataset, labs["kernel"].y[-1]) == ("Sine", 3)
    if version == 1:  # which held every lab, and what was off screen
        assert labs["kernel"].own.y.tolist() == [0, 1, 4, 9, 16, 25]
        assert (labs["arm"].target_x, labs["compare"].n_seeds, labs["lessons"].lab.a0) == (0.5, 3, 9)
        reward = labs["reward"]
        assert (reward.rows, reward.drawing.terrain[2, 2], reward.own.coordinates[0, 0]) == (10, "mud", 100.5)
        assert reward.drawings["Binary world"].paths == (((0, 0), (0, 1)),)


def test_demonstrations_with_a_gap_which_version_1_allowed_keep_every_step():
    lab = LABS["reward"].load()()
    lab.open(
        (FIXTURES / "reward-scene-1.json").read_bytes().replace(b"[[[0, 1], [1, 1], [2, 0]]]", b"[[[0, 1], [4, 0]]]")
    )
    assert [path.tolist() for path in lab.fit.demos.paths] == [[[0, 1]], [[4, 0]]]


@pytest.mark.parametrize("cut", range(8, 12))
def test_a_link_that_is_cut_anywhere_says_so(cut):
    with pytest.raises(ValueError, match="cut short"):
        links.decoded((FIXTURES / "link-2.txt").read_text().strip()[:-cut])
