"""The one nearest-prototype search, and the one reduction `block -> (sums, counts)`.

Everything works in blocks of rows, so memory never grows with rows x prototypes.
"""

import math
from collections.abc import Callable, Generator
from typing import Any, NamedTuple, Self

import numpy as np

from classicnets._core.checks import check_choice, read_only
from classicnets._core.threads import cut, map_blocks, stream_blocks
from classicnets._kernels import nearest
from classicnets._kernels.lanes import aligned_zeros, lanes_for
from classicnets._types import Indices, Matrix, Vector

METRICS = {"euclidean": nearest.EUCLIDEAN, "manhattan": nearest.MANHATTAN, "cosine": nearest.COSINE}
NOBODY = nearest.NOBODY
TERMS_PER_BLOCK = 200_000_000  # a few milliseconds
TERMS_WORTH_A_THREAD = 8_000_000


class Examples(NamedTuple):
    """Rows to learn from, how much each counts, and whether any has a gap."""

    rows: Matrix
    weights: Vector
    gaps: bool

    @classmethod
    def of(cls, rows: Matrix, weights: Vector) -> Self:
        return cls(rows, weights, bool(np.isnan(rows.min())))

    def part(self, block: slice | Indices) -> "Examples":
        return Examples(self.rows[block], self.weights[block], self.gaps)

    def sample(self, most: int) -> "Examples":
        """At most this many of the rows that count, from all through the data."""
        usable = np.flatnonzero(self.weights)
        return self.part(np.random.default_rng(0).choice(usable, min(most, len(usable)), False))

    def joined(self, other: "Examples") -> "Examples":
        rows, weights = np.vstack([self.rows, other.rows]), np.append(self.weights, other.weights)
        return Examples(rows, weights, self.gaps or other.gaps)

    def check_columns(self, names: Any) -> None:
        """Refuse a column with nothing in it, since no weight could be learned for it."""
        if self.gaps:
            counted = (self.weights > 0)[:, None]
            empty = np.isnan(np.fmax.reduce(self.rows, axis=0, where=counted, initial=np.nan))
            if empty.any():
                name = int(np.argmax(empty)) if names is None else names[np.argmax(empty)]
                raise ValueError(f"Column {name!r} is all gaps (NaN). Leave it out.")


class Matches(NamedTuple):
    """Each row's winner and its distance: -1 and NaN for a row with nothing to match on."""

    winners: Indices
    distances: Vector

    @classmethod
    def blank(cls, rows: Matrix) -> Self:
        return cls(np.empty(len(rows), np.intp), np.empty(len(rows), rows.dtype))

    def part(self, block: slice) -> "Matches":
        return Matches(self.winners[block], self.distances[block])


class Totals(NamedTuple):
    """The rows that each prototype won, summed in float64.

    Attributes:
        counts: The weight behind each sum. One column serves them all where there are no gaps.
        tally: The weighted sums of 1, the distance and its square.
    """

    sums: Matrix
    counts: Matrix
    tally: Matrix

    @property
    def hits(self) -> Vector:
        """The weight of the rows that each prototype won."""
        return self.tally[:, 0].copy()

    @property
    def mean_distance(self) -> float:
        weight, distance, _ = self.tally.sum(axis=0).tolist()
        return float(distance / weight) if weight else math.nan

    def add(self, other: "Totals") -> None:
        for own, theirs in zip(self, other, strict=True):
            own += theirs

    def means(self, otherwise: Matrix) -> Matrix:
        """sums / counts, and `otherwise` wherever nothing was counted."""
        return np.divide(self.sums, self.counts, out=otherwise.astype(float), where=self.counts > 0)


