"""Charts of inverse RL.

`on` says where the states are: a `Grid`, a `World`, `Tracks`, a `Network` or (S, 2) coordinates. A fit on a grid's or a
network's own task knows that already. Any other is drawn at its features' first two principal components.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple

import holoviews as hv
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dashboard.charts.ground import Ground, ground_of
from dashboard.charts.styling import framed, styled
from dashboard.irl import geometry
from dashboard.irl.compare.plots import regret_curves
from dashboard.irl.own_task import routes_of
from dashboard.ui import figures, palette
from model import irl
from model.arrays import Floats

MOST_FRAMES = 16  # of the latent layer, since each is stored in the output
MOST_POINTS = 4096


class _Moves(NamedTuple):
    """All the moves that a policy can make. Each field has an entry for each."""

    tails: np.ndarray  # the state that it leads from
    heads: np.ndarray  # the state that it leads to
    chances: Floats


def reward(fit: irl.Fit, on: Any = None) -> hv.Element:
    """The learned reward. One that depends on the action is averaged over the actions."""
    return _coloured(_checked(fit).reward, ground_of(on, fit.task), "Reward", palette.REWARD)


def uncertainty(fit: irl.Fit, on: Any = None) -> hv.Element:
    """The reward's SD, `fit.reward_std`."""
    return _coloured(_checked(fit).reward_std, ground_of(on, fit.task), "SD of the reward", palette.DOUBT)


def heatmap(values: ArrayLike, on: Any, title: str = "Value", edges: bool = False) -> hv.Element:
    """Any (S,) values, such as a forecast's visits or a true reward. With `edges`, they are a network's (E,)."""
    ground = ground_of(on)
    return _coloured(np.asarray(values, float), ground if edges else replace(ground, edges=None), title, palette.REWARD)


def paths(fit: irl.Fit, on: Any = None) -> hv.Path:
    """The demonstrations as lines, to lay over another chart."""
    ground = ground_of(on, _checked(fit).task)
    lines = [ground.coordinates[route] for route in routes_of(fit.demos, fit.task)]
    return _lines(figures.joined(lines), ground, line_width=1.5, alpha=0.8)


def policy(fit: irl.Fit, on: Any = None, destination: Hashable | None = None) -> hv.Path:
    """Arrows for each state's mean move, to lay over another chart. Trips have a policy for each `destination`."""
    ground = ground_of(on, _checked(fit).task)
    if isinstance(fit.demos, irl.Trips) and destination is None:
        raise ValueError("Trips have a policy for each destination: name one, as a state.")
    if isinstance(on, irl.World) and destination is None:  # its board may be a ring, or show speed as rows
        return _lines(figures.joined(geometry.arrows(on.grid, fit.policy, on.arrows)), ground, line_width=1)
    moves = _moves(fit, destination)
    places = ground.coordinates
    shifts = np.zeros_like(places)
    np.add.at(shifts, moves.tails, moves.chances[:, None] * (places[moves.heads] - places[moves.tails]))
    shown = geometry.arrow_cells(ground.grid) if ground.grid else slice(None)
    stride = geometry.arrow_stride(ground.grid) if ground.grid else 1
    return _lines(figures.joined(geometry.outlines(places[shown], stride * shifts[shown])), ground, line_width=1)


def latent(fit: irl.Fit, step: int | None = None) -> hv.HoloMap | hv.Overlay:
    """The latent layer, coloured by reward: at one `step`, or else with a slider over the steps. A grid is a mesh."""
    history = _checked(fit).history
    if fit.latent is None:
        raise ValueError("This fit has no latent layer. Only DGP-IRL's have one.")
    grid = ground_of(None, fit.task).grid if fit.task.spatial and fit.reward.ndim == 1 else None
    if step is not None:
        return _latent_layer(history[step], grid)
    steps = np.unique(np.geomspace(1, len(history), MOST_FRAMES).round().astype(int) - 1)  # most change comes early
    return hv.HoloMap({int(index): _latent_layer(history[index], grid) for index in steps}, "step")


def regret(table: pd.DataFrame, score: str = "transfer_regret") -> hv.Overlay | hv.Layout:
    """A sweep's `score` against the number of demonstrations, as each method's mean within one standard error."""
    if score not in table:
        raise ValueError(f"The table has no column {score!r}. It has {list(table)}.")
    by_world = [_regret_chart(rows, score, str(world)) for world, rows in table.groupby("world", sort=False)]
    return by_world[0] if len(by_world) == 1 else hv.Layout(by_world)


