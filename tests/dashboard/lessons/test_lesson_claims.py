"""What each step of each lesson says about its scene is so.

A check gets the lab as the step opens it, and a function that does what the step asks. It is registered under the
step's own words, so a step that is added or reworded fails until it has been checked again.
"""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from dashboard import LessonLab
from dashboard.bks.arm.view import EAGERNESS, LONGEST_CHASE
from dashboard.bks.kernel import rivals
from dashboard.irl.planning.plots import PlanningPlots
from dashboard.irl.reward.lenses import LENSES
from dashboard.irl.reward.plots.reel import Reel
from dashboard.lessons.state import BUILT_IN
from model import irl
from model.bks import arm
from tests.scenes import peak_is_at_an_end

CHECKS = {}
STAY, RIGHT, DOWN, LEFT, UP = range(5)
STAR = 4, 11


def claim(words):
    return lambda check: CHECKS.setdefault(words, check)


@pytest.mark.parametrize(
    ("lesson", "step"), [(name, n + 1) for name, lesson in BUILT_IN.items() for n in range(len(lesson.steps))]
)
def test_what_a_step_says_to_notice(lesson, step):
    lessons = LessonLab(lesson=lesson, step=step)
    notice = lessons.current.html.partition("<h3>Notice</h3><p>")[2].partition("</p>")[0]
    CHECKS[notice](lessons.lab, lessons.show_answer)


def gains(lab):
    plots = PlanningPlots()
    frames = plots.run(lab.grid, lab.reward, lab.sweeps)[1]
    return np.array([frame[plots.states]["data"]["value"] for frame in frames]).reshape(-1, 12, 12)


def moves(lab):
    return lab.sweeps[-1].policy.argmax(1).reshape(12, 12)


@claim(
    "Value spreads by at most one cell an iteration, "
    "and the arrows turn towards a reward only once it has reached them."
)
def _(lab, do):
    do()
    distance = cdist(lab.grid.cells, np.argwhere(lab.reward), "cityblock").min(1)
    for count, (gain, sweep) in enumerate(zip(gains(lab)[1:8], lab.sweeps, strict=False), 1):
        assert (gain.ravel()[distance >= count] == 0).all() and (gain.ravel()[distance < count] > 0).all()
        assert np.allclose(sweep.policy[distance >= count], 0.2)
    assert moves(lab)[3, 7] == RIGHT and moves(lab)[9, 4] == LEFT


@claim(
    "With the gap open, the cells just left of the wall head down, away from the reward. "
    "Once it is closed, the left side gains no value at all."
)
def _(lab, do):
    assert (moves(lab)[:9, 4] == DOWN).all() and gains(lab)[-1][:, :5].min() > 1
    do()
    assert (gains(lab)[-1][:, :5] == 0).all()


@claim("At 0.7, the cell right of the small reward points left, to it. At 0.97 it points right, to the large one.")
def _(lab, do):
    assert lab.discount == 0.7 and lab.reward[6, 10] > lab.reward[6, 2] > 0 and moves(lab)[6, 3] == LEFT
    do()
    assert lab.discount == 0.97 and lab.sweeps[-1].policy[6 * 12 + 3, RIGHT] > 0.8


@claim(
    "The arrows lengthen as the policy grows surer. "
    "So behaviour reveals how large a reward is, and not only where it is."
)
def _(lab, do):
    before = lab.sweeps[-1].policy
    for _ in range(3):
        lab.stroke("reward", [(5, 6)])
    painted, after = lab.reward, lab.sweeps[-1].policy
    lengths = [abs(policy @ [0, 1, 1j, -1, -1j]).mean() for policy in (before, after)]
    assert lengths[1] > 1.5 * lengths[0] and after.max(1).mean() > before.max(1).mean() + 0.1
    do()
    assert (lab.reward == painted).all()


@claim("The reward peaks where the paths end, and the likelihood L rises as the optimiser steps.")
def _(lab, do):
    do()
    assert len(lab.paths) == 3 and np.unravel_index(lab.reward.argmax(), lab.reward.shape) == STAR
    first, *_, last = (step.terms["likelihood"] for step in lab.fit.history)
    assert last > first / 2


@claim(
    "At first the star is the most orange cell, so its reward is pushed up. "
    "Along the paths, the colours fade as the policy comes to match them."
)
def _(lab, do):
    heats, star = Reel(lab.run.case, lab.fit.history, lab.shown_overlays, True).heats, lab.grid.state(STAR)
    assert heats[0].argmax() == star and lab.fit.history[1].reward[star] > 0
    along = np.setdiff1d(np.flatnonzero(lab.demos.counts(lab.task.mdp).any(1)), star)
    assert abs(heats[-1, along]).mean() < 0.7 * abs(heats[0, along]).mean()


