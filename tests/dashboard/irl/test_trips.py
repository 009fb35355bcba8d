import io
import runpy

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from dashboard import RewardLab
from dashboard.irl.drawing import Drawing
from model import irl

GRID = irl.Grid(8, 8)
CROSSING = [GRID.route((0, 0), (7, 7)), GRID.route((7, 6), (1, 0)), GRID.route((7, 0), (0, 7))]
GATHERING = [GRID.route(start, (4, 4)) for start in [(0, 0), (7, 0), (0, 7)]]
TRACKS = b"id,time,x,y\na,0,10.5,0\na,1,12.5,1\na,2,14.5,4\nb,0,14,3.5\nb,1,10,2\nc,0,10.5,4\nc,1,14,0.5\n"
LINKS = b"from,to,minutes\nMill,Quay,4\nMill,=Inn,1\n=Inn,Quay,1\nQuay,Hill,2\n"
PLACES = b"node,x,y\nMill,0,0\n=Inn,1,1\nQuay,2,0\nHill,3,1\n"
VISITS = b"trip,stop\n1,Mill\n1,=Inn\n1,Quay\n2,Hill\n2,Quay\n2,=Inn\n3,Mill\n3,Quay\n3,Hill\n"


def picture():
    Image.new("RGB", (3000, 1500), "green").save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()


def on_the_map(paths, **settings):
    return RewardLab(drawing=Drawing(tuple(map(tuple, paths))), rows=8, columns=8, method="MaxEnt", **settings)


def with_tracks():
    lab = RewardLab(method="MaxEnt")
    lab.open(TRACKS, side=6)
    lab.open(picture(), extent=(9, 15, -1, 5))
    return lab


def with_network():
    lab = RewardLab(method="MaxEnt")
    lab.open(LINKS, both_ways=True)
    lab.open(VISITS)
    lab.open(PLACES)
    return lab


def with_named_turns():
    trips = GRID.trips(CROSSING, turns=lambda before, here, after: "bend" if after - here != here - before else None)
    return RewardLab(GRID.task, trips, method="MaxEnt")


@pytest.mark.parametrize(
    ("paths", "trips", "advice"),
    [
        (CROSSING, False, "its own goal"),
        (CROSSING, True, ""),
        (GATHERING, True, "Share a goal"),
        (GATHERING, False, ""),
    ],
)
def test_the_lab_says_when_the_paths_suit_the_other_reading(paths, trips, advice):
    problem = on_the_map(paths, trips=trips).problem
    assert advice in problem
    assert bool(problem) == bool(advice)


def test_tracks_open_as_trips_and_leave_the_maps_reading_alone():
    lab = with_tracks()
    expected = irl.read_tracks(TRACKS, side=6)
    assert lab.fit.reward == pytest.approx(irl.fit(irl.MaxEnt(), expected.grid.task, expected.trips).reward)
    lab.read_paths_as(trips=False)
    assert isinstance(lab.demos, irl.Demos)
    lab.undo()
    lab.world = "Your map"
    assert not lab.has_trips


def test_a_picture_stays_with_its_tracks_and_out_of_other_worlds_exports():
    lab = with_tracks()
    assert lab.place.extent == (9, 15, -1, 5)
    assert "picture" in lab.codec.own_data(lab.scene)
    lab.world = "Your map"
    assert lab.place.jpeg.encode() not in lab.scene_file(on_screen=True)
    lab.open(TRACKS, kind="tracks")
    assert lab.place is None


def test_on_trips_the_overlays_lead_to_the_last_paths_end():
    lab = on_the_map(CROSSING, trips=True, overlays=["policy", "rollout"], rollout_start=(5, 2))
    policy, rollout = lab.shown_overlays.behaviour(lab.case, lab.fit.reward)
    assert rollout[-1] == GRID.state((0, 7))
    assert policy[42, 1] == pytest.approx(lab.fit.forecast([42], 7).next_state[43])


@pytest.mark.parametrize(
    "make",
    [
        lambda: on_the_map(CROSSING, trips=True),
        lambda: RewardLab(world="Town square", size=8, method="MaxEnt"),
        with_tracks,
        with_network,
        with_named_turns,
    ],
)
def test_a_saved_scene_and_a_script_give_the_same_fit(make, tmp_path):
    lab = make()
    for name in ("scene.json", "fit.py", "run.html", "reward.csv"):
        lab.export(tmp_path / name)
    again = RewardLab()
    again.open(tmp_path / "scene.json")
    assert again.fit.reward == pytest.approx(lab.fit.reward)
    assert again.place == lab.place
    assert runpy.run_path(tmp_path / "fit.py")["fit"].reward == pytest.approx(lab.fit.reward)
    assert pd.read_csv(tmp_path / "reward.csv").reward.to_numpy() == pytest.approx(lab.fit.reward)


def test_a_networks_table_has_its_labels_as_text(tmp_path):
    with_network().export(tmp_path / "reward.csv")
    assert pd.read_csv(tmp_path / "reward.csv").to.tolist()[:2] == ["Quay", "'=Inn"]


def test_trips_that_are_opened_before_their_network_say_what_to_open_first():
    with pytest.raises(ValueError, match="open its table of links first"):
        RewardLab().open(b"trip,node\n1,Mill\n1,Inn\n2,Quay\n2,Hill")


def test_a_network_without_coordinates_is_laid_out_by_its_links():
    line = irl.Network([(state, state + 1) for state in range(9)], np.ones(9))
    along = RewardLab(line).case.coordinates[:, 0]
    assert abs(np.corrcoef(along, range(10))[0, 1]) == pytest.approx(1)
