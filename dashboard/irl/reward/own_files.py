"""A task or a network that the user brought, as part of a saved scene."""

import numpy as np

from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.saving.scenes import Saved
from model import irl
from model.formats import Content
from model.irl.saving import describe_task, rebuild_task
from model.irl.trips.saving import (
    describe_graph,
    describe_paths,
    describe_trips,
    rebuild_graph,
    rebuild_paths,
    rebuild_trips,
)


def describe_own(own: OwnTask | OwnNetwork) -> Content:
    """As JSON. A grid is saved as its walls and terrain, and any other task as its whole MDP."""
    if isinstance(own, OwnNetwork):
        network = {"graph": describe_graph(own.network.graph), "features": own.network.features}
        return {"network": network, "features": own.feature_names, "trips": own.given and describe_paths(own.given)}
    saved: Content = {"demos": None, "coordinates": own.coordinates, "features": own.feature_names}
    if isinstance(own.given, irl.Trips):
        saved["trips"] = describe_paths(own.given) if own.grid else describe_trips(own.given)
    elif own.given:
        saved["demos"] = own.given.paths
    if grid := own.grid:
        layers = {"walls": grid.walls.astype(int), "terrain": grid.terrain}
        return saved | {"grid": layers | {"slip": grid.slip, "discount": grid.discount}}
    return saved | {"task": describe_task(own.task)}


def count_numbers(own: OwnTask | OwnNetwork) -> int:
    """Roughly how many numbers `describe_own` would write."""
    if isinstance(own, OwnNetwork):
        transitions = own.network.edges.size
    else:
        transitions = 0 if own.grid else 3 * own.task.mdp.transitions.nnz
    steps = sum(path.size for path in own.given.paths) if own.given else 0
    return own.task.features.size + transitions + steps


def _rebuild_network(saved: Saved) -> OwnNetwork:
    graph = rebuild_graph(saved["network"]["graph"])
    network = irl.Network(graph.edges, saved["network"]["features"], graph.coordinates, graph.labels, saved["features"])
    return OwnNetwork(network, saved["trips"] and rebuild_paths(saved["trips"], network.graph))


def rebuild_own(saved: Saved) -> OwnTask | OwnNetwork:
    """The inverse of `describe_own`."""
    if "network" in saved:
        return _rebuild_network(saved)
    task: irl.Task | irl.Grid
    if grid := saved.get("grid"):
        rows, columns = np.shape(grid["walls"])
        task = irl.Grid(rows, columns, grid["walls"], grid["terrain"], grid["slip"], grid["discount"])
    else:
        task = rebuild_task(saved["task"])
    if paths := saved.get("trips"):
        trips = rebuild_paths(paths, task.graph) if isinstance(task, irl.Grid) else rebuild_trips(paths)
        return OwnTask.of(task, trips, saved["coordinates"], saved["features"])
    mdp = (task.task if isinstance(task, irl.Grid) else task).mdp
    demos = irl.Demos(saved["demos"]).split_at_gaps(mdp) if saved["demos"] else None  # version 1 allowed gaps
    return OwnTask.of(task, demos, saved["coordinates"], saved["features"])
