"""Rousseeuw's silhouette: how much nearer rows are to their own cluster than to the next."""

import numpy as np

from classicnets._types import Indices, Matrix, Vector
from classicnets.competitive.examples import Examples
from classicnets.competitive.search import Search

MOST_JUDGED = 1_500  # rows, since the silhouette needs every distance between them


def silhouette(distances: Matrix, clusters: Indices, weights: Vector, selves: Vector) -> float:
    """The weighted mean of (b - a) / max(a, b), from -1 to 1, or -1 for a single cluster.

    a is a point's mean distance to the rest of its cluster, and b to the nearest other cluster.

    Args:
        selves: How much of each point's weight is the point itself, which a leaves out.
    """
    members = (clusters[:, None] == np.unique(clusters)) * weights[:, None]
    if members.shape[1] < 2:
        return -1.0
    own, sums, sizes = members > 0, distances @ members, members.sum(axis=0)
    others = (own * sizes).sum(axis=1) - selves
    alone = others <= 1e-9 * selves
    a = sums[own] / np.where(alone, 1, others)
    b = np.where(own, np.inf, sums / sizes).min(axis=1)
    scores = np.where(alone, 0, (b - a) / np.maximum(np.maximum(a, b), 1e-300))
    return float(np.average(scores, weights=weights))


class Judge:
    """Scores sets of centres on one sample of the rows."""

    def __init__(self, examples: Examples) -> None:
        sample = examples.sample(MOST_JUDGED)
        empty = np.isnan(sample.rows).all(axis=1)
        self.rows, self.weights, self.gaps, _ = sample.part(np.flatnonzero(~empty))
        self.distances: Matrix | None = None

    def score(self, centres: Matrix) -> float:
        """The silhouette of the clusters around these centres, which also fill the gaps."""
        clusters = Search(centres).match(self.rows).winners
        if self.distances is None or self.gaps:
            whole = np.where(np.isnan(self.rows), centres[clusters], self.rows)
            self.distances = Search(whole).distances(whole).astype(float, copy=False)
        return silhouette(self.distances, clusters, self.weights, np.minimum(self.weights, 1))
