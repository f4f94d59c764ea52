"""Hecht-Nielsen's counterpropagation network, in its forward-only form."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from classicnets._core.checks import Seed, check_count, check_given, make_generator
from classicnets._core.learner import Learner
from classicnets._core.schedules import ScheduleLike, as_schedule
from classicnets._core.state import Kind, Shaped
from classicnets._core.threads import cut
from classicnets._core.training import Step, Steps, piece_length
from classicnets._types import Indices, Matrix, Rows, Vector
from classicnets.competitive.grossberg import Outstars, add_targets, borrow
from classicnets.competitive.kohonen import KohonenLayer
from classicnets.competitive.order import EpochMeans, online_epochs, pull_rate, turns
from classicnets.competitive.search import NOBODY, Matches, Totals
from classicnets.competitive.som import SOM

TargetsOf = Callable[[Indices | slice], Matrix]
"""The targets of some rows. One-hot classes are made as they are needed, never all at once."""

RADIUS = 0.7
FINAL_MAP_RADIUS = 0.8
MOST_OUTPUT_WEIGHTS = 2**27
LAYER_SHARE = 0.9  # of the progress bar


class Counterpropagation(Learner, ABC):
    """A competitive layer that sorts the rows, and a Grossberg layer that answers for each unit.

    The first layer learns from the inputs alone. Then each row's winner, and the winner's
    neighbours on the lattice, move their outputs v towards the row's target:

        v += rate * h * (target - v)

    That comes to rest at sum(h * target) / sum(h), which by default is computed directly. A new
    row gets the outputs of its winner, so the net is a lookup table that can be drawn as a map.

    Args:
        layer: An untrained `SOM` or `KohonenLayer`. By default, a map that suits prediction.
        learning_rate: Give one to run Grossberg's rule row by row.
        epochs: The passes of that rule. With 0, the outputs stay at `initial_weights`.
        radius: How far a target spreads on the lattice, or a schedule for it. By default 0.7 on
            a map (less on a tiny one), and 0 on a `KohonenLayer`.
        initial_weights: The outputs to start from, [output][unit]. By default, the mean target.
        shuffle: Draw a new order for each epoch. By default the order is random, unless the
            weights are given, as in an exercise.

    Attributes:
        layer_: The trained first layer.
        weights_: The Grossberg layer, [output][unit].
        support_: How many training rows each unit wins.
        prior_: The mean target, which is the answer for a row with nothing in it.
        history_: The "squared_error" of the training rows, when the rule has run row by row.

    References:
        R. Hecht-Nielsen, Counterpropagation networks, 1987.
    """

    _state: ClassVar[Mapping[str, Kind]] = {
        **Learner._state,
        "layer_": (SOM, KohonenLayer),
        "weights_": Shaped("f", "outputs", "units"),
        "support_": Shaped("i", "units"),
        "prior_": Shaped("f", "outputs"),
    }

    def __init__(
        self,
        layer: SOM | KohonenLayer | None = None,
        *,
        learning_rate: ScheduleLike | None = None,
        epochs: int | None = None,
        radius: ScheduleLike | None = None,
        initial_weights: Any = None,
        shuffle: bool | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.layer = layer
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.radius = radius
        self.initial_weights = initial_weights
        self.shuffle = shuffle
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Rows, y: Rows) -> Self:
        """Train one layer, and then the other."""
        return self._follow(self.steps(X, y))

    def steps(self, X: Rows, y: Rows, *, stride: int | None = None) -> Steps:
        """`fit` as a generator: the first layer's steps, and then the Grossberg layer's.

        The work of those is a `Lesson`, or when the outputs are computed directly their `Totals`.
        There are no outputs until the first layer is trained.
        """
        self._check_settings()
        generator, rows = (
            make_generator(self.random_state),
            self._check_rows(X, reset=True, gaps=True),
        )
        targets_of, learned = self._read_targets(rows, y)
        self._forget()
        self.__dict__.update(learned)
        self.layer_ = layer = self._new_layer(len(rows), generator)
        with closing(layer.steps(rows, stride=stride)) as steps:
            yield from (step._replace(done=LAYER_SHARE * step.done) for step in steps)

        found = Matches(layer.labels_, np.zeros(len(rows)))
        units, outputs = len(layer.weights_), targets_of(slice(1)).shape[1]
        check_count(units * outputs, "The number of units x outputs", most=MOST_OUTPUT_WEIGHTS)
        totals = Totals(*(np.zeros((units, n)) for n in (outputs, outputs, 3)))
        for block in cut(len(rows), piece_length(50 * outputs)):
            add_targets(totals, targets_of(block), found.part(block))
        if not totals.counts.any(axis=0).all():
            raise ValueError("A column of y has no value on any row that has inputs. Leave it out.")
        self.support_ = totals.hits.astype(np.intp)
        self.prior_ = totals.sums.sum(axis=0) / totals.counts.sum(axis=0)
        self.history_: dict[str, list[float]] = {"squared_error": []}
        yield from self._teach(found.winners, targets_of, totals, generator, stride)

    def annotate(self, X: Rows) -> dict[str, Vector]:
        """Each row's prediction, and the grounds for trusting it, as the columns of a table.

        "support" counts the training rows on the row's node. "in_domain" is false where the row is
        further from its node than the first layer's `outlier_distance_`.
        """
        winners, distances = found = self._match(X)
        return self._answers(self._outputs(found)) | {
            "node": winners,
            "distance": distances,
            "support": np.where(winners == NOBODY, 0, self.support_[winners]),
            "in_domain": distances <= self.layer_.outlier_distance_,
        }

    def _teach(
        self,
        winners: Indices,
        targets_of: TargetsOf,
        totals: Totals,
        generator: np.random.Generator,
        stride: int | None,
    ) -> Steps:
        layer, (units, outputs) = self.layer_, totals.sums.shape
        is_map, given = isinstance(layer, SOM), self.initial_weights is not None
        shape, metric = (
            getattr(layer, "neighbourhood", "gaussian"),
            getattr(layer, "metric", "euclidean"),
        )
        usual = min(RADIUS, math.sqrt(units) / 6) if is_map else 0.0
        radius = as_schedule(usual if self.radius is None else self.radius, "radius")
        last_radius = float(radius.at(np.ones(1))[0])
        sums, counts = (layer.lattice_.smooth(part, last_radius, shape) for part in totals[:2])
        near = Totals(sums, counts, totals.tally)

        values = self._given(units, outputs) if given else np.tile(self.prior_, (units, 1))
        self.weights_ = values.T
        if self.learning_rate is not None:
            epochs, rate = (
                online_epochs(self.epochs, len(winners), units),
                pull_rate(self.learning_rate),
            )
            shuffler = generator if (not given if self.shuffle is None else self.shuffle) else None
            outstars = Outstars(values, layer.lattice_, "euclidean", shape)
            means, length = (
                EpochMeans(self.history_["squared_error"]),
                piece_length(values.size, stride),
            )
            for turn in turns(len(winners), range(epochs), epochs, length, shuffler):
                schedules = turn.values(rate), turn.values(radius)
                lesson = outstars.teach(winners[turn.rows], targets_of(turn.rows), *schedules)
                means.add(turn, lesson.errors)
                done = LAYER_SHARE + (1 - LAYER_SHARE) * turn.done
                yield turn._replace(done=done).step(lesson)
        elif not given:
            values[:] = near.means(otherwise=values)
            yield Step(0, 1.0, work=near)
        if not given:
            borrow(values, counts > 1e-3, layer.weights_, metric)
        self.weights_, self.stop_reason_ = np.ascontiguousarray(values.T), "epochs"

    def _check_settings(self) -> None:
        if not isinstance(self.layer, SOM | KohonenLayer | None):
            raise ValueError(f"layer must be a SOM or a KohonenLayer, not {self.layer!r}.")
        if self.radius is not None:
            as_schedule(self.radius, "radius")
        if self.epochs is not None:
            check_count(self.epochs, "epochs", least=0)
        if self.learning_rate is not None:
            pull_rate(self.learning_rate)
        elif self.epochs != (None if self.initial_weights is None else 0):
            raise ValueError(
                "epochs and initial_weights belong to Grossberg's rule, so give a learning_rate "
                "too. To set the outputs by hand, give initial_weights with epochs=0."
            )

    def _new_layer(self, n_rows: int, generator: np.random.Generator) -> SOM | KohonenLayer:
        layer: SOM | KohonenLayer = (
            predictive_map(n_rows) if self.layer is None else clone(self.layer)
        )
        if layer.random_state is None:
            layer.random_state = int(generator.integers(2**32))
        if layer.n_jobs is None:
            layer.n_jobs = self.n_jobs
        return layer

    def _given(self, units: int, outputs: int) -> Matrix:
        weights = self.initial_weights
        shape = (units,) if outputs == 1 and np.ndim(weights) == 1 else (outputs, units)
        return check_given(weights, "initial_weights", shape).reshape(outputs, units).T.copy()

    def _match(self, X: Rows) -> Matches:
        rows = self._check_rows(X, reset=False, gaps=True)
        return self.layer_.match(rows)

    def _outputs(self, found: Matches) -> Matrix:
        outputs = self.weights_.T[found.winners]
        outputs[found.winners == NOBODY] = self.prior_
        return outputs

    @abstractmethod
    def _read_targets(self, rows: Matrix, y: Rows) -> tuple[TargetsOf, dict[str, Any]]:
        """Check `y`. Gives the targets, and the attributes to keep about them."""

    @abstractmethod
    def _answers(self, outputs: Matrix) -> dict[str, Vector]:
        """The prediction, and whatever else these outputs say."""

    def _check_state(self) -> None:
        super()._check_state()
        if np.shape(getattr(self.layer_, "weights_", ())) != (
            len(self.support_),
            self.n_features_in_,
        ):
            raise ValueError("its two layers do not fit each other")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if isinstance(self.layer, KohonenLayer):
            tags.input_tags.allow_nan = self.layer.__sklearn_tags__().input_tags.allow_nan
        else:
            tags.input_tags.allow_nan = True
        return tags


def predictive_map(n_rows: int, shape: tuple[int, int] | None = None) -> SOM:
    """A finer map than one that is only to be looked at: a node for each row, up to 50 x 50."""
    side = min(2 * max(1, round(math.sqrt(n_rows) / 2)), 50)  # even, so that a hex torus joins up
    shape = shape or (side, side)
    last = min(FINAL_MAP_RADIUS, max(shape) / 6)
    return SOM(shape, epochs=20, radius=(max(shape) / 4, last))
