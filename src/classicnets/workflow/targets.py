"""A table's answers as a model takes them, and back."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor

from classicnets._core.state import Kind, Maybe, Shaped, Stateful
from classicnets._types import Mask, Matrix
from classicnets.workflow.columns import classes_of, numbers_of, target_kind
from classicnets.workflow.encoder import measure


class Targets(Stateful):
    """Classes pass as they are. A number becomes ``(value - offset) / scale``."""

    _state: ClassVar[Mapping[str, Kind]] = {
        "names_": list,
        "offsets_": Maybe(Shaped("f", "targets")),
        "scales_": Maybe(Shaped("f", "targets")),
    }

    def fit(self, targets: pd.DataFrame, model: Any, scaling: str | None) -> Self:
        """Choose between classes and numbers as `model` needs, and learn the numbers' scales."""
        self.names_ = [str(name) for name in targets.columns]
        self.offsets_: Matrix | None = None
        self.scales_: Matrix | None = None
        if is_classifier(model) or (
            not is_regressor(model) and target_kind(targets.iloc[:, 0]) == "classes"
        ):
            return self
        numbers = np.column_stack([numbers_of(column) for _, column in targets.items()])
        bounds = getattr(model, "_target_range", None)
        _, self.offsets_, self.scales_ = measure(
            numbers, "unit" if bounds else scaling and "standard"
        )
        if bounds:
            self.scales_ = self.scales_ / (bounds[1] - bounds[0])
            self.offsets_ = self.offsets_ - bounds[0] * self.scales_
        return self

    def read(self, targets: pd.DataFrame) -> tuple[Matrix, Mask]:
        """The answers in their own units (a vector, if one column), and the rows that have them."""
        columns = [column for _, column in targets.items()]
        if self.scales_ is None:
            values, present = map(np.column_stack, zip(*map(classes_of, columns), strict=True))
        else:
            values = np.column_stack([numbers_of(column) for column in columns])
            present = ~np.isnan(values)
        return values[:, 0] if len(columns) == 1 else values, np.asarray(present.all(axis=1))

    def encode(self, values: Matrix) -> Matrix:
        if self.scales_ is None or self.offsets_ is None:
            return values
        return np.asarray((values - self.offsets_) / self.scales_)

    def decode(self, outputs: Matrix) -> Matrix:
        if self.scales_ is None or self.offsets_ is None:
            return outputs
        return np.asarray(outputs * self.scales_ + self.offsets_)
