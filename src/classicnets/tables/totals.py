"""Rows that sum up the others. A label alone is not enough: Total is also an oil company."""

import re

import numpy as np
import pandas as pd

from classicnets._types import Indices, Mask, Matrix, Vector
from classicnets.tables.cells import Gaps, read_number
from classicnets.tables.moments import Moments
from classicnets.tables.text_columns import TextColumn

TAIL_ROWS = 12
LEVELS = 4  # of subtotals within subtotals

_STEMS = ("total", "totaal", "sum", "somme", "gesamt", "ergebnis", "合计", "合計")
_SUMS = r"(?:\w+-|sub)?total[se]?|sum|\w*summ[ea]|somme|gesamt\w*|ergebnis|\w*totaal|合计|合計"
_TOTAL = re.compile(rf"(?:\S+ ){{0,3}}(?:{_SUMS})(?:$|[ :(])", re.I)
_ONLY_TOTAL = re.compile(rf"(?:grand )?(?:{_SUMS})(?::| ?\(.*\))?$", re.I)
_STATISTIC = re.compile(
    r"(?:(?P<mean>average|avg|mean|mittelwert|durchschnitt|moyenne)|(?P<median>median)"
    r"|(?P<low>min|minimum)|(?P<high>max|maximum)|(?P<cells>count)"
    r"|(?P<deviation>st?d|std?\.? ?dev|standard deviation))\W*$",
    re.I,
)


class Sums:
    """Finds a file's totals, block by block, and keeps the figures of the rows above for that.

    Attributes:
        columns: The columns to judge by, as the first block chose them.
    """

    def __init__(self) -> None:
        self.columns: list[int] = []
        self._above: Moments | None = None
        self._sums, self._since = np.zeros(1), np.zeros((LEVELS, 1))
        self._rows = self._unexplained = 0
        self._kept: list[tuple[int, Vector]] = []

    def find(
        self, numbers: Matrix, data: Mask, texts: dict[int, TextColumn], lines: Indices, last: bool
    ) -> Mask:
        """Which of this block's `data` rows are totals or, at the file's end, averages."""
        if not numbers.size:
            return np.zeros(len(numbers), bool)
        labels = _total_labels(texts, len(numbers)) * data
        ends = np.flatnonzero(data & last)[-TAIL_ROWS:].tolist()
        tail = {row: _label(row, texts) for row in ends}
        plain = data & (labels == 0)
        plain[[row for row in tail if _STATISTIC.match(tail[row])]] = False
        addends = np.where(data[:, None] & ~np.isnan(numbers), numbers, 0)
        self._rows += plain.sum()
        self._sums, found = self._sums + addends.sum(axis=0), np.zeros(len(numbers), bool)

        def take(totals: Mask) -> None:
            self._sums = self._sums - addends[totals].sum(axis=0)
            found[totals], plain[totals], labels[totals], addends[totals] = True, False, 0, 0

        if last:  # A grand total may lie anywhere in a sorted file, and may come twice.
            take(_grand_totals(addends, labels, self._sums - addends[~plain].sum(axis=0)))
        below, self._since = _subtotals(addends, labels, self._since)
        take(below)
        if last and not self._above:  # With the whole file at hand, they may lie above their rows.
            take(_subtotals(addends[::-1], labels[::-1])[0][::-1])
            take(_unlabelled_subtotals(addends, plain, texts))
        take(_grand_totals(addends, labels, self._sums - addends[labels > 0]))
        if not last:
            self._above = self._with(numbers if plain.all() else numbers[plain])
            kept = np.flatnonzero(labels)[: TAIL_ROWS - len(self._kept)]
            self._kept.extend(zip(lines[kept].tolist(), numbers[kept], strict=True))
        elif self._rows < 2:
            found[:] = False
        elif plain.any():
            found[self._at_the_end(numbers, addends, plain, tail, lines)] = True
        return found

    def _at_the_end(
        self, numbers: Matrix, addends: Matrix, plain: Mask, tail: dict[int, str], lines: Indices
    ) -> list[int]:
        """Of the last row without a label and the rows below it, those that sum up the others."""
        found, end = [], int(np.flatnonzero(plain)[-1])
        others = self._sums - addends[end:].sum(axis=0)
        largest = np.abs(addends[:end]).max(axis=0, initial=0)
        if self._above:
            largest = np.fmax.reduce([largest, self._above.high, -self._above.low])
        # With no label, or a foreign one, the sums must be exact and too large for chance.
        exact = np.isclose(numbers[end], others, rtol=1e-4, atol=0)
        enough = self._rows > (3 if (exact & (others != 0)).sum() > 1 else 8)
        towers = np.abs(addends[end]) > 2.1 * largest
        if enough and (exact & towers).any() and _agree(numbers[end], others):
            found, plain[end] = [end], False
        else:
            others, largest = others + addends[end], np.fmax(largest, np.abs(addends[end]))
        for row in (row for row in tail if row > end):
            towers = np.abs(addends[row]) > 1.2 * largest
            if statistic := _STATISTIC.match(tail[row]):
                found += [row] * self._is_statistic(numbers[row], statistic, numbers[plain])
            elif _ONLY_TOTAL.match(tail[row]):
                # Rounded rows may not add up, and some columns may hold averages.
                if _are_near(addends[row], others, 0.03)[towers].any() or not addends[row].any():
                    found.append(row)
                elif towers.any():
                    self._unexplained = int(lines[row])
            elif _are_near(addends[row], others)[towers].any():
                found.append(row)
        return found

    def doubt(self) -> str | None:
        """Once the file has ended, what is wrong with a row that was kept as data, if anything."""
        for line, row in self._kept:
            if _agree(row, self._sums - np.nan_to_num(row)):
                return (
                    f"line {line} holds the totals of the rows below it. In a file this large, "
                    "move it to the end or delete it."
                )
        if self._unexplained:
            return (
                f"line {self._unexplained} is labelled as a total, but is not the sum of the rows "
                "above it. Delete the line or, if it is data, give it another label."
            )
        return None

    def _with(self, numbers: Matrix) -> Moments:
        return self._above.plus(Moments.of(numbers)) if self._above else Moments.of(numbers)

    def _is_statistic(self, row: Vector, label: re.Match[str], numbers: Matrix) -> bool:
        """Whether a row is what its label says. Max is also a name, and SD a state."""
        if label["median"] and self._above:
            return True  # which no running figure can confirm
        moments = self._with(numbers)
        figures = moments._asdict() | {
            "deviation": moments.spread * np.sqrt(moments.cells / np.maximum(moments.cells - 1, 1)),
            "median": pd.DataFrame(numbers).median().to_numpy(),
        }
        told, figure = ~np.isnan(row), figures[str(label.lastgroup)]
        same = _are_near(row, figure)
        for step in (1, 0.1, 0.01):  # It may be shown rounded.
            same |= np.isclose(row, np.floor(figure / step + 0.5) * step)
        return bool(told.any() and same[told].mean() > 0.7)


