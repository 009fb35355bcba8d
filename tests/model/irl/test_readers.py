import io

import gymnasium
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import expit

from model import irl
from model.irl.readers import is_map, pictures
from model.tables import Doubt

GRID = irl.read_map(b"...#\n.~..\n....")


@pytest.mark.parametrize("seed", range(8))
def test_demonstrations_survive_a_shuffled_table_in_any_form(seed):
    rng = np.random.default_rng(seed)
    paths = [GRID.route(*GRID.cells[rng.choice([0, 1, 2, 4, 7, 8, 11], 2, replace=False)]) for _ in range(5)]
    expected, frames = [path[: len(cells) - 1] for path, cells in zip(GRID.demos(paths).paths, paths, strict=True)], []
    for number, (cells, steps) in enumerate(zip(paths, expected, strict=True)):
        row, column = np.transpose(cells)
        place = [{"State": row * 4 + column}, {"X": column, "y": 2 - row}, {"row": row, "COL": column}][seed % 3]
        actions = {"action": [*steps[:, 1], None]} if seed % 2 else {}
        frames.append(pd.DataFrame({"Episode": f"run {number}", "time": np.arange(len(row)) * 2.5, **place, **actions}))
    shuffled = pd.concat(frames).sample(frac=1, random_state=seed).sort_values("Episode", kind="stable")
    demos = irl.read_demos(shuffled.to_csv(index=False, sep=";", decimal=",").encode(), GRID)
    assert [path.tolist() for path in demos.paths] == [path.tolist() for path in expected]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,0,\na,1,\nb,0,\nb,2,", "Episode b, row 4: no action leads from state 0 to 2"),
        ("a,0,2\na,1,0", "Episode a, row 2: action 2 never leads from state 0 to 1"),
        ("a,2,\na,3,", r"row 3: cell \(0, 3\) is a wall"),
        ("a,0,\na,,\na,0,", "row 3: state is empty"),
        ("a,0,\na,1.5,", "no whole number"),
        ("a,0,\na,12,", "not from 0 to 11"),
        ("a,0,7", "action 7 is not from 0 to 4"),
        ("a,0,\n,1,", "Row 3: episode is empty"),
    ],
)
def test_a_bad_row_is_named(rows, message):
    with pytest.raises(ValueError, match=message):
        irl.read_demos(f"episode,state,action\n{rows}".encode(), GRID)


def test_ambiguous_actions_are_named_or_skipped():
    lake, table = irl.MDP.from_gymnasium(gymnasium.make("FrozenLake-v1")), b"state,action\n9,\n10,1\n14,"
    with pytest.raises(ValueError, match="Row 2: several actions lead from state 9 to 10"):
        irl.read_demos(table, lake)
    assert irl.read_demos(table, lake, skip_ambiguous=True).paths[0].tolist() == [[10, 1]]


@pytest.mark.parametrize(
    ("name", "ends"), [("FrozenLake-v1", [5, 7, 11, 12, 15]), ("CliffWalking-v1", [47]), ("Taxi-v3", [0, 85, 410, 475])]
)
def test_gymnasium_keeps_its_numbers_and_ends(name, ends):
    env = gymnasium.make(max(each for each in gymnasium.registry if each.startswith(name[:-1])))
    mdp = irl.MDP.from_gymnasium(env)
    assert np.flatnonzero(mdp.terminal).tolist() == ends
    expected = np.zeros(mdp.n_states)
    for chance, successor, *_ in env.unwrapped.P[1][3]:  # FrozenLake lists some twice
        expected[successor] += chance
    np.testing.assert_allclose(mdp.transitions[[mdp.n_actions + 3]].toarray()[0], expected)