def _checked(fit: irl.Fit) -> irl.Fit:
    if not isinstance(fit, irl.Fit):
        raise TypeError(f"fit must be what irl.fit returns, not {type(fit).__name__}. For an array, use heatmap.")
    return fit


def _coloured(values: Floats, ground: Ground, title: str, colours: Sequence[str]) -> hv.Element:
    if ground.grid and values.shape == ground.grid.shape:
        values = values.ravel()
    if len(values) != ground.size:
        things = "states" if ground.edges is None else "edges"
        raise ValueError(f"There are {len(values):,} values, but {ground.size:,} {things} to draw them on.")
    values = values.reshape(ground.size, -1).mean(1)
    axes = list(ground.axes)
    look = {"cmap": list(colours), "colorbar": True, "title": title, "tools": ["hover"], **framed(ground.aspect)}
    if ground.grid:
        pixels = np.where(ground.grid.walls, np.nan, values.reshape(ground.grid.shape))
        low = ground.coordinates.min(0) - ground.cell_size / 2
        high = ground.coordinates.max(0) + ground.cell_size / 2
        return styled(hv.Image(pixels, axes, [title], bounds=(*low, *high)), bgcolor=palette.WALL, **look)
    if ground.edges is None:
        return styled(hv.Points((*ground.coordinates.T, values), axes, [title]), color=title, size=8, **look)
    lanes = geometry.lanes(ground.edges, ground.coordinates)
    segments = hv.Segments((*lanes.lines.reshape(-1, 4).T, values), [*axes, "to x", "to y"], [title])
    return styled(segments, color=title, line_width=lanes.width, **look)


def _lines(points: Floats, ground: Ground, **look: Any) -> hv.Path:
    """A line through (n, 2) points with gaps of NaN. It is white on a heatmap, and dark on anything else."""
    colour = "white" if ground.grid else palette.INK
    backing = {"bgcolor": palette.WALL} if ground.grid else {}
    return styled(hv.Path([points], list(ground.axes)), color=colour, **backing, **framed(ground.aspect), **look)


def _moves(fit: irl.Fit, destination: Hashable | None) -> _Moves:
    if destination is not None:
        graph = fit.forecaster.positions.graph
        chances = fit.forecaster.first_moves(graph.state(destination, "destination"))
        return _Moves(graph.tails, graph.heads, chances)
    outcomes = fit.task.mdp.transitions.tocoo()
    chances = fit.policy.ravel()[outcomes.row] * outcomes.data
    return _Moves(outcomes.row // fit.task.mdp.n_actions, outcomes.col, chances)


def _latent_layer(step: irl.Step, grid: irl.Grid | None) -> hv.Overlay:
    assert step.latent is not None
    points = step.latent.reshape(step.reward.size, -1)[:, :2]
    shown = geometry.net(*grid.shape).knots if grid else slice(None, None, ceil(len(points) / MOST_POINTS))
    axes = ["D₁", "D₂"]
    dots = hv.Points((*points[shown].T, step.reward.ravel()[shown]), axes, ["Reward"])
    layers = [styled(dots, color="Reward", cmap=list(palette.REWARD), colorbar=True, size=6, **framed())]
    if grid:
        layers.insert(0, styled(hv.Path([geometry.mesh(grid.shape, points)], axes), color=palette.GREY, line_width=0.5))
    return styled(hv.Overlay(layers), title=f"Latent layer at step {step.index}", **framed())


def _regret_chart(rows: pd.DataFrame, score: str, title: str) -> hv.Overlay:
    layers = []
    for number, (method, curve) in enumerate(regret_curves(rows, score).items()):
        colour = palette.SERIES[number % len(palette.SERIES)]
        band = hv.Area((curve.x, curve.low, curve.high), "demonstrations", [score, "high"])
        line = hv.Curve((curve.x, curve.y), "demonstrations", score, label=method)
        layers += [styled(band, color=colour, alpha=0.2, line_width=0), styled(line, color=colour, line_width=2)]
    counts = sorted(set(rows.demonstrations))
    across = {"logx": True, "xlim": (counts[0] / 1.1, counts[-1] * 1.1), "xticks": [(n, str(n)) for n in counts]}
    up = {"ylabel": score.replace("_", " "), "ylim": (0 if rows[score].min() >= 0 else None, None)}
    return styled(hv.Overlay(layers), title=title, **across, **up, **framed(1.5))