def _total_labels(texts: dict[int, TextColumn], rows: int) -> Indices:
    """For each row, a number that stands for its label if that speaks of a total, or else 0."""
    labels = np.zeros(rows, np.intp)
    for column in texts.values():
        if column.mentions(_STEMS):
            labels = np.where(column.matching(_TOTAL), labels.max() + 1 + column.codes, labels)
    return labels


def _label(row: int, texts: dict[int, TextColumn]) -> str:
    """A row's text, unless it has several as data would, or is a grade such as Average."""
    cells = {c.texts[c.codes[row]]: c.counts[c.codes[row]] for c in texts.values()}
    word, *more = [cell for cell in cells if not (cell in Gaps() or read_number(cell))] or [""]
    return "" if more or (_STATISTIC.match(word) and cells[word] > 1) else word


def _unlabelled_subtotals(addends: Matrix, plain: Mask, texts: dict[int, TextColumn]) -> Mask:
    """The rows without words, if they are several, a minority, and every one a sum."""
    gaps = [column.is_gap[column.codes] for column in texts.values() if not column.holds_numbers]
    blank = plain & np.all(gaps, axis=0)
    sums = (
        1 < blank.sum() <= plain.sum() / 2.5 and (_subtotals(addends, 1 * blank)[0] == blank).all()
    )
    return np.asarray(blank & sums)


def _grand_totals(addends: Matrix, labels: Indices, sums: Matrix) -> Mask:
    found = labels > 0
    found[labels > 0] = _agree(addends[found], sums)
    return found


def _subtotals(addends: Matrix, labels: Indices, above: Matrix | float = 0) -> tuple[Mask, Matrix]:
    """Which labelled rows sum the rows since the last that did, and those sums, level by level.

    If most rows with some label sum nothing, then any that seem to are chance.
    """
    found, since = np.zeros(len(addends), bool), np.zeros((LEVELS, addends.shape[1])) + above
    votes, start = np.zeros(labels.max() + 1), 0
    for row in np.flatnonzero(labels).tolist():
        if votes[labels[row]] < -TAIL_ROWS:
            continue
        since += addends[start:row].sum(axis=0)
        own = addends[row]
        same = _are_near(own, addends[row - 1])  # A year that is only repeated shows nothing.
        levels = _agree(own if same[own != 0].all() else own * ~same, since)
        found[row], start = levels.any(), row + int(levels.any())
        votes[labels[row]] += 1 if found[row] else -1
        if found[row]:
            since[: levels.argmax() + 1] = 0
    return found & (votes[labels] >= 0), since + addends[start:].sum(axis=0)


def _are_near(numbers: Matrix, figures: Matrix, share: float = 0.002) -> Mask:
    return np.asarray(np.abs(numbers - figures) <= share * np.abs(figures))


def _agree(rows: Matrix, figures: Matrix) -> Mask:
    """Whether most of a row's numbers, zeros apart, are these figures up to rounding.

    Half will do, unless they are counts so small that they may agree by chance.
    """
    told = ~np.isnan(rows) & (rows != 0)
    same = _are_near(rows, figures) & told
    telling = (same & ((np.abs(rows) > 20) | (rows % 1 > 0))).any(axis=-1)
    return np.asarray(2 * same.sum(axis=-1) + telling > told.sum(axis=-1))
