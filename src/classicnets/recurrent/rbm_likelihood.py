"""The partition function of an RBM: summed exactly, or estimated by annealed importance sampling.

With the hidden units summed out, log p(v) = b'v + sum log(1 + exp(c + W v)) - log Z. Gaussian
units add -|v|^2 / 2. All that is hard about a likelihood is Z, the sum over every state.
"""

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import logit, logsumexp

from classicnets._core.threads import cut, map_blocks
from classicnets._kernels.random import seed_lanes
from classicnets._kernels.rbm import add_softplus, draw_units
from classicnets._types import Matrix, Vector
from classicnets.recurrent.patterns import count_in_binary

MOST_SUMMED_UNITS = 20
CHAINS_PER_BLOCK = 32


class Layers(NamedTuple):
    """An RBM's numbers, with `weights` indexed [visible][hidden]."""

    weights: Matrix
    visible_biases: Vector
    hidden_biases: Vector
    gaussian: bool

    def astype(self, dtype: type) -> "Layers":
        """The same machine at another precision."""
        weights, visible, hidden = (np.ascontiguousarray(each, dtype) for each in self[:3])
        return Layers(weights, visible, hidden, self.gaussian)

    def log_odds(self, visible: Matrix) -> Vector:
        """log p(v) + log Z for each row: minus its free energy."""
        odds = visible @ self.visible_biases + _sum_out(visible @ self.weights + self.hidden_biases)
        return np.asarray(odds - np.square(visible).sum(axis=1) / 2 if self.gaussian else odds)

    @property
    def summed_units(self) -> int:
        """The size of the layer whose states an exact sum would list."""
        return self.weights.shape[1] if self.gaussian else min(self.weights.shape)

    def exact_log_partition(self, n_jobs: int | None) -> float:
        """List the states of the smaller layer. Given each, the other layer's sum has a formula."""
        weights, other_biases, own_biases = self.weights.T, self.visible_biases, self.hidden_biases
        if len(weights) > self.summed_units:
            weights, other_biases, own_biases = self.weights, own_biases, other_biases

        def total(block: slice) -> float:
            states = count_in_binary(range(block.start, block.stop), len(weights)).astype(float)
            others = _sum_out(states @ weights + other_biases, self.gaussian)
            return float(logsumexp(states @ own_biases + others))

        blocks = cut(2 ** len(weights), max(64, 2**18 // weights.shape[1]))
        return float(logsumexp(map_blocks(total, blocks, n_jobs)))

    def sampled_log_partition(
        self, means: Vector, chains: int, stages: int, seed: np.random.Generator, n_jobs: int | None
    ) -> float:
        """Annealed importance sampling, from independent visible units with these means."""
        runs = self.anneal(means, chains, stages, seed, n_jobs)
        start = _sum_out(runs[0].base[None], self.gaussian)[0] + self.weights.shape[1] * math.log(2)
        gains = np.concatenate([run.gains for run in runs])
        return float(start + logsumexp(gains) - math.log(chains))

    def anneal(
        self, means: Vector, chains: int, stages: int, seed: np.random.Generator, n_jobs: int | None
    ) -> list["Chains"]:
        """Carry chains from a machine with no weights to this one, by turning the weights up."""
        single = self.astype(np.float32)
        base = (means if self.gaussian else logit(means)).astype(np.float32)
        size = max(CHAINS_PER_BLOCK, 2**15 // sum(self.weights.shape))
        runs = [Chains(single, base, each.stop - each.start, seed) for each in cut(chains, size)]
        strengths = np.linspace(0, 1, stages + 1).tolist()
        for piece in cut(stages, 100):
            advance = partial(Chains.advance, strengths=strengths[piece.start : piece.stop + 1])
            map_blocks(advance, runs, n_jobs)
        return runs


class Chains:
    """Gibbs chains on the way from the `base` machine, with the log of each one's importance."""

    def __init__(self, layers: Layers, base: Vector, n: int, seed: np.random.Generator) -> None:
        self.layers, self.base, self.gains = layers, base, np.zeros(n)
        self.lanes = seed_lanes(seed, max(layers.weights.shape))
        self.visible = np.zeros((n, len(base)), np.float32)
        self.hidden = np.zeros((n, len(layers.hidden_biases)), np.float32)
        draw_units(self.visible.copy(), base, layers.gaussian, self.lanes, self.visible)

    def advance(self, strengths: list[float]) -> None:
        """At each new strength, note how much likelier each state has become, and move on."""
        weights, visible_biases, hidden_biases, gaussian = self.layers
        lean, none = visible_biases - self.base, np.zeros_like(hidden_biases)
        for old, new in pairwise(strengths):
            nets = self.visible @ weights + hidden_biases
            self.gains += (new - old) * (self.visible @ lean)
            self.gains += _sum_out(new * nets) - _sum_out(old * nets)
            draw_units(new * nets, none, False, self.lanes, self.hidden)
            nets = (new * self.hidden) @ weights.T
            draw_units(nets, self.base + new * lean, gaussian, self.lanes, self.visible)


def _sum_out(nets: Matrix, gaussian: bool = False) -> Vector:
    """For each row of nets, the log of the sum of exp(net'a) over all states a of a layer."""
    if gaussian:
        return np.asarray(np.square(nets).sum(axis=1) + nets.shape[1] * math.log(2 * math.pi)) / 2
    totals = np.zeros(len(nets))
    add_softplus(np.ascontiguousarray(nets), totals)
    return totals
