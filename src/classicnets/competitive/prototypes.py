"""What any set of prototypes can say about a row, however they were learned."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from classicnets._core.learner import Learner
from classicnets._core.state import Kind, Maybe, Shaped
from classicnets._types import Indices, Matrix, Rows, Vector
from classicnets.competitive.search import NOBODY, Examples, Matches, Search, Totals

DISTANCES_JUDGED = 4_096


class Prototypes(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Learner):
    """A model that answers each row with the nearest of its `weights_`.

    Attributes:
        labels_: The winner of each training row.
        hits_: The weight of the training rows that each prototype wins.
        outlier_distance_: See `outlier_distance`.
    """

    n_jobs: int | None
    weights_: Matrix

    _state: ClassVar[Mapping[str, Kind]] = {
        **Learner._state,
        "weights_": Shaped("f", "units", "n_features_in_"),
        "n_iter_": int,
        # These wait for the last pass, which a run that was interrupted never made.
        "labels_": Maybe(Shaped("i", "rows")),
        "hits_": Maybe(Shaped("f", "units")),
        "outlier_distance_": Maybe(float),
    }

    def predict(self, X: Rows) -> Indices:
        """Each row's winner, or -1 for a row with nothing in it."""
        return self.match(X).winners

    def fit_predict(self, X: Rows, y: Any = None, **options: Any) -> Indices:
        """Train, and give each row's winner."""
        return np.asarray(self.fit(X, **options).labels_)

    def match(self, X: Rows) -> Matches:
        """Each row's winner and its distance from it."""
        rows = self._new_rows(X)
        return self._search().match(rows)

    def transform(self, X: Rows) -> Matrix:
        """The distance from every row to every prototype."""
        rows = self._new_rows(X)
        return self._search().distances(rows)

    def annotate(self, X: Rows) -> dict[str, Vector]:
        """Everything that the model says about each row, as the columns of a table."""
        winners, distances = self.match(X)
        outliers = distances > getattr(self, "outlier_distance_", np.inf)
        return {"cluster": winners, "distance": distances, "outlier": outliers}

    def _summarise(self, examples: Examples, found: Matches, totals: Totals) -> None:
        self.labels_, self.hits_ = found.winners, totals.hits
        stride = 1 + len(found.winners) // DISTANCES_JUDGED
        counted = (found.winners != NOBODY) & (examples.weights > 0)
        distances = found.distances[counted]
        self.outlier_distance_ = outlier_distance(distances[::stride])

    def _new_rows(self, X: Rows) -> Matrix:
        self._check_fitted()
        return self._check_rows(X, reset=False, gaps=True, dtype=self.weights_.dtype)

    def _search(self) -> Search:
        return Search(self.weights_, "euclidean", self.n_jobs)

    @property
    def _n_features_out(self) -> int:
        return len(self.weights_)

    def _check_state(self) -> None:
        super()._check_state()
        if not self.weights_.size or self.weights_.itemsize < 4:
            raise ValueError("weights_ is empty, or neither float32 nor float64")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def outlier_distance(distances: Vector) -> float:
    """The upper quartile plus three interquartile ranges, and no less than the 95th percentile."""
    lower, upper, high = np.quantile(distances, [0.25, 0.75, 0.95]).tolist()
    return float(max(upper + 3 * (upper - lower), high))