class Search:
    """A snapshot of prototypes, ready to be matched against rows of the same precision.

    A row is matched on the cells that it has. Its Euclidean or Manhattan distance is then scaled
    up to the full number of columns, so that rows with and without gaps can be compared.
    """

    def __init__(self, prototypes: Matrix, metric: str = "euclidean", n_jobs: int | None = None):
        self.metric = METRICS[check_choice(metric, "metric", METRICS)]
        if self.metric == nearest.COSINE:
            lengths = np.linalg.norm(prototypes.astype(float), axis=1, keepdims=True)
            prototypes = (prototypes / np.where(lengths > 0, lengths, 1)).astype(prototypes.dtype)
        self.prototypes, self.n_jobs = read_only(prototypes), n_jobs

    def match(self, rows: Matrix) -> Matches:
        """Each row's nearest prototype. A tie goes to the first."""
        found = Matches.blank(rows)
        self._each_block(rows, lambda block: self._find(rows[block], found.part(block)))
        return found

    def two_nearest(self, rows: Matrix) -> tuple[Indices, Indices]:
        """Each row's winner and runner-up."""
        found, seconds = Matches.blank(rows), np.empty(len(rows), np.intp)
        self._each_block(rows, lambda at: self._find(rows[at], found.part(at), seconds[at]))
        return found.winners, seconds

    def distances(self, rows: Matrix) -> Matrix:
        """The whole table of distances, rows by prototypes."""
        found = Matches.blank(rows)
        table = np.empty((len(rows), len(self.prototypes)), self.prototypes.dtype)
        self._each_block(rows, lambda at: self._find(rows[at], found.part(at), table=table[at]))
        return table

    def reduce(self, examples: Examples, found: Matches) -> Totals:
        """One block's totals, on this thread. Its matches are left in `found`."""
        rows, row_weights, gaps = examples
        if row_weights.shape != (len(rows),):
            raise ValueError(f"There are {len(rows)} rows but {len(row_weights)} row weights.")
        self._find(rows, found)
        units, columns = self.prototypes.shape
        totals = Totals(*(np.zeros((units, n)) for n in (columns, columns if gaps else 1, 3)))
        nearest.add_to_winners(read_only(rows), read_only(row_weights), *found, *totals)
        return totals

    def totals(
        self, examples: Examples, found: Matches
    ) -> Generator[tuple[float, Totals], None, None]:
        """Reduce every block, giving the share done and the running totals after each."""

        def reduce(block: slice) -> Totals:
            return self.reduce(examples.part(block), found.part(block))

        n_rows = len(examples.rows)
        blocks, running = self._blocks(n_rows), None
        for block, totals in zip(blocks, stream_blocks(reduce, blocks, self.n_jobs), strict=True):
            if running is None:
                running = totals
            else:
                running.add(totals)
            yield block.stop / n_rows, running

    def _each_block(self, rows: Matrix, work: Callable[[slice], None]) -> None:
        map_blocks(work, self._blocks(len(rows)), self.n_jobs)

    def _blocks(self, n_rows: int) -> list[slice]:
        """Equal blocks, a power of two of them so that they share out evenly."""
        units, columns = self.prototypes.shape
        terms = n_rows * (units + 32) * (columns + 2)  # the additions stand for fixed costs
        count = max(terms / TERMS_PER_BLOCK, min(terms / TERMS_WORTH_A_THREAD, 8), 1)
        return cut(n_rows, 32 * max(1, math.ceil(n_rows / 2 ** int(math.log2(count)) / 32)))

    def _find(
        self,
        rows: Matrix,
        found: Matches,
        runners_up: Indices | None = None,
        table: Matrix | None = None,
    ) -> None:
        dtype, columns = self.prototypes.dtype, self.prototypes.shape[1]
        if rows.shape[1:] != (columns,) or rows.dtype != dtype:
            raise ValueError(f"Expected {columns} {dtype} columns, not {rows.dtype} {rows.shape}.")
        nearest.find_nearest(
            read_only(rows),
            self.prototypes,
            self.metric,
            aligned_zeros((3, columns, lanes_for(dtype)), dtype),
            *found,
            np.empty(0, np.intp) if runners_up is None else runners_up,
            np.empty((0, 0), dtype) if table is None else table,
        )
        if np.isinf(found.distances).any():
            raise ValueError(f"The numbers are too large to measure in {dtype}. Scale them down.")