def look(lab):
    return LENSES[lab.lens].look(lab.subject)


@claim(
    "The colours go flat and then turn upside down, yet no arrow moves. No demonstration can tell these rewards apart."
)
def _(lab, do):
    first, lab.shaping = look(lab), 0.5
    assert np.ptp(look(lab).heat) < 1e-6 < np.ptp(first.heat)
    do()
    assert np.corrcoef(look(lab).heat, first.heat)[0, 1] == pytest.approx(-1)
    before, after = (irl.soft_value_iteration(lab.task.mdp, each.reward).policy for each in (first, look(lab)))
    assert abs(after - before).max() < 1e-10


@claim("Uncertainty was highest where no path came near. It now falls in that corner, and on average.")
def _(lab, do):
    before, corner = look(lab).heat, (lab.grid.cells >= 12).all(1)
    assert cdist(lab.grid.cells[[before.argmax()]], np.vstack(lab.paths)).min() > 4
    assert before[corner].mean() > 1.1 * before.mean()
    do()
    assert look(lab).heat[corner].mean() < 0.7 * before[corner].mean() and look(lab).heat.mean() < 0.9 * before.mean()


@claim("Three well-placed paths cut the expected loss to less than half.")
def _(lab, do):
    before = look(lab).heat.mean()
    for _ in range(3):
        lab.stroke("path", lab.grid.route(look(lab).target, STAR))
    assert look(lab).heat.mean() < before / 2
    do()
    assert len(lab.paths) == 5 and look(lab).heat.mean() < before / 2


def regret(lab):
    return irl.regret(lab.task.mdp, lab.true_reward.ravel(), lab.fit.reward)


@claim(
    "Its regret stays above 0.4. "
    "The reward goes up and then down as blue cells are added, and no linear one can do that."
)
def _(lab, do):
    assert lab.method == "MaxEnt" and min(lab.case.world.referee.regrets(s.reward for s in lab.fit.history)) > 0.4
    blue = lab.task.features.sum(1)
    assert [set(lab.true_reward.ravel()[blue == count]) for count in (3, 4, 5)] == [{0}, {5}, {-5}]


@claim("It does better than MaxEnt, but its regret ends above 0.1.")
def _(lab, do):
    linear = regret(lab)
    do()
    assert lab.method == "GPIRL" and 0.1 < regret(lab) < linear


@claim("The colours that are mixed in the input space come apart in the latent layer, and regret falls below 0.05.")
def _(lab, do):
    do()
    truth, reel = lab.true_reward.ravel(), Reel(lab.run.case, lab.fit.history, lab.shown_overlays, True)

    def like_their_neighbours(points):
        return np.mean(truth[np.argsort(cdist(points, points), 1)[:, 1:6]] == truth[:, None])

    assert like_their_neighbours(lab.case.plane) < 0.55 and like_their_neighbours(reel.latents[-1]) > 0.8
    assert regret(lab) < 0.05


@claim("Regret climbs above 0.2: four short paths are too few to reveal the rule.")
def _(lab, do):
    assert regret(lab) < 0.05
    do()
    assert len(lab.demos) == 4 and regret(lab) > 0.2


def change(lab, term):
    return lab.fit.history[-1].terms[term] - lab.fit.history[0].terms[term]


@claim("The likelihood gains, while the prior and the KL lose: a better fit is paid for. The noise term stays put.")
def _(lab, do):
    assert len(lab.fit.history[0].terms) == 4
    assert change(lab, "likelihood") > 20 and max(change(lab, "reward prior"), change(lab, "latent KL")) < -1
    assert change(lab, "latent noise") == pytest.approx(0, abs=1e-9)


@claim("More paths can pay for a sharper peak. The mesh warps more, and the warping costs more than before.")
def _(lab, do):
    def warp():
        return np.linalg.norm(lab.fit.latent - lab.fit.history[0].latent)

    before = warp(), change(lab, "latent KL")
    do()
    assert warp() > 1.1 * before[0] and change(lab, "latent KL") < before[1] - 1


@claim(
    "The bound climbs by thousands, but the likelihood ends where it began, and the reward is flat. "
    "It has explained nothing."
)
def _(lab, do):
    do()
    assert lab.fit.history[-1].objective > lab.fit.history[0].objective + 2000
    assert abs(change(lab, "likelihood")) < 0.5 and np.ptp(lab.reward) < 0.05


