import io
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from model import irl
from model.irl.readers import guess_roles
from model.tables import Doubt, Table

METRES_A_DEGREE = 111_195


def walkers(count=3, length=20, seed=0):
    """They walk at the same time, far apart."""
    rng = np.random.default_rng(seed)
    who, t = np.divmod(np.arange(count * length), length)
    x, y = rng.normal(1, 0.3, (2, count, length)).cumsum(2).reshape(2, -1)
    return pd.DataFrame({"who": who, "t": t, "x": x, "y": y + 40 * who})


def csv(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def routes(tracks):
    return sorted(path.tolist() for path in tracks.paths)


def assert_possible(grid, demos):
    for path in demos.paths:
        for (state, action), (following, _) in pairwise(path):
            assert grid.task.mdp.transitions[state * 5 + action, following] == 1


def doubt_about(source, **options):
    with pytest.raises(Doubt) as raised:
        irl.read_tracks(source, **options)
    assert "=" not in raised.value.cause
    return raised.value


EXPECTED = routes(irl.read_tracks(walkers(), episode="who"))


@pytest.mark.parametrize("name", ["animal_id", "individual-local-identifier", "ship", "Vogel"])
@pytest.mark.parametrize("form", ["in blocks", "by time", "shuffled", "in turn", "untimed"])
def test_episodes_are_found_under_any_name(name, form):
    frame = walkers().assign(mood=np.arange(60) // 3 % 2)
    frame = {
        "in blocks": frame,
        "by time": frame.sort_values("t"),
        "shuffled": frame.sample(frac=1, random_state=0),
        "in turn": frame.assign(t=range(60)),
        "untimed": frame.drop(columns="t"),
    }[form]
    tracks = irl.read_tracks(csv(frame.rename(columns={"who": name})))
    assert routes(tracks) == EXPECTED and tracks.reading.roles["episode"] == [name]


def test_a_column_that_only_might_tell_episodes_apart_is_asked_about():
    laps = walkers(1).drop(columns="who").assign(lap=np.arange(20) // 10)
    mingled = walkers().assign(t=lambda frame: frame.t + frame.who / 10).sort_values("t")
    for frame, name, count in ((laps, "lap", 2), (mingled, "who", 3), (mingled.eval("y = y - 39 * who"), "who", 3)):
        doubt = doubt_about(frame)
        assert name in doubt.cause
        assert [len(irl.read_tracks(frame, **options).paths) for options in doubt.choices.values()] == [count, 1]


@pytest.mark.parametrize("columns", [["x", "y"], ["t", "x", "y"]])
def test_jumps_without_a_label_are_asked_about(columns):
    frame = walkers()[columns]
    assert {"split": True} in doubt_about(frame).choices.values()
    assert routes(irl.read_tracks(frame, split=True)) == EXPECTED


@pytest.mark.parametrize(
    "labels", [["1.1", "1.10", "1.2"], ["7", "07", "007"], [f"2024013109300000{n}" for n in "123"]]
)
def test_labels_stay_labels(labels):
    tracks = irl.read_tracks(csv(walkers().assign(who=np.repeat(labels, 20))), episode=0)
    assert routes(tracks) == EXPECTED and tracks.fixes()["who"].unique().tolist() == labels


def test_an_id_that_counts_each_tracks_points_is_no_label():
    frame = walkers().rename(columns={"who": "trackid", "t": "track_point_id"})
    assert irl.read_tracks(frame).reading.roles["episode"] == ["trackid"]


def test_labels_that_differ_only_in_case_are_asked_about():
    assert "spell them alike" in doubt_about(walkers(1).assign(animal=["Fox"] + ["fox"] * 19)).cause


@pytest.mark.parametrize(
    "forms",
    [
        {"date": "%Y-%m-%d", "time": "%H:%M"},
        {"Uhrzeit": "%H:%M:%S", "Datum": "%d.%m.%Y"},
        {"UTC Date": "%m/%d/%Y", "UTC Time": "%I:%M %p"},
        {"date": "%Y%m%d", "time": "%H%M"},
        {"recorded": "%d %b %Y %H:%M"},
    ],
)
def test_dates_and_times_order_a_shuffled_walk(forms):
    stamps = pd.date_range("2024-01-13", periods=20, freq="7h")
    frame = pd.DataFrame({"x": range(20), "y": 0, **{name: stamps.strftime(form) for name, form in forms.items()}})
    tracks = irl.read_tracks(csv(frame.sample(frac=1, random_state=0)), cell_size=1)
    assert routes(tracks) == [[[0, column] for column in range(20)]]


def test_times_that_would_scramble_a_walk_are_asked_about():
    frame = walkers(1).assign(animal="a", time=np.arange(20) * 5 % 12)
    assert {"time": False} in doubt_about(frame).choices.values()


def test_columns_by_word_by_position_or_by_question():
    named = walkers().rename(columns={"x": "pos_x", "y": "posY"}).assign(vel_x=1.5, vel_y=0.5)
    assert routes(irl.read_tracks(csv(named))) == EXPECTED
    assert guess_roles(Table.read(named), episode=0)["x"] == ["pos_x"]
    bare = csv(walkers(), header=False, sep=" ")
    assert doubt_about(bare).choices["column 3"] == {"x": "column 3"}
    assert routes(irl.read_tracks(bare, time=1, x=2, y=3)) == EXPECTED


def square(longitude, latitude):
    """Of 1 km."""
    east, north = np.array([[0, 1000, 1000, 0], [0, 0, 1000, 1000]]) / METRES_A_DEGREE
    return np.column_stack([(longitude + east / np.cos(np.radians(latitude)) + 180) % 360 - 180, latitude + north])


@pytest.mark.parametrize(
    ("names", "place"),
    [
        (["longitude", "latitude"], (179.995, -40)),
        (["location-long", "location-lat"], (10, 60)),
        (["LON", "LAT"], (-0.001, 0)),
        (["x", "y"], (10, 60)),
        (["X", "Y"], (-122, 37)),
    ],
)
def test_degrees_are_projected_and_come_back(names, place):
    corners = square(*place)
    tracks = irl.read_tracks(csv(pd.DataFrame(corners, columns=names)), side=21)
    assert tracks.grid.shape == (21, 21) and tracks.cell_size == pytest.approx(50, rel=1e-3)
    np.testing.assert_allclose(tracks.fixes()[["cell_longitude", "cell_latitude"]], corners, atol=2e-5)


def test_what_may_be_degrees_is_asked_about():
    frame = pd.DataFrame({"x": [10.1, 12.2, 14.3], "y": [50.1, 52.2, 53.3]})
    sizes = [irl.read_tracks(frame, **options).cell_size for options in doubt_about(frame).choices.values()]
    assert sizes[0] > 10_000 and sizes[1] < 1


def test_gpx():
    points = "".join(f'<trkpt lat="{y}" lon="{x}"><ele>5</ele></trkpt>' for x, y in square(10, 60))
    content = f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk>{f"<trkseg>{points}</trkseg>" * 2}</trk></gpx>'
    tracks = irl.read_tracks(content.encode(), cell_size=100)
    assert tracks.grid.shape == (11, 11) and len(tracks.paths) == 2


@pytest.mark.parametrize("false", [[0], [20], [49], [20, 21], [3, 30], list(range(6))])
def test_false_fixes_do_not_set_the_scale(false):
    frame = pd.DataFrame({"id": 1, "x": np.linspace(5e5, 5e5 + 100, 50), "y": np.linspace(6e6, 6e6 + 80, 50)})
    frame.loc[false, ["x", "y"]] = 0
    tracks = irl.read_tracks(frame)
    assert tracks.cell_size < 4 and list(tracks.reading.left_out) == false and len(tracks.paths) == 1
    assert irl.read_tracks(frame, keep_far=True).cell_size > 1e5


def test_a_real_excursion_and_a_distant_track_are_kept():
    rest = np.random.default_rng(0).normal(size=(200, 2))
    away = np.linspace((100, 0), (1000, 0), 10)
    for labels in (1, [1] * 200 + [2] * 10):
        frame = pd.DataFrame(np.vstack([rest, away]), columns=["x", "y"]).assign(track=labels)
        assert irl.read_tracks(frame).reading.left_out == {}


def test_each_fix_joins_its_cell_and_reward():
    frame = walkers().sample(frac=1, random_state=1).assign(reward="mine")
    frame.iloc[4, 2] = np.nan
    tracks = irl.read_tracks(b"Walkers\n" + csv(frame))
    fixes = tracks.fixes(10.0 * np.arange(tracks.grid.walls.size))
    assert list(fixes.index) == list(range(3, 63)) and fixes["who"].tolist() == frame["who"].tolist()
    assert tracks.reading.left_out == {1: "it is above the header", 7: "it has no position"}
    assert (tracks.reading.n_episodes, tracks.reading.n_rows) == (3, 59)
    used = fixes[fixes.left_out == ""]
    assert abs(used[["x", "y"]].to_numpy() - used[["cell_x", "cell_y"]].to_numpy()).max() <= tracks.cell_size / 2
    assert (used["reward"] == "mine").all() and (used.iloc[:, -2] == 10 * used.state).all()


def test_later_tracks_share_the_cells_and_break_where_they_leave():
    first = irl.read_tracks(b"id,x,y\n1,0,0\n1,4,4", cell_size=1)
    later = irl.read_tracks(b"id,x,y\n1,2,0\n1,4,0\n1,6,1\n1,4,3\n1,3,3", like=first)
    assert later.grid is first.grid and later.reading.left_out == {4: "it is off the grid"}
    assert [path.tolist() for path in later.paths] == [[[4, 2], [4, 3], [4, 4]], [[1, 4], [1, 3]]]
    assert [len(path) for path in later.demos.paths] == [2, 1 + first.grid.stays]
    with pytest.raises(ValueError, match="cannot share"):
        irl.read_tracks(b"id,lon,lat\n1,0,0\n1,4,4", like=first)


@pytest.mark.parametrize(("scale", "degrees"), [(1, False), (1e-4, True)])
def test_a_picture_gives_the_tracks_walls_and_features(scale, degrees):
    plan = np.full((1000, 1000), 255, np.uint8)
    plan[:800, 520:522] = 0  # a thin wall down from the top, at x = 5.2
    Image.fromarray(plan).save(picture := io.BytesIO(), "PNG")
    extent = np.array([0, 10, 0, 10]) * scale
    x, y = np.array([[2.5, 8.5, 8.5, 6.5, 4.5, 5.5, 2.5], [8.5, 8.5, 2.5, 2.5, 2.5, 3.5, 2.5]]) * scale
    bare = irl.read_tracks(pd.DataFrame({"id": 1, "x": x, "y": y}), side=10, extent=extent, degrees=degrees)
    tracks = bare.with_walls(picture.getvalue(), extent).with_feature("ink", picture.getvalue(), extent)
    assert np.argwhere(tracks.grid.walls).tolist() == [[row, 5] for row in range(8)]
    assert tracks.reading.left_out == {0: "its track is cut off before it makes a step", 5: "its cell is a wall"}
    assert len(tracks.paths) == 1 and [8, 5] in tracks.paths[0].tolist()  # broken at the top, and round the end
    assert_possible(tracks.grid, tracks.demos)
    assert tracks.grid.terrain["ink"][:, :5].sum() == tracks.grid.terrain["ink"][8:].sum() == 0
    assert tracks.grid.terrain["ink"][:8, 5].mean() == pytest.approx(0.02, abs=0.012)
