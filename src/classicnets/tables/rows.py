"""Which rows below a header are data, as opposed to totals, footnotes and repeated headers."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from classicnets._types import Indices, Mask, Matrix, Vector
from classicnets.tables.cells import fold
from classicnets.tables.grid import Grid
from classicnets.tables.table import counted
from classicnets.tables.text_columns import TextColumn

TAIL_ROWS = 12
MOST_COLUMNS = 100  # enough to tell a total by

_SUMS = "(?:sub-?)?total[se]?|sum|summ[ea]|somme|gesamt\\w*|totaal|合计|合計"
_TOTAL = re.compile(rf"(?:\S+ ){{0,3}}(?:{_SUMS})(?:$|[ :])", re.I)
_STATISTIC = re.compile(
    r"(?:average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|st?d)\W*$", re.I
)
_STATISTICS: list[Any] = ["mean", "median", "min", "max", "count", "std"]
_REMARK = re.compile(r"# |// |```|[-=_*]{3,}$")


def rows_with_cells(grid: Grid, filled: Mask) -> Indices:
    """The rows that are not blank. One that spells its gaps, as in NA,NA,NA, is a row."""
    keep = np.asarray(filled.any(axis=1))
    lone = [""] if filled.shape[1] == 1 else None  # how a single column spells a gap
    blank = np.flatnonzero(~keep)
    keep[blank] = [bool("".join(row).strip()) or row == lone for row in grid.spelled(blank)]
    return np.flatnonzero(keep)


def find_other_rows(
    grid: Grid, rows: Indices, filled: Mask, texts: dict[int, TextColumn], file: str
) -> tuple[Mask, list[str]]:
    """Which of `rows` are not data, and notes that say what they are."""
    mixed = {c: column for c, column in texts.items() if column.holds_numbers}
    used = np.flatnonzero(filled.any(axis=0)).tolist()
    measured = [c for c in used if c in mixed or c not in texts]
    numbers = _numbers(grid, rows, measured[:MOST_COLUMNS], mixed)
    no_numbers = np.isnan(numbers).all(axis=1)
    strays = sum((column.is_word[column.codes] for column in mixed.values()), np.zeros(len(rows)))
    alone = (filled.sum(axis=1) == 1) & no_numbers & (len(used) > 1)

    repeats = _repeated_headers(grid.header, texts, len(rows))
    remarks = _matching(texts.get(0), _REMARK, len(rows)) & (no_numbers if measured else alone)
    remarks |= _footnotes(alone | remarks, strays > 0, rows, texts)
    names = ~repeats & ~remarks & no_numbers & (strays >= max(2, 0.75 * len(measured)))
    for row in np.flatnonzero(names)[:1]:
        if len({column.texts[column.codes[row]] for column in mixed.values()}) > strays[row] / 2:
            raise ValueError(
                f"{file}, line {grid.lines[rows[row]]} looks like "
                + (
                    "a second header. Give each table its own file."
                    if grid.header
                    else "the header, below the data. Move it to the top."
                )
            )
    totals = _totals(numbers, ~repeats & ~remarks, texts)
    kinds = {"the header again": repeats, "a remark": remarks, "totals or averages": totals}
    notes = [
        f"Skipped {counted(int(found.sum()), 'line')} with {what}, "
        f"{'at' if found.sum() == 1 else 'from'} line {grid.lines[rows[found.argmax()]]}."
        for what, found in kinds.items()
        if found.any()
    ]
    return repeats | remarks | totals, notes


def _numbers(grid: Grid, rows: Indices, columns: list[int], mixed: dict[int, TextColumn]) -> Matrix:
    """These columns' numbers, and NaN for any other cell or one too large to add up."""
    numbers = np.empty((len(rows), len(columns)), order="F")
    for place, c in enumerate(columns):
        if c in mixed:
            own = mixed[c].numbers(mixed[c].needed_mark() or grid.decimal or ".")
        else:
            own = grid.body[c].to_numpy()[rows]
        numbers[:, place] = np.where(np.abs(own) < 1e150, own, np.nan)
    return numbers


