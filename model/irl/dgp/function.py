"""The two layers put together: a reward, the terms of bound (18) or (26), and every gradient.

The package's docstring defines the notation.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from model.arrays import Bools, Floats
from model.irl.dgp.latent import LatentLayer
from model.irl.dgp.squash import Squashed, squash_prior
from model.irl.dgp.top import RewardLayer
from model.irl.distinct import Distinct
from model.irl.rewards import Blocks, Evaluation, Scaler, Start, log_normal, with_columns
lazy from model.irl.dgp.settings import DGPIRL

SWITCHED_OFF = 0.02  # the sparsity prior barely charges for a relevance below this
FIRST_LAYER = frozenset({"relevance", "centre", "slope", "warp_sd", "lambda"})  # the blocks that its kernel depends on
SECOND_LAYER = frozenset({"Z", "reward_sd", "reward_length"})  # likewise


class Inputs(NamedTuple):
    """Some states' features, sorted by where they enter."""

    distinct: Distinct  # layer 1's inputs. Both layers work on the distinct rows alone.
    warped: Floats  # those rows, with the inducing inputs W below them
    mean: Floats | float  # of their latent layer: a map's position, or 0
    terrain: Floats  # for every state, a map's further features, which add linearly to the reward


@dataclass(frozen=True, eq=False)
class Encoder:
    """Prepares any states' features in the way that the task's were."""

    scale: Scaler
    enters: Bools  # (F,): which features enter layer 1
    graded: Bools  # which of those are squashed
    inducing: Floats  # W
    bare_ground: Floats | None = None  # on a map, the terrain at which the reward is the surface alone

    def __call__(self, features: Floats) -> Inputs:
        scaled = self.scale(features)
        distinct = Distinct.of(scaled[:, self.enters])
        warped = np.vstack([distinct.rows, self.inducing])
        if self.bare_ground is None:
            return Inputs(distinct, warped, mean=0.0, terrain=np.empty((len(scaled), 0)))
        return Inputs(distinct, warped, mean=distinct.rows, terrain=scaled[:, ~self.enters] - self.bare_ground)


@dataclass(frozen=True, eq=False)
class DeepReward(Start):
    """One start of DGP-IRL. f, E and G are held whitened, and the blocks in `logarithms` as their logarithms."""

    settings: DGPIRL
    encoder: Encoder
    inputs: Inputs
    kind: str
    origin: Blocks
    free: tuple[str, ...]

    weights = ("f", "E", "terrain")
    hyperparameters = ("centre", "slope")
    logarithms = ("lambda", "warp_sd", "reward_sd", "reward_length", "slope")

    def evaluate(self, parameters: Blocks) -> Evaluation:
        fixed = self._first_layer_at_origin if FIRST_LAYER.isdisjoint(self.free) else None
        layer, squashed = fixed or self.first_layer(parameters, self.inputs)
        distinct = self.inputs.distinct
        means = parameters["E"]
        outputs = parameters["f"]
        relevance = parameters["relevance"]
        weights = parameters["terrain"]
        bound = layer.bound(means, parameters.get("G"), collapsed=self.settings.bound == 26)
        latent = self.inputs.mean + layer.basis @ means
        top = self._second_layer(parameters)
        output = top(latent, outputs)
        terrain = self.settings.reward_sd * self.inputs.terrain
        terms = {"reward prior": top.log_prior(outputs) + log_normal(weights), **bound.terms}
        sparsity = self.settings.sparsity if "relevance" in self.free else 0.0
        if sparsity or self.encoder.graded.any():
            switched_on = np.log1p((relevance / SWITCHED_OFF) ** 2).sum()
            terms["relevance prior"] = squash_prior(parameters) - sparsity * switched_on

        def pullback(slope: Floats) -> Blocks:
            for_latent, gradients = output.pullback(distinct.totals(slope))
            gradients |= bound.gradients | {"terrain": slope @ terrain - weights}
            gradients["E"] = gradients["E"] + layer.basis.T @ for_latent
            if fixed:
                return gradients
            for_inputs, gradients["warp_sd"] = layer.pullback(means, bound, for_latent)
            for_sparsity = 2 * sparsity * relevance / (relevance**2 + SWITCHED_OFF**2)
            gradients["relevance"] = np.einsum("ij,ij->j", for_inputs, squashed.values) - for_sparsity
            return {**gradients, **squashed.pullback(for_inputs, relevance)}

        def jacobian() -> Floats:
            surface_slopes, _ = output.pullback(np.ones(len(latent)))
            by_means = layer.basis[:, :, None] * surface_slopes[:, None]
            by_row = np.hstack([output.basis(), by_means.reshape(len(latent), -1)])
            return np.hstack([distinct.spread(by_row), terrain])

        shown = self.settings.latent_dimensions
        by_feature = np.zeros(len(self.encoder.enters))
        by_feature[self.encoder.enters] = abs(relevance)
        return Evaluation(
            reward=distinct.spread(output.reward) + terrain @ weights,
            terms=terms,
            pullback=pullback,
            jacobian=jacobian,
            relevance=by_feature if "relevance" in self.free else None,
            latent=distinct.spread(with_columns(latent, shown)),
            surface=output.surface.widened(shown),
        )

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        inputs = self.encoder(features)
        layer, _ = self.first_layer(parameters, inputs)
        latent = inputs.mean + layer.basis @ parameters["E"]
        top = self._second_layer(parameters)
        surface = top(latent, parameters["f"]).reward
        return inputs.distinct.spread(surface) + self.settings.reward_sd * inputs.terrain @ parameters["terrain"]

    def first_layer(self, parameters: Blocks, inputs: Inputs) -> tuple[LatentLayer, Squashed]:
        """The first GP at these inputs, and the squashed features that it was built on."""
        squashed = Squashed(parameters, inputs.warped, self.encoder.graded)
        sd, precision = np.exp([parameters["warp_sd"], parameters["lambda"]])
        points = squashed.values * parameters["relevance"]
        linear = self.settings.linear and self.encoder.bare_ground is None
        layer = LatentLayer(points, inputs.distinct.counts, sd, self.settings.warp_length, precision, linear)
        return layer, squashed

    def _second_layer(self, parameters: Blocks) -> RewardLayer:
        if SECOND_LAYER.isdisjoint(self.free):
            return self._second_layer_at_origin
        return RewardLayer(parameters, learns=True)

    @cached_property
    def _first_layer_at_origin(self) -> tuple[LatentLayer, Squashed]:
        return self.first_layer(self.origin, self.inputs)

    @cached_property
    def _second_layer_at_origin(self) -> RewardLayer:
        return RewardLayer(self.origin, learns=False)
