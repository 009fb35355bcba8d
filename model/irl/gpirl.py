"""GPIRL (Levine, Popović and Koltun, 2011): one GP layer with ARD, and a sigmoid warp of graded features.

X holds the S states' warped features, U the M inducing points, and f the reward at U. With the RBF kernel matrices
K_XU (S, M) and K_UU (M, M), the reward is r = K_XU K_UU⁻¹ f. ARD gives each feature a learned *relevance*. A *graded*
feature, one with more than two values, first passes through sigmoid((x - centre) / width).

The kernel, the priors, the inducing points and the starting values are the authors'. `for_x` is the gradient for x.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from model.arrays import Bools, Floats, whole
from model.irl.distinct import Distinct
from model.irl.rewards import Blocks, Evaluation, Problem, Start, graded_columns, log_normal, spread_rows
from model.kernels import TallRBF, own_rbf_pullback, rbf, whitener, whitener_pullback

INPUT_NOISE = 0.0025  # σ² / 2: how far apart two states with equal features count as being
FIRST_VARIANCE = 5.0  # the kernel's, where a climb begins
FIRST_CENTRE = 2.0  # of every warp in the first start. The other starts draw theirs from the prior.
CENTRE_SHAPE = 2.0  # of the Gamma prior on the warps' centres
CENTRE_SCALE = 2.0  # of the same prior
FEWEST_INDUCING = 64
FLAT = 1e100  # the unit of a constant feature, which therefore counts for nothing in other worlds too
WARP = ("centre", "width", "floor")  # the warp's parameters, each with an entry for every warped feature


@dataclass(frozen=True)
class GPIRL:
    """A reward model for `fit`: one Gaussian process from the features to the reward.

    Parameters
    ----------
    warp : Whether each feature with more than two values passes through a learned sigmoid. A map is never warped.
    starts : How many starts to climb from. They differ in the warps' centres, so without a warp there is one.
    inducing : The most inducing points. They are the visited states' features, topped up to 64 at random.
    """

    warp: bool = True
    starts: int = 8
    inducing: int = 512

    def __post_init__(self) -> None:
        whole(self.starts, "starts")
        whole(self.inducing, "inducing")

    def entrants(self, problem: Problem) -> list[Start]:
        task = problem.task
        visited = problem.visits > 0
        rng = problem.rng
        ruler = Ruler.of(task.typical_features)
        features = ruler(task.features)
        may_warp = self.warp and not task.spatial
        warped = graded_columns(task.features) if may_warp else np.zeros(features.shape[1], bool)
        n_lacking = max(0, FEWEST_INDUCING - visited.sum())
        others = rng.permutation(np.flatnonzero(~visited))[:n_lacking]
        inducing = spread_rows(np.vstack([features[visited], features[others]]), self.inducing, rng)
        inputs = np.vstack([features, inducing])
        starts: list[Start] = []
        for number in range(self.starts if warped.any() else 1):
            centres = rng.gamma(CENTRE_SHAPE, CENTRE_SCALE, warped.sum()) if number else FIRST_CENTRE
            origin = {name: np.zeros(warped.sum()) for name in WARP}
            origin["centre"] += np.log(centres)
            origin |= {
                "f": np.zeros(len(inducing)),
                "relevance": np.zeros(len(warped)),
                "variance": np.log(FIRST_VARIANCE),
            }
            starts.append(ShallowReward(ruler, inputs, warped, origin))
        return starts


@dataclass(frozen=True, eq=False)
class Ruler:
    """The authors' priors assume features that count cells from 0. This measures any feature in that way."""

    lowest: Floats  # (F,): the value that counts as 0
    unit: Floats  # (F,): the change that counts as 1

    @classmethod
    def of(cls, features: Floats) -> Ruler:
        """For (S, F) features. A feature's unit is its first step if it moves in steps, or an eighth of its range."""
        units = []
        for column in features.T:
            levels = np.unique(column) - column.min()
            step = levels[1] if len(levels) > 1 else FLAT
            in_steps = len(levels) <= max(2, len(column) / 2) and step >= levels[-1] / 100
            units.append(step if in_steps else levels[-1] / 8)
        return cls(features.min(0), np.array(units))

    def __call__(self, features: Floats) -> Floats:
        return (features - self.lowest) / self.unit


