"""Where DGP-IRL begins: a flat reward over some latent layer. Which layer decides the optimum that it finds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, repeat

import numpy as np

from model.arrays import Floats
from model.irl.dgp.function import DeepReward, Encoder
from model.irl.dgp.squash import squash_origin
from model.irl.dgp.top import lattice
from model.irl.rewards import Problem, Scaler, graded_columns, principal_axes, spread_rows
from model.kernels import whitener
lazy from model.irl.dgp.settings import DGPIRL

TOTAL_PRECISION = 25.6  # λ times the number of states
START_SD = 2.0  # of a latent layer of one or two dimensions
PRINCIPAL_AXES = 12  # of the features, among which to look for a narrow one


def map_start(settings: DGPIRL, problem: Problem) -> DeepReward:
    """D = position + ΦA from A = 0. Terrain stays out of layer 1, which keeps the mesh in one piece."""
    scale = Scaler(problem.task)
    is_position = np.arange(len(scale.varies)) < 2
    position, terrain = np.hsplit(scale(problem.task.features), [2])
    inducing = spread_rows(position, settings.inducing, problem.rng)
    encoder = Encoder(scale, is_position, graded=np.zeros(2, bool), inducing=inducing, bare_ground=terrain.min(0))
    fixed_axes = replace(settings, free=set(settings.free) - {"relevance"})
    blank = _blank(fixed_axes, problem, encoder, "deep", dimensions=2)
    return _placed(blank, np.zeros((len(encoder.inducing), 2)), position, problem.rng)


def feature_starts(settings: DGPIRL, problem: Problem, kind: str, dimensions: int) -> Iterator[DeepReward]:
    """`settings.starts` starts for features that are no map, each with its own latent layer of so many dimensions."""
    scale = Scaler(problem.task)
    rng = problem.rng
    enters = scale.varies if scale.varies.any() else ~scale.varies  # constant features would only cost time
    scaled = scale(problem.task.features)[:, enters]
    graded = graded_columns(scaled) if settings.squash else np.zeros(scaled.shape[1], bool)
    encoder = Encoder(scale, enters, graded, inducing=spread_rows(scaled, settings.inducing, rng))
    blank = _blank(settings, problem, encoder, kind, dimensions)
    layer, squashed = blank.first_layer(blank.origin, blank.inputs)
    basis = blank.inputs.distinct.spread(layer.basis)
    features = squashed.values[blank.inputs.distinct.which]
    features -= features.mean(0)
    root = whitener(basis.T @ basis, 1.0)  # for the ridge regression of a latent layer on the basis
    no_lead = features[:, :0]
    leads = chain(_leads(settings, problem, features, basis), repeat(no_lead))
    for lead in islice(leads, settings.starts):
        at_random = features @ rng.normal(size=(features.shape[1], dimensions))
        latent = np.hstack([lead, at_random])[:, :dimensions]
        spread = START_SD * min(1, np.sqrt(2 / dimensions))
        target = spread * (latent - latent.mean(0)) / (latent.std(0) + 1e-9)
        means = root.T @ (root @ (basis.T @ target))
        yield _placed(blank, means, basis @ means, rng)


def _leads(settings: DGPIRL, problem: Problem, features: Floats, basis: Floats) -> Iterator[Floats]:
    """Each start's first latent columns. The other columns, and all of any further start's, are random."""
    axes, spreads = principal_axes(features, PRINCIPAL_AXES)
    rank = (spreads > 1e-6 * spreads[0]).sum()
    axes = axes[:, : max(rank, 1)]
    if settings.informed_starts:
        visited = axes - np.average(axes, 0, problem.visits)
        covariance = visited.T @ (problem.visits[:, None] * visited)
        narrow = axes @ np.linalg.eigh(covariance).eigenvectors
        yield narrow  # first the direction in which the expert varies least: it may be keeping to a band
        yield problem.fit_linear(settings.reward_sd * basis)[:, None]
        yield problem.fit_linear(features)[:, None]
        yield narrow[:, 1:]
    yield axes


def _blank(settings: DGPIRL, problem: Problem, encoder: Encoder, kind: str, dimensions: int) -> DeepReward:
    """A start that lacks only what depends on its latent layer."""
    inputs = encoder(problem.task.features)
    is_map = encoder.bare_ground is not None
    n_states = len(inputs.terrain)
    n_warped = inputs.warped.shape[1]
    origin = {
        "relevance": np.full(n_warped, 1.0 if is_map else n_warped**-0.5),
        "lambda": np.log(TOTAL_PRECISION / n_states),
        "warp_sd": np.log(settings.warp_sd),
        "reward_sd": np.log(settings.reward_sd),
        "reward_length": np.zeros(dimensions),
        "terrain": np.zeros(inputs.terrain.shape[1]),
        **squash_origin(encoder.graded),
    }
    present = [name for name in ("terrain", "centre", "slope") if origin[name].size]
    return DeepReward(settings, encoder, inputs, kind, origin, free=(*settings.free, *present))


def _placed(blank: DeepReward, means: Floats, latent: Floats, rng: np.random.Generator) -> DeepReward:
    """The blank start, completed with the first layer's `means`, and with a flat reward over their `latent` layer."""
    settings = blank.settings
    size, dimensions = means.shape
    on_lattice = settings.lattice and dimensions <= 2
    inducing = lattice(dimensions) if on_lattice else spread_rows(latent, settings.inducing, rng)
    origin = {**blank.origin, "E": means, "Z": inducing, "f": np.zeros(len(inducing))}
    if "G" in blank.free:
        origin["G"] = np.tile(np.eye(size), (dimensions, 1, 1))  # the prior
    return replace(blank, origin=origin)
