"""Trips: real pedestrians, cars and a mouse beside their baselines, a drawn pond, and large inputs.

    python -m benchmarks.trips [FOLDER]

The real data are scored only if FOLDER has the files that docs/recipes.md names: each UCY scene as ucy/<scene>.txt,
Borlänge's four files under borlange/, and A1b_nodes.csv.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize, minimize_scalar
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu

from model import irl
from model.threads import single_threaded_blas

MODELS = {"MaxEnt": irl.MaxEnt(), "GPIRL": irl.GPIRL(), "DGP-IRL": irl.DGPIRL()}


def timed(job):
    began = time.perf_counter()
    return job(), time.perf_counter() - began


def straight_for_the_end(seen, unseen):
    """Each way in proportion to the distance left along it, mixed with a uniform choice by a fitted share."""

    def chances(paths):
        moves = np.concatenate([np.diff(path, axis=0) for path in paths])
        left = np.concatenate([path[-1] - path[:-1] for path in paths])
        return np.maximum((moves * left).sum(1), 0) / np.maximum(abs(left).sum(1), 1)

    def score(share, direct):
        return np.log((1 - share) * direct + share / 4).mean()

    share = minimize_scalar(lambda share: -score(share, chances(seen)), bounds=(1e-4, 1)).x
    return score(share, chances(unseen))


def pedestrians(file):
    columns = np.loadtxt(file)
    columns = columns[:, [0, 1, 2, 4]] if columns.shape[1] > 4 else columns
    table = pd.DataFrame(columns, columns=["frame", "id", "x", "y"]).sort_values(["id", "frame"])
    tracks = irl.read_tracks(table, cell_size=0.75)
    paths = [path for path in tracks.paths if len(path) > 4]
    seen = paths[: 3 * len(paths) // 4]
    unseen = paths[len(seen) :]
    fit, seconds = timed(lambda: irl.fit(irl.DGPIRL(), tracks.grid.task, tracks.grid.trips(seen)))
    check = irl.check_fit(fit, tracks.grid.trips(unseen))
    print(
        f"{file.stem}: end known {check.reward:.4f} (straight {straight_for_the_end(seen, unseen):.3f}, one cost "
        f"{check.flat:.3f}); unknown {check.end_unknown:.4f} (previous move {check.previous_move:.3f}, frequencies "
        f"{check.frequencies:.3f}); {seconds:.1f} s"
    )


def plain_scipy(network, trips):
    """The same estimate from SciPy alone: one sparse LU an evaluation, for all destinations at once."""
    tails, heads = network.edges.T
    size = network.n_states
    totals = network.features[network.graph.move_of_edge.argsort()[np.concatenate(trips.moves)]].sum(0)
    ends, column = np.unique(trips.destinations, return_inverse=True)
    targets = 1.0 * (np.arange(size)[:, None] == ends)

    def loss(coefficients):
        weights = np.exp(network.features @ coefficients)
        system = sparse.eye_array(size, format="csc") - sparse.csc_array((weights, (tails, heads)), (size, size))
        factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        z = factors.solve(targets)
        found = z[trips.origins, column]
        if not (found > 0).all():
            return 1e6, np.zeros_like(coefficients)
        y = factors.solve(sparse.coo_array((1 / found, (trips.origins, column)), z.shape).toarray(), "T")
        flows = weights * np.einsum("ij,ij->i", y[tails], z[heads])
        return np.log(found).sum() - totals @ coefficients, flows @ network.features - totals

    with single_threaded_blas():
        return minimize(loss, np.full(len(totals), -1.5), jac=True, method="L-BFGS-B").x


def cars(folder):
    def load(name):
        row, column, value = np.loadtxt(folder / f"{name}.txt").T
        return sparse.csr_array((value, (row.astype(int), column.astype(int))), (8000, 8000))

    edges = np.column_stack(load("linkIncidence").nonzero())
    minutes, angle = (load(f"ATTRIBUTE{name}")[*edges.T] for name in ("estimatedtime", "turnangles"))
    paths = [row[row > 0][1:].astype(int) for row in load("observationsForEstimBAI")[1:1833, :200].toarray()]
    usual = np.column_stack([minutes, (angle > -3.1) & (angle < -0.5236), minutes > 0, abs(angle) > 3.1])
    network = irl.Network(edges, usual)
    trips = network.trips(paths)
    irl.fit(irl.MaxEnt(), network.task, trips[:3])  # compiles
    fit, seconds = timed(lambda: irl.fit(irl.MaxEnt(prior=False), network.task, network.trips(paths)))
    theirs, their_seconds = timed(lambda: plain_scipy(network, trips))
    print(f"Borlänge: {fit.coefficients.round(3)} ± {fit.standard_errors.round(3)} in {seconds:.1f} s")
    print(f"  SciPy alone: {theirs.round(3)} in {their_seconds:.1f} s")

    bins = np.digitize(angle, np.linspace(-3.1, 3.1, 24))[:, None] == np.arange(25)
    raw = np.column_stack([minutes, angle])
    is_unseen = np.arange(len(trips)) % 4 == 3
    for name, model, features in (
        ("linear", irl.MaxEnt(prior=False), usual),
        ("linear, with 25 bins of angle", irl.MaxEnt(), np.column_stack([minutes, bins])),
        ("GPIRL", irl.GPIRL(), raw),
        ("DGP-IRL", irl.DGPIRL(), raw),
    ):
        task = irl.Network(edges, features).task
        fit, seconds = timed(lambda model=model, task=task: irl.fit(model, task, trips[~is_unseen]))
        score = irl.log_likelihood(task, trips[is_unseen], fit.reward)[0] / is_unseen.sum()
        print(f"  {name}: {score:.3f} a held-out trip, {seconds:.0f} s")


def mouse(file):
    def turn(before, here, after):
        ways = {(here - 1) // 2 % 128: "back", 2 * here + 1: "left", 2 * here + 2: "right"}
        return (here + 1).bit_length(), ways.get(before), ways.get(after)

    maze = pd.read_csv(file)
    node = np.arange(127)
    network = irl.read_network(pd.DataFrame({"from": (node - 1) // 2 % 128, "to": node}), both_ways=True)
    seen, unseen = (irl.read_trips(maze[maze.bout % 2 == half], network, turn) for half in (0, 1))
    print(f"Mouse: {irl.check_fit(irl.fit(irl.MaxEnt(), network.task, seen), unseen)!r}")


def pond(seed):
    """Cells that ten new trips across a round pond expect to spend in it: by the fit to six paths, and if flat."""
    rng = np.random.default_rng(seed)
    grid = irl.Grid(16, 16)
    centre = rng.uniform(5.5, 9.5, 2)
    is_wet = np.linalg.norm(grid.cells - centre, axis=1) < rng.uniform(2.2, 3.2)

    def ends():
        way = 7 * np.exp(2j * np.pi * rng.random())
        points = centre + np.outer([1, -1], [way.real, way.imag]) + rng.normal(0, 0.7, (2, 2))
        return points.round().clip(0, 15).astype(int)

    paths = [irl.Grid(16, 16, is_wet.reshape(16, 16)).route(*ends()) for _ in range(6)]
    crossings = [ends() @ (16, 1) for _ in range(10)]
    fits = [irl.fit(irl.DGPIRL(), grid.task, grid.trips(paths, turns)) for turns in (True, False)]
    fits.append(irl.fit(irl.MaxEnt(), irl.Task(grid.task.mdp, np.zeros((256, 1))), grid.trips(paths, False)))
    return [np.mean([fit.forecast([start], end).visits[is_wet].sum() for start, end in crossings]) for fit in fits]


def city(side=159, n_trips=10_000, n_destinations=1000):
    """A grid of streets with 100,000 links, and drivers who each misjudge their lengths."""
    rng = np.random.default_rng(0)
    edges = irl.Grid(side, side).graph.edges
    features = np.column_stack([rng.uniform(0.5, 1.5, len(edges)), rng.random(len(edges)) < 0.2, np.ones(len(edges))])
    paths = []
    for end in rng.choice(side**2, n_destinations, replace=False):
        costs = features @ [2, 1, 0.5] * rng.lognormal(0, 0.4, len(edges))
        onward = dijkstra(sparse.csr_array((costs, edges.T[::-1])), indices=end, return_predecessors=True)[1]
        for origin in rng.choice(np.flatnonzero(onward >= 0), n_trips // n_destinations):
            paths.append([origin])
            while paths[-1][-1] != end:
                paths[-1].append(onward[paths[-1][-1]])
    network = irl.Network(edges, features)
    fit, seconds = timed(lambda: irl.fit(irl.MaxEnt(prior=False), network.task, network.trips(paths)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{fit.demos} on {len(edges):,} links: {seconds:.0f} s, {peak:.1f} GB at the process's peak")


def large_grid():
    grid = irl.Grid(512, 512)
    paths = [grid.route((0, 0), (511, 511)), grid.route((500, 3), (3, 3), (3, 500), (500, 500), (500, 10))]
    fit, seconds = timed(lambda: irl.fit(irl.MaxEnt(), grid.task, grid.trips(paths)))
    print(f"{fit.demos} on 512 × 512: {fit}, {seconds:.0f} s")


def main(folder=None):
    city()
    large_grid()
    with_turns, without, flat = np.mean([pond(seed) for seed in range(100, 120)], axis=0)
    print(f"Cells in the pond: {with_turns:.2f} with turns, {without:.2f} without, {flat:.2f} under a flat reward")
    if folder:
        for file in sorted(Path(folder, "ucy").glob("*.txt")):
            pedestrians(file)
        mouse(Path(folder, "A1b_nodes.csv"))
        cars(Path(folder, "borlange"))


if __name__ == "__main__":
    main(*sys.argv[1:])