@pytest.mark.parametrize("seed", range(5))
def test_tracks_become_connected_paths_through_their_points_in_any_units(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(60, 2)).cumsum(0)
    points[[7, 8, 40]] = np.nan
    frame = pd.DataFrame({"id": np.arange(60) // 30, "x": points[:, 0], "y": points[:, 1]})
    tracks, moved = irl.read_tracks(frame, side=12), irl.read_tracks(frame * 1000 + 5e6, side=12)
    assert max(tracks.grid.shape) == 12
    for path, other, seen in zip(tracks.demos.paths, moved.demos.paths, np.split(points, 2), strict=True):
        np.testing.assert_array_equal(path, other)
        np.testing.assert_array_equal(
            path, tracks.grid.demos([tracks.grid.cells[path[: 1 - tracks.grid.stays, 0]]]).paths[0]
        )
        assert np.nanmax(abs(seen[:, None] - tracks.centres[path[:, 0]]).max(2).min(1)) <= tracks.cell_size / 2 + 1e-9


@pytest.mark.parametrize(
    ("table", "paths"),
    [
        ("Participant,Trial,state\n1,1,0\n1,1,1\n2,1,2\n2,1,6", [[0], [2]]),
        ("id,time,state\n1,0,0\n2,1,1\n3,2,2", [[0, 1]]),
        ("time,state\n23:59:58,0\n23:59:59,1\n00:00:01,2", [[0, 1]]),
        ("time,state\n10:00:02,2\n10:00:00,0\n10:00:01,1", [[0, 1]]),
    ],
)
def test_what_tells_episodes_apart_and_orders_them(table, paths):
    assert [path[:, 0].tolist() for path in irl.read_demos(table.encode(), GRID).paths] == paths


def png(array, mode="L"):
    Image.fromarray(array).convert(mode).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


WALLS = np.array([[1, 0, 1], [0, 0, 1]], bool)
PIXELS = np.uint8(255) * ~WALLS


@pytest.mark.parametrize(
    "content",
    [b"#.#\n..#", b"\xef\xbb\xbf\r\n# #\r\n  #\r\n\r\n", b"1,0,1\n0,0,1\n", b"1 0 1\n0 0 1", b"# . #\n. . #",
     b"1.0,0.0,1.0\n0.0,0.0,1.0", b",0,1,2\n0,1,0,1\n1,0,0,1", b"My maze\n\n#.#\n..#", b"X_X\n__X  ",
     png(PIXELS), png(PIXELS, "RGB"), png(PIXELS, "1"), png(np.dstack([0 * PIXELS, ~PIXELS]), "RGBA"),
     png(PIXELS.repeat(10, 0).repeat(10, 1))],
    ids=lambda content: repr(content[:12]),
)  # fmt: skip
def test_maps(content):
    np.testing.assert_array_equal(irl.read_map(content, side=3).walls, WALLS)
    assert is_map(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"Narrow corridor\n#####\n#...#\n#####", True),
        (b"State of the row, y\nS..#\n...G", True),
        (b"LEVEL ONE\nSFFF\nFHFG", True),
        (b"x,y\n0,1\n1,0\n1,1", False),
        (b"x y\n0 1\n1 0\n1 1", False),
        (b"a b\n0 1\n1 0\n1 1", False),
        (b"state\n0\n1\n1\n11\n10", False),
        (b"1 0.5 2.5\n2 0.7 2.1", False),
        (b"1 -0.5 2.5\n2 0.7 2.1", False),
        (b"0,0\n0,1\n1,2", False),
        (b"pos_x,pos_y\n1.5,2\n2.5,3", False),
        (b"who,x\nfox,1\nowl,2\n---", False),
    ],
)
def test_a_map_is_told_from_a_table(content, expected):
    assert is_map(content) == expected


