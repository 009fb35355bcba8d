"""What the labs make of users' files, and that the results join back to their rows."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from dashboard import KernelLab, RewardLab
from dashboard.drafts import Draft, UserFile, cause_of
from model.tables import Doubt

WALKS = [(who, t, 100.5 + 3 * t, 7.25 + t * turn) for who, turn in ((1, 1), (2, -2)) for t in range(8)]


def table_of(rows, header="", separator=","):
    return (header + "".join(separator.join(map(str, row)) + "\n" for row in rows)).encode()


def draft_of(lab, content, **options):
    draft = Draft(UserFile(content), options)
    try:
        lab.interpreter()(draft)
    except ValueError as error:
        return draft, cause_of(error)
    return draft, ""


def chosen(draft):
    return {menu.label: menu.chosen for menu in draft.menus}


def test_tracks_without_a_header_get_menus_and_then_open():
    lab, content = RewardLab(method="MaxEnt"), table_of(WALKS, separator=" ")
    draft, fault = draft_of(lab, content)
    assert "which column holds x" in fault and "=" not in fault and not lab.can_undo
    assert chosen(draft).items() >= {"x": "", "y": "", "Episode": "(none)", "Header": "(none)"}.items()
    assert "2 episodes in 16 rows" in lab.open(content, episode=0, time=1, x=2, y=3)


@pytest.mark.parametrize(("header", "is_guess"), [("id,t,x,y\n", False), ("id,t,pos_x,pos_y\n", True)])
def test_only_columns_under_their_own_names_open_unseen(header, is_guess):
    draft, fault = draft_of(RewardLab(), table_of(WALKS, header))
    assert (fault, draft.is_guess, chosen(draft)["x"]) == ("", is_guess, header.split(",")[2])


def test_a_doubt_is_asked_in_python_and_answered_by_an_option():
    lab, content = KernelLab(), b"day,y\n01/02/2024,1\n02/02/2024,2\n"
    with pytest.raises(Doubt, match="dayfirst"):
        lab.open(content)
    lab.open(content, dayfirst=False)
    assert lab.x.tolist() == [0, 31]


def test_money_is_fitted_and_words_are_named():
    lab = KernelLab()
    lab.open("n;price\n1;102,31 €\n2;99,50 €\n".encode())
    assert lab.y.tolist() == [102.31, 99.5]
    with pytest.raises(ValueError, match="In row 2, price is 'dear'"):
        lab.open(b"n,price\n1,dear\n2,cheap\n")


def test_maps_with_landmarks_and_pictures_open_on_the_board():
    lab = RewardLab()
    assert "S is the open cell in row 0, column 0" in lab.open(b"S..#\n.TT#\n...G\n")
    assert (lab.world, lab.grid.walls.sum(), lab.drawing.terrain) == ("Your map", 2, {(1, 1): "mud", (1, 2): "mud"})
    lab.open(b"SFFF\nFHFH\nFFFG\n")
    assert set(lab.drawing.terrain) == {(1, 1), (1, 3)}
    plan = np.full((128, 192), 255, np.uint8)
    plan[:, 100] = 0
    Image.fromarray(plan).save(picture := io.BytesIO(), "PNG")
    lab.open(picture.getvalue())
    assert (lab.world, lab.grid.shape) == ("Your map", (43, 64)) and lab.grid.walls.any(axis=1).all()
    lab.open(picture.getvalue(), side=192)
    assert (lab.world, lab.grid.shape) == ("Your task", (128, 192))


def test_demonstrations_are_drawn_to_their_last_cell():
    lab = RewardLab(slip=0.2)
    lab.open(b"episode,row,column\n1,5,0\n1,5,1\n1,5,2\n")
    assert lab.own.routes[0].tolist() == [80, 81, 82]


def test_each_fix_joins_back_with_its_reward_even_from_a_saved_scene(tmp_path):
    lab, opened = RewardLab(method="MaxEnt"), RewardLab()
    lab.open(table_of([*WALKS, (2, 8, "", "")], "id,t,x,y\n"))
    opened.open(lab.scene_file())
    opened.export(tmp_path / "fixes.csv")
    fixes = pd.read_csv(tmp_path / "fixes.csv")
    assert fixes.iloc[:-1, :4].to_numpy().tolist() == list(map(list, WALKS))
    assert fixes.left_out.iloc[-1] == "it has no position" and np.isnan(fixes.reward.iloc[-1])
    cells = fixes[["cell_row", "cell_column"]][:-1].to_numpy(int)
    np.testing.assert_allclose(fixes.reward[:-1], lab.reward[tuple(cells.T)])
    assert b"position" not in lab.scene_file(on_screen=True)


def test_predictions_have_a_line_for_each_row_with_its_own_id_and_date(tmp_path):
    days = pd.date_range("2024-03-01", periods=30)
    table = pd.DataFrame({"id": [f"={n:03}" for n in range(30)], "day": days, "y": np.sin(np.arange(30) / 5).round(2)})
    lab = KernelLab()
    lab.open(table.mask(table == table.y[3]).to_csv(index=False).encode())
    lab.remove_point(0)
    lab.add_point(10.5, 0.85)
    lab.export(tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv", parse_dates=["day"], date_format="ISO8601")
    assert out.id[:30].tolist() == [f"'{label}" for label in table.id]
    assert out.day.tolist() == [*days, pd.Timestamp("2024-03-11 12:00")]
    assert out.status[[0, 1, 3, 30]].tolist() == ["removed", "fitted", "left out: y is empty", "added"]
    np.testing.assert_allclose(out.prediction, lab.regressor.predict(np.r_[0:30, 10.5][:, None]))


@pytest.mark.parametrize("others", ["state,row", "acc_x,acc_y", "x,y"])
def test_degrees_are_not_passed_over_for_other_columns(others):
    rng = np.random.default_rng(0)
    rows = [(t, 10 + t / 1e4, 60 + t**2 / 1e5, *rng.integers(1, 9, 2)) for t in range(20)]
    draft, fault = draft_of(RewardLab(), table_of(rows, f"t,lon,lat,{others}\n"))
    assert draft.is_guess and chosen(draft)["Longitude"] == "lon"
    assert "could be in lon and lat or in x and y" in fault if others == "x,y" else " m." in draft.summary


def test_an_opened_map_is_the_users_own_until_it_is_cleared():
    lab = RewardLab()
    lab.open(b"..#\n...\n")
    lab.stroke("path", [(0, 0), (0, 1)])
    assert lab.codec.own_data(lab.scene)
    lab.clear()
    assert not lab.codec.own_data(lab.scene)


def test_the_predictions_keep_whole_ids_and_times_and_have_distinct_names(tmp_path):
    lab = KernelLab()
    lab.open(table_of([(n or "", f"1:0{n}", "ok", n + 0.5) for n in range(6)], "n,at,status,y\n"), input="at")
    lab.export(tmp_path / "out.csv")
    header, _, second, *_ = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert second.startswith('1,"01:01:00","ok",1.5,') and len(set(header.split(","))) == len(header.split(","))
