"""The arithmetic that all competitive nets share: distances and winners."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from classicnets._types import Matrix, Rows
from classicnets.competitive.search import Search
from classicnets.lessons.lesson import numbered
from classicnets.lessons.rows import Row
from classicnets.lessons.terms import Formula, Number, Term, dot, named, root, square, total

METRICS = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan, Σ |x − w|",
    "cosine": "1 − the cosine of the angle",
}


def distance(x: Sequence[Term], w: Sequence[Term], metric: str, squared: bool = False) -> Term:
    if metric == "cosine":
        return 1 - dot(w, x) / (length(w) * length(x))
    gaps = [a - b for a, b in zip(x, w, strict=True)]
    if metric == "manhattan":
        return total(Formula("abs", gap) for gap in gaps)
    return total(map(square, gaps)) if squared else length(gaps)


def length(vector: Sequence[Term]) -> Term:
    return root(total(map(square, vector)))


def weights_of(values: Any, unit: int | None = None) -> list[Number]:
    """A prototype's weights by name: "w1 of 2", or plain "w1" where a row moves only its winner."""
    suffix = "" if unit is None else f" of {unit + 1}"
    return named([name + suffix for name in numbered("w", len(values))], values)


def measure(
    row: Row,
    x: Sequence[Number],
    prototypes: Sequence[Sequence[Number]],
    values: Any,
    metric: str,
    squared: bool = False,
    units: Sequence[int] | None = None,
) -> list[Number]:
    """Add a line for the distance to each prototype. They are these `units`, if not all."""
    row.group, distances = "squared distances" if squared else "distances", []
    for unit, w in zip(units or range(len(values)), prototypes, strict=True):
        other = "the distance, not its square" if squared else "the squared distance"
        slips = {other: distance(x, w, metric, not squared)} if metric == "euclidean" else None
        name = f"{'d²' if squared else 'd'} to {unit + 1}"
        distances.append(row.work(name, distance(x, w, metric, squared), values[unit], slips=slips))
    return distances


def crown(
    row: Row,
    name: str,
    scores: Sequence[Number],
    winner: int,
    best: str = "least",
    place: int | None = None,
) -> None:
    """Add the line that names the winner, from 1. Among some `scores` only, it has this `place`."""
    own = scores[winner if place is None else place]
    tied = sum(score.value == own.value for score in scores) > 1
    row.group = ""
    words = f"since {{}} is the {best}" + ", and a tie goes to the first" * tied
    row.decide(name, winner + 1, words, own)


def assign(row: Row, name: str, x: Sequence[Number], weights: Matrix, metric: str) -> int:
    """Add an example's distances and its winner, from the search that the models themselves use."""
    search = Search(weights, metric, n_jobs=1)
    example = np.array([[number.value for number in x]], weights.dtype)
    prototypes = [weights_of(own, unit) for unit, own in enumerate(weights)]
    distances = measure(row, x, prototypes, search.distances(example)[0], metric)
    winner = int(search.match(example).winners[0])
    crown(row, name, distances, winner)
    return winner


def starting_weights(layer: Any, X: Rows) -> Matrix:
    """Where a layer that has not begun will start. This fixes its seed, if it has none."""
    if layer.random_state is None:
        layer.random_state = int(np.random.default_rng().integers(2**32))
    return np.array(clone(layer).set_params(epochs=0, progress=False).fit(X).weights_)
