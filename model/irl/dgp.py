"""DGP-IRL: features -> a latent layer D -> reward, fitted by maximising bound (18) at its best G."""

from dataclasses import dataclass, fields
from numbers import Integral

import numpy as np

from model.arrays import Floats
from model.irl.dgp_layers import LATENT_DIMENSIONS, LatentLayer, RewardLayer, spread_rows
from model.irl.mdp import Task
from model.irl.rewards import Evaluation, LinearFit, Scaler, log_normal
from model.kernels import rbf

RELEVANCE_SD = 0.5  # of the prior on the features' ARD weights
START_SD = 2.0  # of the latent layer at each start


@dataclass(frozen=True)
class DGPIRL:
    """Deep Gaussian process inverse reinforcement learning, with a two-dimensional latent layer."""

    warp_sd: float = 0.4  # how far layer 1 bends the features, in their SDs
    warp_length: float = 0.5  # over what distance it does so
    reward_sd: float = 2.5  # the prior SD of the reward
    inducing: int = 32  # the number of inducing inputs W
    starts: int = 8  # a map needs only one, and ignores this

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if not 0 < value < np.inf or (field.type is int and not isinstance(value, Integral)):
                raise ValueError(f"{field.name} must be a positive {field.type.__name__}, not {value}.")  # type: ignore

    def bind(self, task: Task, rng: np.random.Generator) -> "WarpedMap | WarpedFeatures":
        is_map = task.spatial or task.features.shape[1] == LATENT_DIMENSIONS
        return (WarpedMap if is_map else WarpedFeatures)(self, task, rng)


class WarpedMap:
    """D = position + ΦA, which starts as the map itself. Further features add linearly to the reward.

    Keeping those out of layer 1 leaves the mesh in one piece, and carries what is learned about a terrain to
    every patch of it. The parameters are A, u and those features' whitened weights.
    """

    def __init__(self, settings: DGPIRL, task: Task, rng: np.random.Generator) -> None:
        self._settings, self._scale, self._top = settings, Scaler(task), RewardLayer(settings.reward_sd)
        position, terrain = np.hsplit(self._scale(task.features), [2])
        self._inducing = spread_rows(position, settings.inducing, rng)
        self._bare_ground = terrain.min(0)  # where the reward is the surface alone
        self._training = self._inputs(task.features)
        self._ends = np.cumsum([2 * len(self._inducing), len(self._top.lattice), task.features.shape[1] - 2])

    def starts(self, fit_linear: LinearFit) -> list[Floats]:
        return [np.zeros(self._ends[-1])]

    def evaluate(self, parameters: Floats) -> Evaluation:
        return self._evaluate(parameters, *self._training)

    def reward_for(self, parameters: Floats, features: Floats) -> Floats:
        return self._evaluate(parameters, *self._inputs(features)).reward

    def _inputs(self, features: Floats) -> tuple[Floats, LatentLayer, Floats]:
        position, terrain = np.hsplit(self._scale(features), [2])
        settings = self._settings
        layer = LatentLayer(position, self._inducing, settings.warp_sd, settings.warp_length, linear=False)
        return position, layer, settings.reward_sd * (terrain - self._bare_ground)

    def _evaluate(self, parameters: Floats, position: Floats, layer: LatentLayer, terrain: Floats) -> Evaluation:
        means, outputs, weights = np.split(parameters, self._ends[:-1])
        means = means.reshape(-1, LATENT_DIMENSIONS)
        latent, surface = position + layer.basis @ means, self._top.surface(outputs)
        k_dz = rbf(latent, surface.centres)

        def pullback(slope: Floats) -> Floats:
            for_latent, for_outputs = self._top.pullback(surface, latent, k_dz, slope)
            return np.concatenate([(layer.basis.T @ for_latent).ravel(), for_outputs, slope @ terrain]) - parameters

        terms = {"reward prior": self._top.log_prior(outputs) + log_normal(weights), **layer.terms(means)}
        return Evaluation(k_dz @ surface.heights + terrain @ weights, terms, pullback, latent, surface)


class WarpedFeatures:
    """D = Φ(relevance * features) A, for any features. The parameters are the relevances, A and u."""

    def __init__(self, settings: DGPIRL, task: Task, rng: np.random.Generator) -> None:
        self._settings, self._scale, self._top = settings, Scaler(task), RewardLayer(settings.reward_sd)
        self._features, self._rng = self._scale(task.features), rng
        self._inducing = spread_rows(self._features, settings.inducing, rng)

    def starts(self, fit_linear: LinearFit) -> list[Floats]:
        """A flat reward over latents led by a linear reward, a one-layer GP's, principal axes or chance."""
        features, n_features = self._features, self._features.shape[1]
        relevance = np.full(n_features, n_features**-0.5)
        basis = self._layer(features, relevance).basis
        linear = fit_linear(features)[:, None]
        shallow = fit_linear(self._settings.reward_sd * basis)[:, None]
        principal = features @ np.linalg.svd(features, full_matrices=False)[2][:LATENT_DIMENSIONS].T
        chance = features[:, :0]
        # Each lead fills the first latent columns; the second column is then scaled by the number beside it.
        leads = [(linear, 0.2), (shallow, 0.2), (principal, 1), (linear, 1), (shallow, 1), (chance, 0.2)]
        projection = np.linalg.solve(basis.T @ basis + np.eye(basis.shape[1]), basis.T)
        starts = []
        for number in range(self._settings.starts):
            lead, second = leads[number] if number < len(leads) else (chance, 1)
            latent = features @ self._rng.normal(size=(n_features, LATENT_DIMENSIONS))
            latent[:, : lead.shape[1]] = lead
            latent = START_SD * np.array([1, second]) * (latent - latent.mean(0)) / (latent.std(0) + 1e-9)
            starts.append(np.r_[relevance, (projection @ latent).ravel(), np.zeros(len(self._top.lattice))])
        return starts

    def evaluate(self, parameters: Floats) -> Evaluation:
        return self._evaluate(parameters, self._features)

    def reward_for(self, parameters: Floats, features: Floats) -> Floats:
        return self._evaluate(parameters, self._scale(features)).reward

    def _layer(self, features: Floats, relevance: Floats) -> LatentLayer:
        sd, length = self._settings.warp_sd, self._settings.warp_length
        return LatentLayer(features * relevance, self._inducing * relevance, sd, length, linear=True)

    def _evaluate(self, parameters: Floats, features: Floats) -> Evaluation:
        relevance, means, outputs = np.split(parameters, [features.shape[1], -len(self._top.lattice)])
        means, layer = means.reshape(-1, LATENT_DIMENSIONS), self._layer(features, relevance)
        latent, surface = layer.basis @ means, self._top.surface(outputs)
        k_dz = rbf(latent, surface.centres)

        def pullback(slope: Floats) -> Floats:
            for_latent, for_outputs = self._top.pullback(surface, latent, k_dz, slope)
            for_inputs, for_inducing = layer.pullback(means, for_latent)
            for_relevance = (for_inputs * features).sum(0) + (for_inducing * self._inducing).sum(0)
            return np.concatenate([
                for_relevance - relevance / RELEVANCE_SD**2,
                (layer.basis.T @ for_latent - means).ravel(),
                for_outputs - outputs,
            ])  # fmt: skip

        terms = {
            "reward prior": self._top.log_prior(outputs),
            **layer.terms(means),
            "relevance prior": log_normal(relevance, RELEVANCE_SD),
        }
        return Evaluation(k_dz @ surface.heights, terms, pullback, latent, surface)
