"""Scenes, links, uploads and downloads, without a browser."""

import io
import zlib
from base64 import urlsafe_b64encode
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dashboard import ArmLab, CompareLab, Drawing, KernelLab, PlanningLab, RewardLab
from dashboard.saving import links
from model import irl, read_table
from tests import scenes
from tests.dashboard.test_scenes import follow_link, screen

RING = irl.MDP(np.stack([np.eye(6), np.roll(np.eye(6), 1, 1)], 1))
HOSTILE = '=1+"</script><b>\n'


def ring_lab(**settings):
    return RewardLab(irl.Task(RING, np.eye(6)), irl.Demos([[(0, 1), (1, 1), (2, 0)]]), np.arange(6), **settings)


def drawn_lab(seed):
    rng = np.random.default_rng(seed)
    grid = irl.Grid(9, 12, scenes.random_walls(9, 12, rng))
    drawing = Drawing(scenes.wobbly_paths(grid, rng)).with_walls(np.argwhere(grid.walls))
    drawing = drawing.with_terrain("mud", rng.integers(14, size=(6, 2)))
    return RewardLab(drawing=drawing, rows=9, columns=12, slip=rng.random() / 2, seed=seed)


def edited_kernels():
    lab = KernelLab(dataset="Step", a0=7.25, method="gp", query=0.3)
    lab.remove_point(4)
    lab.add_point(0.123, 5)
    return lab


def table_lab():
    lab = KernelLab()
    lab.set_table(
        pd.DataFrame({HOSTILE: np.arange(12.0), "@b": np.arange(12) % 5, "y": np.sin(np.arange(12))}), [HOSTILE, "@B"]
    )
    return lab


def highway_lab():
    lab = RewardLab(world="Highway", method="MaxEnt", size=8, seed=3, expert_paths=2)
    lab.stroke("path", [(4, 1), (4, 2), (4, 3)])
    return lab


def tracks_lab():
    lab = RewardLab(method="MaxEnt")
    lab.open(b"t,x,y\n0,100.5,7.25\n1,131.5,18.25")
    return lab


def result(lab):
    return lab.fit.reward if isinstance(lab, RewardLab) else lab.regressor.predict(lab.points.inputs)


MAKERS = [
    *(lambda seed=seed: drawn_lab(seed) for seed in range(4)),
    highway_lab,
    lambda: ring_lab(method="GPIRL"),
    tracks_lab,
    edited_kernels,
    table_lab,
]


@pytest.mark.parametrize("make", MAKERS)
def test_a_file_a_link_and_the_script_all_give_the_same_fit(make, tmp_path, monkeypatch):
    lab = make()
    monkeypatch.chdir(tmp_path)
    from_file, from_link, names = type(lab)(), type(lab)(), {}
    lab.save("reward-scene.json")
    from_file.open("reward-scene.json")
    follow_link(links.fragment(lab.codec, lab.scene), from_link)
    for other in (from_file, from_link):
        assert screen(other) == screen(lab)
        np.testing.assert_array_equal(result(other), result(lab))
    Path("reward-scene.json").unlink()  # a script needs no other file
    lab.export("fit.py")
    exec(Path("fit.py").read_text("utf-8"), names)
    np.testing.assert_allclose(names["fit"].reward if "fit" in names else names["mean"], result(lab), atol=1e-12)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"rows": 16', '"rows": 1000000', "rows' must be at most 64"),
        ('"slip": 0.0', '"slip": NaN', "must be finite"),
        ('"slip": 0.0', '"slip": 1e999', "must be finite"),
        ('"world": "Your map"', '"world": "/etc/passwd"', "world"),
        ("[1, 1], ", "[9, 9], ", "A path jumps"),
        ("[0, 6]", "[0, 1e3]", "whole numbers"),
        ('"version": 2', '"version": 7', "version 7"),
        ('"lab": "reward"', '"lab": "arm"', "for the arm lab"),
        ('"drawings"', '"doodles"', "lacks 'drawings'"),
        ("\n}", "", "cut short"),
    ],
)
def test_a_bad_scene_is_refused_by_cause_and_changes_nothing(old, new, message):
    lab, text = drawn_lab(0), RewardLab().scene_file().decode()
    before = lab.scene_file()
    assert old in text
    with pytest.raises(ValueError, match=message):
        lab.open(text.replace(old, new, 1).encode())
    assert (lab.scene_file(), lab.can_undo) == (before, False)


def test_opening_a_scene_or_a_map_can_be_undone():
    lab = drawn_lab(1)
    before = lab.drawing
    for content in (RewardLab().scene_file(), b"..#.\n.~..\n...."):
        lab.open(content)
        assert lab.drawing != before
        lab.undo()
        assert lab.drawing == before