def _repeated_headers(header: list[str] | None, texts: dict[int, TextColumn], rows: int) -> Mask:
    """The rows that spell the header again, as when files have been joined."""
    names = {c: fold(cell) for c, cell in enumerate(header or ()) if cell.strip()}
    if not names or not names.keys() <= texts.keys():
        return np.zeros(rows, bool)
    same = [(texts[c].folded == name)[texts[c].codes] for c, name in names.items()]
    return np.asarray(np.all(same, axis=0))


def _matching(column: TextColumn | None, pattern: re.Pattern[str], rows: int) -> Mask:
    """The rows whose cell in this column begins with the pattern."""
    if column is None:
        return np.zeros(rows, bool)
    matches: Mask = np.array([bool(pattern.match(text)) for text in column.texts])[column.codes]
    return matches


def _footnotes(alone: Mask, stray: Mask, rows: Indices, texts: dict[int, TextColumn]) -> Mask:
    """The last lines, if they hold one text each and are set apart or cannot be data."""
    found = np.zeros(len(rows), bool)
    for row in range(len(rows) - int((~alone[::-1]).argmax()), len(rows)):
        text = "".join(column.texts[column.codes[row]] for column in texts.values())
        apart = rows[row] > rows[row - 1] + 1
        if apart or stray[row] or re.match(r"\*|\w[\w ]*: ", text):
            found[row:] = True
            break
    return found


def _totals(numbers: Matrix, data: Mask, texts: dict[int, TextColumn]) -> Mask:
    """Rows that sum up the others. A label alone is not enough: Total is also an oil company."""
    found, says_total, says_statistic = np.zeros((3, len(numbers)), bool)
    tail = np.flatnonzero(data)[-TAIL_ROWS:]
    for column in texts.values():
        says_total |= data & _matching(column, _TOTAL, len(found))
        last_cells = column.texts[column.codes[tail]]
        says_statistic[tail] |= np.array([bool(_STATISTIC.match(t)) for t in last_cells], bool)
    plain = data & ~says_total & ~says_statistic
    if plain.sum() < 2 or not numbers.size:
        return found
    last = int(np.flatnonzero(plain)[-1])
    addends = np.where(plain[:, None] & ~np.isnan(numbers), numbers, 0)
    sums, largest = addends.sum(axis=0), np.abs(addends[:last]).max(axis=0)

    for above, row in pairwise([0, *np.flatnonzero(says_total).tolist()]):
        adds_up = (
            _agree(numbers[row], figures) for figures in (sums, addends[above:row].sum(axis=0))
        )
        closes = not says_total[:last].any() and (np.abs(numbers[row]) > 1.2 * largest).any()
        found[row] = closes or any(adds_up)
    for row in (np.flatnonzero(says_statistic[last:]) + last).tolist():
        statistics = pd.DataFrame(numbers[plain]).agg(_STATISTICS).to_numpy()
        found[row] |= _is_only(texts, row) and any(_agree(numbers[row], s) for s in statistics)
    # With no label, or one in another language, the sums must be exact and too large for chance.
    exact = np.isclose(numbers[last], sums - addends[last], rtol=1e-4, atol=0)
    enough = plain.sum() > (3 if (exact & (sums != 0)).sum() > 1 else 8)
    towers = (exact & (np.abs(numbers[last]) > 2.1 * largest)).any()
    found[last] = enough and towers and _agree(numbers[last], sums - addends[last])
    return found


def _agree(row: Vector, figures: Vector) -> bool:
    """Whether half of a row's numbers, zeros apart, are these figures up to rounding."""
    told = ~np.isnan(row) & (row != 0)
    same = np.isclose(row[told], figures[told], rtol=0.005, atol=0)
    return bool(told.any() and same.mean() >= 0.5)


def _is_only(texts: dict[int, TextColumn], row: int) -> bool:
    """Whether no other row has this one's label. "Average" is also a grade."""
    labels = [(column, column.codes[row]) for column in texts.values()]
    return all(c.counts[code] == 1 for c, code in labels if _STATISTIC.match(c.texts[code]))
