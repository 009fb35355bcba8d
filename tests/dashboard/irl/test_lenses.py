import numpy as np
import pytest

from dashboard import Drawing, RewardLab
from dashboard.irl.reward.lenses import LENSES, VISITS
from dashboard.irl.reward.plots.reel import Reel
from model import irl

LOOKS = [name for name, lens in LENSES.items() if lens.look]
SCENES = {
    "example": {},
    "tiny": {"rows": 2, "columns": 3, "drawing": Drawing([[(0, 0), (0, 1)]]), "method": "GPIRL"},
    "escaped": {"method": "DGP-IRL as published"},
    "highway": {"world": "Highway", "size": 8, "method": "MaxEnt"},
    "discrete": {"world": "Discrete object world", "size": 12, "method": "MaxEnt"},
}


@pytest.mark.parametrize("scene", SCENES)
def test_every_look_gives_a_number_for_each_cell(scene):
    lab = RewardLab(shaping=0.3, **SCENES[scene])
    for name in LOOKS:
        look = LENSES[name].look(lab.subject)
        assert look.heat.shape == lab.fit.reward.shape and np.isfinite([*look.heat, *look.scale]).all()
        assert look.target is None or lab.grid.is_open(look.target)


def test_excess_visits_are_the_slope_of_the_likelihood():
    lab = RewardLab(lens=VISITS)
    step, nudge = lab.fit.history[3], 1e-5 * np.eye(256)[5 * 16 + 11]
    up, down = (irl.log_likelihood(lab.task.mdp, lab.demos, step.reward + sign * nudge)[0] for sign in (1, -1))
    heats = Reel(lab.case, lab.fit.history, lab.shown_overlays, True).heats
    assert heats[3, 5 * 16 + 11] == pytest.approx((up - down) / 2e-5, rel=1e-3)


def test_a_click_explains_a_linear_reward_by_its_coefficients():
    lab = RewardLab(method="MaxEnt", lens="Explain a cell")
    lab.stroke("path", [(8, 6)])
    look = LENSES[lab.lens].look(lab.subject)
    assert look.target == (8, 6) and len(lab.paths) == 3
    for name, coefficient in zip(("x", "y", "water"), lab.fit.coefficients, strict=True):
        assert f"{coefficient:+.2g}" in look.card.partition(f"<td>{name}<")[2].partition("<tr>")[0]


def test_value_and_a_lens_take_turns():
    lab = RewardLab(overlays=["value", "policy"])
    lab.lens = "Uncertainty"
    assert lab.overlays == ["policy"]
    lab.overlays = ["value"]
    assert (lab.lens, lab.shown_overlays.heat) == ("Reward", "value")


def test_a_saved_scene_keeps_its_lens():
    lab, other = RewardLab(lens="Shaping", shaping=0.4, focus=(2, 3)), RewardLab()
    other.open(lab.scene_file())
    assert (other.lens, other.shaping, other.focus) == ("Shaping", 0.4, (2, 3))
    other.open(RewardLab().scene_file())
    assert (other.lens, other.focus) == ("Reward", None)