@claim("The mesh collapses to a point, λ grows over a millionfold, and the noise term brings most of the gain.")
def _(lab, do):
    first, last = lab.fit.history[0], lab.fit.history[-1]
    assert last.latent.std() < 0.01 * first.latent.std()
    assert np.exp(last.parameters["lambda"] - first.parameters["lambda"]) > 1e6
    assert change(lab, "latent noise") > 0.7 * (last.objective - first.objective)


def local(lab):
    return lab.regressor.explain(lab.query)


@claim("The kernel grows over twice as wide. One fixed bandwidth has to compromise, and its error is larger.")
def _(lab, do):
    at_peak = local(lab).width
    do()
    assert local(lab).width > 2 * at_peak
    assert rivals.error(lab.points, "Fixed bandwidth") > 1.2 * rivals.error(lab.points, lab.priors)


@claim("Now the prior wins: the kernel widens, and the fit cuts the top off the peak.")
def _(lab, do):
    width, top, expected = local(lab).width, lab.regressor.predict([[0]]), lab.regressor.prior_width_
    assert width < expected / 1.5
    do()
    assert local(lab).width > max(1.5 * width, expected / 1.5) and lab.regressor.predict([[0]]) < top - 0.5


@claim("The new point gets a weight near 0 although it is inside the kernel, and the fit hardly moves.")
def _(lab, do):
    before = lab.regressor.predict([[lab.query]])
    for add in (lab.add_outlier, do):
        add()
        assert local(lab).weights[-1] < 0.01 and local(lab).kernel(lab.x[-1:, None]) > 0.99
        assert abs(lab.regressor.predict([[lab.query]]) - before) < 0.03 < 2 < lab.y[-1] - before


@claim(
    "The kernel reaches past the jump, yet the points beyond it end with no weight. So the line stays on its own level."
)
def _(lab, do):
    beyond, model = lab.x < 0, local(lab)
    assert model.kernel(lab.x[beyond, None]).max() > 0.3 and model.weights[beyond].max() < 0.01
    assert model.level == pytest.approx(2, abs=0.1)


@claim(
    "J changes with the pose. "
    "The learned one follows it closely enough to keep the error under 2% of the figure's width."
)
def _(lab, do):
    assert np.ptp(lab.motion.jacobians, axis=0).max() > 0.5 and lab.motion.error < 0.02 * arm.FIGURE_WIDTH


@claim("The tracking error more than doubles.")
def _(lab, do):
    before = lab.motion.error
    do()
    for movements in (lab.movements, 25, 35):  # a slider lands near
        lab.movements = movements
        assert lab.motion.error > 2 * before


@claim("From the same 100 movements, the error falls to less than half.")
def _(lab, do):
    before = lab.motion.error
    do()
    assert lab.movements == 100 and lab.motion.error < before / 2


@claim("Even after only 30 movements, the learned arm gets there.")
def _(lab, do):
    angles = arm.REST
    for _ in range(2):
        target = np.array([lab.target_x, lab.target_y])
        for _ in range(LONGEST_CHASE):
            angles = arm.step(angles, lab.jacobian(angles), EAGERNESS * (target - arm.hand(angles)))
        assert lab.movements == 30 and np.linalg.norm(arm.hand(angles) - target) < 0.01
        do()


def middle_of(lab):
    return abs(lab.grid.cells - 7.5).max(1) < 2


@claim(
    "With a shared goal, the reward peaks where some path ends. "
    "As trips, the way round is the cheapest ground, and the middle costs more than it."
)
def _(lab, do):
    assert peak_is_at_an_end(lab.grid, lab.paths, lab.fit.reward)
    do()
    ring = abs(lab.grid.cells - 7.5).max(1) == 3.5
    assert ring[lab.fit.reward.argmax()]
    assert lab.fit.reward[middle_of(lab)].max() < lab.fit.reward[ring].min()


@claim(
    "The forecast favours the right edge, where the one trip from there went, "
    "and most of its visits keep out of the middle."
)
def _(lab, do):
    ahead = lab.fit.forecast([lab.grid.state((7, column)) for column in range(4)])
    assert lab.grid.cells[ahead.destination.argmax(), 1] == 15
    assert ahead.visits[middle_of(lab)].sum() < 1


@claim(
    "A linear reward can only slope away from the fountains. "
    "DGP-IRL finds where the spray ends, and has less than half the regret."
)
def _(lab, do):
    linear = lab.case.world.scores(lab.fit.reward)["regret"]
    do()
    assert lab.case.world.scores(lab.fit.reward)["regret"] < linear / 2
    in_spray = lab.task.features[:, 0] < 2.3
    assert np.median(lab.fit.reward[in_spray]) < lab.fit.reward[~in_spray].min()
