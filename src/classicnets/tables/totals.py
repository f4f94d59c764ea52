"""Rows that sum up the others. A label alone is not enough: Total is also an oil company."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from classicnets._types import Indices, Mask, Matrix, Vector
from classicnets.tables.moments import Moments
from classicnets.tables.text_columns import TextColumn

TAIL_ROWS = 12

_STEMS = ("total", "totaal", "sum", "somme", "gesamt", "合计", "合計")
_SUMS = "(?:sub-?)?total[se]?|sum|summ[ea]|somme|gesamt\\w*|totaal|合计|合計"
_TOTAL = re.compile(rf"(?:\S+ ){{0,3}}(?:{_SUMS})(?:$|[ :])", re.I)
_STATISTIC = re.compile(
    r"(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|st?d)\W*$", re.I
)


class Sums:
    """Finds a file's totals, block by block, and keeps the figures of the rows above for that.

    Attributes:
        columns: The columns to judge by, as the first block chose them.
    """

    def __init__(self) -> None:
        self.columns: list[int] = []
        self._above: Moments | None = None
        self._sums = self._since_total = np.zeros(1)
        self._rows, self._said_total = 0, False
        self._doubtful: list[tuple[int, Vector]] = []

    def find(
        self, numbers: Matrix, data: Mask, texts: dict[int, TextColumn], lines: Indices, last: bool
    ) -> Mask:
        """Which of this block's `data` rows are totals or, at the file's end, averages."""
        found, says_total, says_statistic = (np.zeros(len(numbers), bool) for _ in range(3))
        if not numbers.size:
            return found
        tail = np.flatnonzero(data & last)[-TAIL_ROWS:]
        for column in texts.values():
            if column.mentions(_STEMS):
                says_total |= data & column.matching(_TOTAL)
            cells = column.texts[column.codes[tail]]
            says_statistic[tail] |= np.array([bool(_STATISTIC.match(t)) for t in cells], bool)
        plain = data & ~says_total & ~says_statistic
        addends = np.where(plain[:, None] & ~np.isnan(numbers), numbers, 0)
        self._sums, self._rows = self._sums + addends.sum(axis=0), self._rows + plain.sum()

        labelled = np.flatnonzero(says_total).tolist()
        for above, row in pairwise([0, *labelled]):
            part = self._since_total + addends[above:row].sum(axis=0)
            found[row] = _agree(numbers[row], part) or _agree(numbers[row], self._sums)
            self._since_total = np.zeros(1)
        self._since_total = self._since_total + addends[max(labelled, default=0) :].sum(axis=0)
        if not last:
            self._above = self._with(numbers if plain.all() else numbers[plain])
            self._said_total |= bool(labelled)
            kept = np.flatnonzero(says_total & ~found)[: TAIL_ROWS - len(self._doubtful)]
            self._doubtful.extend(zip(lines[kept].tolist(), numbers[kept], strict=True))
            return found
        if self._rows < 2 or not plain.any():
            return found if self._rows >= 2 else np.zeros_like(found)

        end = int(np.flatnonzero(plain)[-1])
        largest = np.abs(addends[:end]).max(axis=0, initial=0)
        if self._above:
            largest = np.fmax.reduce([largest, self._above.high, -self._above.low])
        if not (self._said_total or says_total[:end].any()):
            found[labelled] |= (np.abs(numbers[labelled]) > 1.2 * largest).any(axis=1)
        for row in (np.flatnonzero(says_statistic[end:]) + end).tolist():
            found[row] |= self._is_statistic(row, numbers, plain, texts)
        # With no label, or a foreign one, the sums must be exact and too large for chance.
        others = self._sums - addends[end]
        exact = np.isclose(numbers[end], others, rtol=1e-4, atol=0)
        enough = self._rows > (3 if (exact & (self._sums != 0)).sum() > 1 else 8)
        towers = (exact & (np.abs(numbers[end]) > 2.1 * largest)).any()
        found[end] = enough and towers and _agree(numbers[end], others)
        return found

    def missed(self) -> int | None:
        """The line of a grand total that lay in an earlier block than the rows that it sums."""
        return next((line for line, row in self._doubtful if _agree(row, self._sums)), None)

    def _with(self, numbers: Matrix) -> Moments:
        return self._above.plus(Moments.of(numbers)) if self._above else Moments.of(numbers)

    def _is_statistic(
        self, row: int, numbers: Matrix, plain: Mask, texts: dict[int, TextColumn]
    ) -> bool:
        cells = [(c.texts[c.codes[row]], c.counts[c.codes[row]]) for c in texts.values()]
        labels = {text.lower(): count for text, count in cells if _STATISTIC.match(text)}
        if max(labels.values()) > 1:  # "Average" is also a grade.
            return False
        if self._above and any(label.startswith("median") for label in labels):
            return True  # which no running figure can confirm
        count, low, high, mean, spread = self._with(numbers[plain])
        deviation = spread * np.sqrt(count / np.maximum(count - 1, 1))
        median = pd.DataFrame(numbers[plain]).median().to_numpy()
        return any(_agree(numbers[row], f) for f in (count, low, high, mean, deviation, median))


def _agree(row: Vector, figures: Vector) -> bool:
    """Whether half of a row's numbers, zeros apart, are these figures up to rounding."""
    told = ~np.isnan(row) & (row != 0)
    same = np.isclose(row[told], figures[told], rtol=0.005, atol=0)
    return bool(told.any() and same.mean() >= 0.5)
