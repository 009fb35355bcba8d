"""A *lens* is one way to colour the board. Some follow the fit's steps, and others take a look at its result."""

from collections.abc import Callable
from html import escape
from typing import NamedTuple

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.reward.overlays import Look
from dashboard.ui import palette
from model import irl
from model.irl.worlds.grid import Cell
lazy from model.bks import BKSRegressor

LEAST_DOUBT_SHOWN = 2.5  # the top of the colour scale: the prior's SD, so that one sees the doubt shrink
MOST_FEATURES = 20  # in an explanation's fit
MOST_ROWS = 6  # in its table


class Subject(NamedTuple):
    """What a lens looks at."""

    fit: irl.Fit
    case: BoardCase
    shaping: float  # how much to reshape the reward, from 0 to 1
    cell: Cell  # the one to explain


def uncertainty(subject: Subject) -> Look:
    """The reward's SD in each cell."""
    doubt = subject.fit.reward_std
    is_open = ~subject.case.walls
    mean = doubt[is_open].mean()
    best = "cross" if subject.case.has_trips else "stop in"
    words = (
        f"Bright cells are where the paths leave the reward open: its SD averages {mean:.2f}. "
        f"Paths that {best} new places shrink it most."
    )
    scale = 0.0, max(LEAST_DOUBT_SHOWN, float(doubt[is_open].max()))
    return Look(doubt, scale, palette.DOUBT, subject.fit.reward, words, {"uncertainty": f"{mean:.2f}"})


def next_start(subject: Subject) -> Look:
    """The value that the policy stands to lose from each cell, with a ring where a new path would tell most."""
    _require_one_policy(subject)
    fit = subject.fit
    is_open = ~subject.case.walls
    row, column = subject.case.grid.cells[fit.suggest_start(among=is_open)].tolist()
    losses = fit.expected_loss
    mean = f"{fit.expected_loss[is_open].mean():.2f}"
    words = (
        f"Start your next path at the pink ring (row {row}, column {column}). Colours show the value that the policy "
        f"stands to lose if another reward that fits is the true one: {mean} on average."
    )
    scale = 0.0, max(LEAST_DOUBT_SHOWN, float(losses[is_open].max()))
    return Look(losses, scale, palette.DOUBT, fit.reward, words, {"expected_loss": mean}, target=(row, column))


def shaping(subject: Subject) -> Look:
    """The reward plus a shaping term, which changes its look and leaves the policy as it is.

    The potential is a random walk's value, so the mean over moves goes flat at an amount of ½ and turns over at 1.
    """
    _require_one_policy(subject)
    mdp = subject.case.task.mdp
    reward = subject.fit.reward
    is_open = ~subject.case.walls
    middle = reward[is_open].mean()
    reach = np.ptp(reward[is_open]) or 1.0
    wandering = np.full(mdp.available.shape, 1 / mdp.n_actions)
    potential = 2 * subject.shaping * mdp.solver.system(wandering).solve(reward - middle)
    shaped = irl.shaped(mdp, reward, potential)
    before, after = (irl.soft_value_iteration(mdp, each).policy for each in (reward, shaped))
    moved = abs(shaped - reward[:, None])[is_open].max()
    change = abs(after - before).max()
    words = (
        f"Shaping changes a move's reward by up to {moved:.1f}, and its probability by at most {change:.9f}. "
        "Colours average a cell's moves, and arrows are the policy."
    )
    if not subject.shaping:
        words = "Drag Amount to reshape the reward, and watch the policy's arrows."
    readings = {"reward_change": f"{moved:.1f}", "policy_change": f"{change:.9f}"}
    scale = middle - 0.6 * reach, middle + 0.6 * reach
    return Look(shaped.mean(1), scale, palette.REWARD, shaped, words, readings, shows_policy=True)


def explanation(subject: Subject) -> Look:
    """Kernel shaping's local line through the learned reward, as a function of the features."""
    fit = subject.fit
    case = subject.case
    cell = subject.cell
    is_open = ~subject.case.walls
    relevance = np.ones(len(case.feature_names)) if fit.relevance is None else fit.relevance
    used = np.sort(np.argsort(-relevance, kind="stable")[:MOST_FEATURES])
    features = case.task.features[:, used]
    state = case.grid.state(cell)
    # A learned reward has no noise, so the prior is firm, and a peak is not taken for a tail.
    regressor = BKSRegressor(a0=4, width=3, method="local", outliers="set aside")
    local = regressor.fit(features[is_open], fit.reward[is_open]).explain(features[state])
    weights = np.zeros(len(features))
    weights[is_open] = local.weights
    offsets = features - np.average(features, 0, weights + 1e-12)
    # A feature's sway is how much it moves the local line, over the cells that the line rests on.
    sways = abs(local.slope) * np.sqrt(np.average(offsets**2, 0, weights + 1e-12))
    spans = np.ptp(features[is_open], axis=0)
    shares = sways / max(sways.sum(), 0.05)
    rows = (
        _row(case.feature_names[used[each]], shares[each], local.slope[each], local.width[each], spans[each])
        for each in np.argsort(-sways)[:MOST_ROWS]
    )
    card = (
        f"<b>Row {cell[0]}, column {cell[1]}</b>: reward {fit.reward[state]:.1f}, local line {local.level:.1f}"
        f"<table><tr><th>Feature<th>Share<th>A unit more<th>Within{''.join(rows)}</table>"
    )
    words = "Click a cell. BKS fits a line to the reward at cells with similar features, which are the bright ones."
    if np.mean(local.weights) > 0.9:
        words += " Here one line serves the whole board."
    return Look(weights, (0, 1), palette.DOUBT, fit.reward, words, {}, target=cell, card=card)


def _require_one_policy(subject: Subject) -> None:
    if subject.case.has_trips:
        raise ValueError("It needs paths that share a goal, and each of these has its own. Try Uncertainty.")


def _row(name: str, share: float, slope: float, width: float, span: float) -> str:
    """One feature's line in an explanation's table."""
    arrow = "▲" if slope > 0 else "▼"
    effect = "–" if share < 0.02 else f"{arrow} {slope:+.2g}"
    within = "any" if width > span else f"± {width:.2g}"
    return f"<tr><td>{escape(name)}<td>{share:.0%}<td>{effect}<td>{within}"


class Lens(NamedTuple):
    """One entry of the menu. It has either a `look` at the finished fit, or a `heat` that follows the steps."""

    title: str  # of the board
    look: Callable[[Subject], Look] | None = None
    heat: str = ""  # as in `Overlays`
    words: str = ""  # what to say about the heat. A look brings its own.
    takes_amount: bool = False  # whether the slider for `Subject.shaping` is shown
    takes_cell: bool = False  # whether a click on the board sets `Subject.cell`


REWARD = "Reward"
VISITS = "Visits: shown − expected"
GRADIENT = (
    "Orange cells are visited more than this step's policy expects, and blue ones less. That is the likelihood's "
    "gradient: it pushes the reward up where orange, and down where blue."
)
LENSES = {
    REWARD: Lens("Reward", heat="reward"),
    "Uncertainty": Lens("Uncertainty", uncertainty),
    "Where should I draw next?": Lens("Expected loss", next_start),
    VISITS: Lens("Excess visits", heat="visits", words=GRADIENT),
    "Shaping": Lens("Shaped reward", shaping, takes_amount=True),
    "Explain a cell": Lens("Weight", explanation, takes_cell=True),
}
