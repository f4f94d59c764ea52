"""Kohonen's self-organizing map."""

import math
import zlib
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from classicnets._core.checks import (
    Seed,
    check_choice,
    check_count,
    check_row_weights,
    make_generator,
)
from classicnets._core.schedules import (
    Exponential,
    Linear,
    Piecewise,
    Schedule,
    ScheduleLike,
    as_schedule,
)
from classicnets._core.state import Kind, Maybe, Shaped
from classicnets._core.threads import cut
from classicnets._core.training import Step, Steps, piece_length
from classicnets._types import Rows, Vector
from classicnets.competitive.lattice import NEIGHBOURHOODS, Lattice
from classicnets.competitive.map import Map
from classicnets.competitive.map_start import MapStart
from classicnets.competitive.online_map import OnlineMap
from classicnets.competitive.search import METRICS, NOBODY, Examples, Matches, Totals

FINAL_RADIUS = 1.0
DISTANCES_KEPT = 4_096


class SOM(Map):
    """A self-organizing map: a lattice of prototypes that drapes itself over the data.

    The node nearest to a row x wins it. Every node w then learns from x, by an amount h that
    falls with its distance from the winner *on the lattice*:

        online:  w <- w + rate * h * (x - w)        after each row
        batch:   w <- sum(h * x) / sum(h)           after each epoch

    The radius of h shrinks as training goes on, so the map first finds its order and then its
    detail. Rows that are alike end up on nodes that are near each other. Gaps (NaN) are skipped.

    >>> points = np.random.default_rng(0).random((500, 2))
    >>> som = SOM(shape=(6, 8), random_state=0).fit(points)
    >>> som.u_matrix().shape
    (6, 8)
    >>> som.topographic_error(points) < 0.05
    True

    Args:
        shape: (rows, columns). By default about 5 sqrt(rows) nodes, and at most 2,500.
        lattice: "hex" or "square".
        toroidal: Join opposite edges.
        mode: "batch" or "online".
        epochs: Passes over the data. By default, enough to settle.
        radius: The gaussian's sigma or the bubble's reach, in nodes. A (start, end) pair shrinks
            by the same factor at each step, or in a straight line if it ends at 0.
        learning_rate: For online training, from 0 to 1.
        neighbourhood: "gaussian" or "bubble".
        metric: "euclidean", "manhattan" or "cosine", for training, prediction and errors alike.
        initial_weights: "pca", "sample", "random" or an array, a row for each node.
        shuffle: Whether online training takes each epoch's rows in a new random order.
        n_clusters: How many regions `node_clusters_` has. By default the map chooses.

    Attributes:
        weights_: The prototypes, a row for each node.
        labels_: The node of each training row.
        hits_: The weight of the training rows on each node.
        outlier_distance_: The upper quartile of the training distances plus three times their
            interquartile range, and no less than their 95th percentile.

    References:
        T. Kohonen, Self-organized formation of topologically correct feature maps, 1982.
    """

    _state: ClassVar[Mapping[str, Kind]] = {
        **Map._state,
        "labels_": Maybe(Shaped("i", "rows")),
        "epochs_": int,
        "n_iter_": int,
        "_distances": Shaped("f", "distances"),
        "_generator": np.random.Generator,
        "_only_rows": Maybe(int),
    }

    def __init__(
        self,
        shape: tuple[int, int] | None = None,
        *,
        lattice: str = "hex",
        toroidal: bool = False,
        mode: str = "batch",
        epochs: int | None = None,
        radius: ScheduleLike | None = None,
        learning_rate: ScheduleLike = (0.5, 0.01),
        neighbourhood: str = "gaussian",
        metric: str = "euclidean",
        initial_weights: Any = "pca",
        shuffle: bool = True,
        n_clusters: int | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.shape = shape
        self.lattice = lattice
        self.toroidal = toroidal
        self.mode = mode
        self.epochs = epochs
        self.radius = radius
        self.learning_rate = learning_rate
        self.neighbourhood = neighbourhood
        self.metric = metric
        self.initial_weights = initial_weights
        self.shuffle = shuffle
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: Rows, y: Any = None, sample_weight: Any = None) -> Self:
        """Train a new map. `y` is ignored: see `label_nodes`."""
        return self._follow(self.steps(X, y, sample_weight))

    def steps(
        self, X: Rows, y: Any = None, sample_weight: Any = None, *, stride: int | None = None
    ) -> Steps:
        """`fit` as a generator. In online mode, `stride` is the number of rows for each step."""
        examples = self._examples(X, sample_weight, reset=True)
        self._start(examples)
        yield from self._train(examples, range(self.epochs_), stride)

    def partial_fit(self, X: Rows, y: Any = None, sample_weight: Any = None) -> Self:
        """One more epoch on these rows, one step further along the schedules that `epochs` spans.

        Rows from earlier calls are remembered as the mean of those on each node. Calls that all
        bring the same rows add up to one `fit`.
        """
        fitted = self.__sklearn_is_fitted__()
        examples = self._examples(X, sample_weight, reset=not fitted)
        checksum, earlier = zlib.crc32(examples.rows.data), None
        if not fitted:
            self._start(examples)
            self._only_rows: int | None = checksum
        elif checksum != getattr(self, "_only_rows", None):
            self._only_rows = None
            earlier = Examples(self.node_means_, self.hits_, gaps=True)
        epoch = range(self.n_iter_, self.n_iter_ + 1)
        return self._follow(self._train(examples, epoch, earlier=earlier))

    def _examples(self, X: Rows, sample_weight: Any, *, reset: bool) -> Examples:
        check_choice(self.mode, "mode", ("batch", "online"))
        check_choice(self.neighbourhood, "neighbourhood", NEIGHBOURHOODS)
        check_choice(self.metric, "metric", METRICS)
        rows = self._check_rows(X, reset=True, gaps=True) if reset else self._new_rows(X)
        examples = Examples.of(rows, check_row_weights(sample_weight, len(rows)))
        if reset:
            examples.check_columns(getattr(self, "feature_names_in_", None))
        return examples

    def _start(self, examples: Examples) -> None:
        generator = make_generator(self.random_state)
        start = MapStart(examples.rows, examples.weights, generator)
        shape = start.shape(self.lattice, self.toroidal) if self.shape is None else self.shape
        if np.shape(shape) != (2,):
            raise ValueError(f"shape must be (rows, columns), such as (10, 15), not {shape!r}.")
        lattice = Lattice(*shape, self.lattice, bool(self.toroidal))
        if self.n_clusters is not None:
            check_count(self.n_clusters, "n_clusters", most=lattice.size)
        epochs = self._count_epochs(len(examples.rows), lattice.size)
        self._schedules(lattice)
        weights = start.weights(self.initial_weights, lattice)

        self._forget()
        self.lattice_, self.epochs_, self.n_iter_, self._generator = lattice, epochs, 0, generator
        self.history_: dict[str, list[float]] = {"quantization_error": [], "radius": []}
        self.weights_ = weights

    def _count_epochs(self, n_rows: int, n_nodes: int) -> int:
        if self.epochs is not None:
            return check_count(self.epochs, "epochs", least=0)
        if self.mode == "online":  # Kohonen's rule of thumb is 500 steps for each node.
            return max(2, min(math.ceil(500 * n_nodes / n_rows), 500))
        return 48 if n_rows <= 100_000 else 24

    def _schedules(self, lattice: Lattice) -> tuple[Schedule, Schedule]:
        """The radius and the learning rate."""
        rate = as_schedule(self.learning_rate, "learning_rate")
        if rate.at(np.linspace(0, 1, 9)).max() > 1:
            raise ValueError("learning_rate cannot pass 1, which moves a node all the way.")
        if self.radius is None:
            # A flat map that starts on the main axes is already in order, and needs less reach.
            ordered = isinstance(self.initial_weights, str) and self.initial_weights == "pca"
            start = max(lattice.rows, lattice.columns) / (4 if ordered and not self.toroidal else 2)
            end = min(FINAL_RADIUS, math.sqrt(lattice.size) / 6)
            if self.neighbourhood == "bubble":
                start, end = 2 * start, 1.0 if lattice.size > 9 else 0.5
            return Piecewise([*np.geomspace(max(start, end), end, 10), end, end, end]), rate
        radius = as_schedule(self.radius, "radius")
        if radius is not self.radius and isinstance(radius, Linear) and radius.start * radius.end:
            return Exponential(radius.start, radius.end), rate
        return radius, rate

    def _train(
        self,
        examples: Examples,
        epochs: range,
        stride: int | None = None,
        earlier: Examples | None = None,
    ) -> Steps:
        radius, rate = self._schedules(self.lattice_)
        known = examples if earlier is None else examples.joined(earlier)
        try:
            if self.mode == "batch":
                yield from self._batch(known, epochs, radius)
            else:
                yield from self._online(examples, epochs, radius, rate, stride)
            found = Matches.blank(known.rows)
            for _, totals in self._search().totals(known, found):  # noqa: B007
                if self.mode == "batch" or stride is None:
                    yield Step(self.n_iter_ - 1, 1.0)
        except (KeyboardInterrupt, GeneratorExit):
            # A sample is enough for the map to be usable, and the user is waiting.
            sample = known.sample(max(256, piece_length(self.weights_.size / 8)))
            found = Matches.blank(sample.rows)
            self._summarise(sample, found, self._search().reduce(sample, found), False)
            self.__dict__.pop("labels_", None)
            raise
        own = found.part(slice(len(examples.rows)))
        self._summarise(examples, own, totals, earlier is not None)
        self.labels_, self.stop_reason_ = own.winners, "epochs"

    def _batch(self, examples: Examples, epochs: range, radius: Schedule) -> Steps:
        """Sum the rows that each node wins, blur the sums over the lattice, and divide."""
        found, columns = Matches.blank(examples.rows), examples.rows.shape[1]
        radii = radius.values(epochs.start, epochs.stop, 1, self.epochs_).tolist()
        for turn, (epoch, reach) in enumerate(zip(epochs, radii, strict=True)):
            for share, totals in self._search().totals(examples, found):  # noqa: B007
                if share < 1:
                    yield Step(epoch, (turn + share) / len(epochs))
            together = np.hstack([totals.sums, totals.counts])
            blurred = self.lattice_.smooth(together, reach, self.neighbourhood)
            near = totals._replace(sums=blurred[:, :columns], counts=blurred[:, columns:])
            self.weights_[:] = near.means(otherwise=self.weights_)
            self._record([totals.mean_distance], [reach])
            yield Step(epoch, (turn + 1) / len(epochs), work=near)

    def _online(
        self,
        examples: Examples,
        epochs: range,
        radius: Schedule,
        rate: Schedule,
        stride: int | None,
    ) -> Steps:
        """Pull each row's winner and its neighbours towards it."""
        online = OnlineMap(self.weights_, self.lattice_, self.metric, self.neighbourhood)
        n, length = len(examples.rows), min(piece_length(self.weights_.size / 8, stride), 2**14)
        repeats = examples.weights / examples.weights[examples.weights > 0].mean()
        weighted = np.ptp(repeats) > 0
        for run in cut(len(epochs), max(1, length // n)):  # short epochs go several at a time
            order = np.tile(np.arange(n), (len(epochs[run]), 1))
            if self.shuffle:
                self._generator.permuted(order, axis=1, out=order)
            first, errors = epochs[run].start * n, np.empty(order.shape)
            for piece in cut(order.size, length):
                chosen = order.ravel()[piece]
                span = (first + piece.start, first + piece.stop, n, self.epochs_)
                rates = rate.values(*span)
                if weighted:  # A row of weight k pulls as far as k rows would.
                    rates = 1 - (1 - rates) ** repeats[chosen]
                work = online.present(examples.rows.take(chosen, 0), rates, radius.values(*span))
                errors.ravel()[piece] = work.errors
                if piece.stop == order.size:
                    counted = ~np.isnan(errors) * (repeats[order] if weighted else 1.0)
                    means = np.nansum(errors * counted, 1) / np.maximum(counted.sum(1), 1e-300)
                    reaches = radius.values(first // n, epochs[run].stop, 1, self.epochs_)
                    self._record(means.tolist(), reaches.tolist())
                done = (run.start + piece.stop / n) / len(epochs)
                yield Step((span[1] - 1) // n, done, int(chosen[-1]), work)

    def _record(self, errors: list[float], radii: list[float]) -> None:
        self.history_["quantization_error"] += errors
        self.history_["radius"] += radii
        self.n_iter_ += len(errors)

    def _summarise(self, examples: Examples, found: Matches, totals: Totals, more: bool) -> None:
        """Keep what clusters, outlier flags and later calls need to know about the rows."""
        if not totals.hits.any():
            raise ValueError("Every row is zero, so none has a direction for the cosine metric.")
        distances = found.distances[(found.winners != NOBODY) & (examples.weights > 0)]
        distances = distances[:: 1 + len(distances) // DISTANCES_KEPT]
        if more:
            distances = np.concatenate([self._distances, distances])[-DISTANCES_KEPT:]
        self._distances: Vector = np.array(distances)
        lower, upper, high = np.quantile(distances, [0.25, 0.75, 0.95]).tolist()
        self.outlier_distance_ = float(max(upper + 3 * (upper - lower), high))
        self.hits_ = totals.hits
        self.node_means_ = totals.means(np.full_like(self.weights_, np.nan)).astype(
            self.weights_.dtype
        )
        self.__dict__.pop("node_clusters_", None)