def test_moving_ai():
    content = b"type octile\r\nheight 2\r\nwidth 3\r\nmap\r\nT.@\r\nGSW\r\n"
    grid = irl.read_map(content)
    assert is_map(content) and (grid.walls == WALLS).all() and list(grid.terrain) == ["S"]
    with pytest.raises(ValueError, match="2 rows of 3"):
        irl.read_map(content[:-4])


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF"])
@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (150, 250), (255, 0)])
def test_a_thin_wall_still_divides_a_shrunken_plan(kind, ink, paper):
    plan = np.full((600, 800), paper, np.uint8)
    rows = np.arange(600)
    plan[rows, 200 + rows // 2] = plan[rows, 201 + rows // 2] = ink
    Image.fromarray(plan).save(content := io.BytesIO(), kind)
    options = {}
    if ink > paper:
        with pytest.raises(Doubt, match="dark") as raised:
            irl.read_map(content.getvalue(), side=64)
        options = raised.value.choices["the walls are light"]
    grid = irl.read_map(content.getvalue(), side=64, **options)
    assert grid.shape == (48, 64) and grid.walls.sum() <= 72
    with pytest.raises(ValueError, match="Walls cut"):
        grid.route((0, 0), (0, 63))


def test_features_from_a_table():
    grid = irl.read_features(b"X;Y;Height;time\n0;0;2,5;1\n3;1;-1;2", GRID)
    assert (list(grid.terrain), grid.terrain["Height"][[2, 1, 0], [0, 3, 0]].tolist()) == (
        ["water", "Height", "time"],
        [2.5, -1, 0],
    )
    with pytest.raises(ValueError, match="Row 2: the cell is listed more than once"):
        irl.read_features(b"state,height\n1,2\n1,3", GRID)


def test_truths_are_features_and_words_are_asked_about():
    table = b"row,column,mud,note\n0,0,True,deep\n1,1,False,dry"
    with pytest.raises(Doubt, match="'note' holds words") as raised:
        irl.read_features(table, GRID)
    grid = irl.read_features(table, GRID, **raised.value.choices["leave it out"])
    assert np.argwhere(grid.terrain["mud"]).tolist() == [[0, 0]]


def test_a_path_breaks_where_a_step_is_skipped():
    lake = irl.MDP.from_gymnasium(gymnasium.make("FrozenLake-v1"))
    demos = irl.read_demos(b"state,action\n8,2\n9,\n10,1\n14,", lake, skip_ambiguous=True)
    assert [path.tolist() for path in demos.paths] == [[[8, 2]], [[10, 1]]]
    assert (list(demos.reading.left_out), demos.reading.n_episodes) == ([3], 1)


def test_impossible_moves_reveal_the_episodes():
    table = b"Maus,state\na,0\na,1\na,2\nb,8\nb,9\nb,10"
    for demos in (irl.read_demos(table, GRID), irl.read_demos(table, GRID, episode=False, split=True)):
        assert [path[:, 0].tolist() for path in demos.paths] == [[0, 1], [8, 9]]


def test_bad_maps(monkeypatch):
    monkeypatch.setattr(pictures, "MOST_PIXELS", 100)
    prose, large = b"1\nThe quick brown fox", png(np.zeros((11, 10), np.uint8))
    for content, message in (
        (b"", "1 to"),
        (prose, "look like a map"),
        (png(PIXELS)[:45], "cut short"),
        (large, "100 pixels"),
    ):
        with pytest.raises(ValueError, match=message):
            irl.read_map(content)


def test_maxent_on_action_features_at_discount_0_is_logistic_regression():
    x, rng = np.arange(10.0), np.random.default_rng(0)
    features = np.stack([np.zeros((10, 2)), np.column_stack([np.ones(10), x])], axis=1)
    states = rng.integers(10, size=500)
    actions = rng.random(500) < expit(0.4 * states - 2)
    task = irl.Task(irl.MDP(np.full((10, 2, 10), 0.1), 0), features)
    fit = irl.fit(irl.MaxEnt(prior=False), task, irl.Demos([np.column_stack([states, actions])]))
    scores = features[states, 1] * (actions - expit(features[states, 1] @ fit.coefficients))[:, None]
    np.testing.assert_allclose(scores.sum(0), 0, atol=1e-4)
    np.testing.assert_allclose(fit.standard_errors, np.sqrt(np.diag(np.linalg.inv(scores.T @ scores))), rtol=1e-6)