def test_bad_links():
    whole, swollen = (
        links.fragment(RewardLab.codec, RewardLab().scene),
        urlsafe_b64encode(zlib.compress(bytes(21_000_000))).decode(),
    )
    for fragment, message in (
        (whole[:-20], "cut short"),
        ("#scene=é", "damaged"),
        (swollen, "20 MB"),
        ("A" * 10**6 + "A", "limit"),
    ):
        with pytest.raises(ValueError, match=message):
            follow_link(fragment, RewardLab())


def test_a_map_then_features_then_demonstrations_are_what_the_library_reads():
    chart, features, walks = (
        b"..#.\n.~..\n....",
        b"row,column,height\n0,0,2\n2,3,1",
        b"Episode;X;Y\n1;0;0\n1;1;0\n1;2;0",
    )
    lab = RewardLab()
    for content in (chart, features, walks):
        lab.open(content)
    grid = irl.read_features(features, irl.read_map(chart))
    np.testing.assert_array_equal(lab.fit.reward, irl.fit(irl.DGPIRL(), grid.task, irl.read_demos(walks, grid)).reward)
    before = lab.own
    with pytest.raises(ValueError, match=r"Episode 1, row 3: cell \(0, 2\) is a wall"):
        lab.open(b"episode,x,y\n1,1,2\n1,2,2")
    with pytest.raises(ValueError, match="outside the 3 × 4 grid"):
        lab.open(b"episode,x,y\n1,3,0\n1,4,0")
    assert lab.own is before
    assert "cells of" in lab.open(b"t,x,y\n0,100.5,7.25\n1,131.5,8.25")
    assert lab.own.coordinates[[0, -1], 0].tolist() == [100.5, 131.5]


def test_a_table_with_dates_and_bad_rows():
    lab = KernelLab()
    lab.open(
        b"Log\n\nDate;Site;Level\n01.03.2024;a;1,5\n02.03.2024;b;\n04.03.2024;c;2,5\n05.03.2024;d;high\n11.03.2024;e;4"
    )
    assert (lab.x.tolist(), lab.y.tolist()) == ([0, 3, 10], [1.5, 2.5, 4])
    assert lab.points.labels == ("Date (days since 2024-03-01)", "Level")
    assert lab.points.left_out == ("Row 5: Level is empty", "Row 7: Level is 'high', which is no number")
    with pytest.raises(ValueError, match="No row has a number"):
        lab.use_columns("site", "level")
    assert lab.columns == ["Date", "Level"]


def run_script(lab):
    names = {}
    exec(download(lab, ".py"), names)
    return names


def test_the_other_labs_scripts_give_what_is_on_screen():
    arm, planning = ArmLab(movements=60, a0=np.float64(2), seed=3), PlanningLab(slip=0.1)
    compare = CompareLab(world="Binary world", size=8, expert_paths=1, seed=2)
    planning.stroke("wall", [(3, 8)])
    assert run_script(arm)["motion"].error == arm.motion.error
    np.testing.assert_array_equal(run_script(planning)["iterations"][-1].value, planning.sweeps[-1].value)
    np.testing.assert_array_equal(run_script(compare)["fits"]["GPIRL"].reward, compare.fits["GPIRL"].reward)


def download(lab, suffix):
    return next(each.make() for each in lab.downloads() if each.filename.endswith(suffix))


def test_the_tables_hold_the_results_and_no_formula():
    lab = drawn_lab(2)
    table = read_table(download(lab, ".csv"))
    np.testing.assert_allclose(
        table[["reward", "latent_1"]].T, [lab.fit.reward[table.state], lab.fit.latent[table.state, 1]]
    )
    np.testing.assert_allclose(table.filter(like="policy").sum(axis=1), 1)
    assert table.set_index(["row", "column"]).reward.unstack().to_numpy() == pytest.approx(lab.reward, nan_ok=True)
    assert list(table.filter(like="policy")) == [f"policy_{move}" for move in ("stay", "right", "down", "left", "up")]
    assert len(table) == (~lab.grid.walls).sum()
    kernels = table_lab()
    table = pd.read_csv(io.BytesIO(download(kernels, ".csv")))
    assert list(table)[:2] == [f"'{HOSTILE}", "'@b"]
    np.testing.assert_allclose(table.prediction, result(kernels))


@pytest.mark.parametrize(
    "settings", [{"rows": 32, "columns": 32}, {"world": "Object world", "size": 32, "method": "DGP-IRL as published"}]
)
def test_200_steps_at_32_by_32_export_within_5_mb(settings):
    lab, rng = RewardLab(**settings), np.random.default_rng(0)
    steps = irl.fit(irl.DGPIRL(starts=1, companions=()), lab.task, lab.demos).history[5:]
    assert lab.fit
    lab.run._steps = [
        irl.Step(**vars(step) | {"reward": step.reward * rng.uniform(0.5, 1)}) for step in (steps * 200)[:201]
    ]
    assert len(download(lab, ".html")) < 5e6