@dataclass(frozen=True, eq=False)
class ShallowReward(Start):
    """r = K_XU K_UU⁻¹ f. The parameter "f" is L⁻¹ f, where K_UU = L Lᵀ. All the others are held as logarithms."""

    ruler: Ruler
    inputs: Floats  # (S + M, F): the states' features, with the inducing points below them
    warped: Bools  # (F,): which features pass through a sigmoid
    origin: Blocks

    kind = "one layer"
    free = ("f", "relevance", "variance", *WARP)
    weights = ("f",)
    hyperparameters = ("relevance", "variance", "centre", "width")
    logarithms = ("relevance", "variance", *WARP)

    def evaluate(self, parameters: Blocks) -> Evaluation:
        return self._evaluate(parameters, self._distinct)

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return self._evaluate(parameters, Distinct.of(self.ruler(features))).reward

    @cached_property
    def _distinct(self) -> Distinct:
        n_inducing = len(self.origin["f"])
        return Distinct.of(self.inputs[:-n_inducing])

    def _evaluate(self, parameters: Blocks, distinct: Distinct) -> Evaluation:
        outputs = parameters["f"]
        variance = float(np.exp(parameters["variance"]))
        count = len(outputs)
        inputs = np.vstack([distinct.rows, self.inputs[-count:]])
        points, blur, feature_prior, unwarp = self._warp(parameters, inputs)
        states, inducing = np.split(points, [-count])
        # Noise on a point's features scales all its covariances down to this share.
        state_share, inducing_share = np.split(np.exp(-blur), [-count])
        between = rbf(inducing, inducing)  # becomes K_UU without its diagonal
        between *= variance * inducing_share
        between *= inducing_share[:, None]
        np.fill_diagonal(between, 0)  # a point is not blurred with respect to itself
        inverse = whitener(between, variance * (1 + 1e-8))
        precision = inverse.T @ inverse
        k_xu = TallRBF(states, inducing)
        heights = variance * inducing_share * (outputs @ inverse)
        reward = state_share * (k_xu @ heights)
        terms = {
            "reward prior": log_normal(outputs) + np.log(np.diag(inverse)).sum(),
            "relevance prior": feature_prior - 0.5 * np.vdot(precision, precision),  # tr K⁻² keeps K from degenerating
        }

        def pullback(slope: Floats) -> Blocks:
            slope = distinct.totals(slope)
            for_states, for_inducing, for_heights = k_xu.pullback(slope * state_share, heights)
            for_outputs = inverse @ (variance * inducing_share * for_heights)
            squared = precision @ precision.T
            squared.flat[:: count + 1] -= 0.5
            for_k_uu = precision @ squared
            for_k_uu += whitener_pullback(inverse, for_outputs, outputs).T  # either way round, since K is symmetric
            weighted = for_k_uu * between
            for_inducing += own_rbf_pullback(weighted, inducing)
            for_inducing_shares = heights * for_heights + weighted.sum(0) + weighted.sum(1)  # for their logarithms
            for_blur = -np.concatenate([slope * reward, for_inducing_shares])
            for_variance = slope @ reward + weighted.sum() + variance * (1 + 1e-8) * np.trace(for_k_uu)
            for_warp = unwarp(np.vstack([for_states, for_inducing]), for_blur)
            return {"f": for_outputs - outputs, "variance": for_variance, **for_warp}

        def jacobian() -> Floats:
            columns = k_xu @ (variance * inducing_share[:, None] * inverse.T)
            columns *= state_share[:, None]
            return distinct.spread(columns)

        return Evaluation(distinct.spread(reward), terms, pullback, jacobian, relevance=distinct.std(states))

    def _warp(self, parameters: Blocks, inputs: Floats) -> tuple[Floats, Floats, float, Callable[..., Blocks]]:
        """The kernel's inputs, how much noise blurs each, the log prior, and a pullback through all three."""
        relevance = np.exp(parameters["relevance"])
        centre = np.exp(parameters["centre"])
        width = np.exp(parameters["width"])
        floor = np.exp(parameters["floor"])
        warped = self.warped
        gain = np.sqrt(relevance)
        distance = (inputs[:, warped] - centre) / width
        level = expit(distance)
        steepness = level * (1 - level) / width
        points = inputs * gain
        points[:, warped] = level * gain[warped]
        noise = INPUT_NOISE * relevance  # it grows with the warp's steepness, from a floor
        least_noise = noise.copy()
        least_noise[warped] *= floor
        blur = steepness @ noise[warped] + least_noise.sum()
        centre_prior = (CENTRE_SHAPE - 1) * parameters["centre"] - centre / CENTRE_SCALE
        warp_prior = (centre_prior - 0.5 * (width**2 + floor**2)).sum()
        log_prior = warp_prior - np.log1p(relevance).sum()

        def pullback(for_points: Floats, for_blur: Floats) -> Blocks:
            for_log_steepness = np.outer(for_blur, noise[warped]) * steepness
            through_level = for_points[:, warped] * steepness * (gain[warped] * width)
            for_distance = through_level + for_log_steepness * (1 - 2 * level)
            for_noise = for_blur.sum() * least_noise
            for_relevance = 0.5 * np.einsum("ij,ij->j", for_points, points) + for_noise - relevance / (1 + relevance)
            for_relevance[warped] += for_log_steepness.sum(0)
            return {
                "relevance": for_relevance,
                "centre": CENTRE_SHAPE - 1 - centre * (for_distance.sum(0) / width + 1 / CENTRE_SCALE),
                "width": -(for_distance * distance + for_log_steepness).sum(0) - width**2,
                "floor": for_noise[warped] - floor**2,
            }

        return points, blur, log_prior, pullback
