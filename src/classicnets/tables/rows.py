"""Which rows below a header are data, as opposed to totals, footnotes and repeated headers."""

import re

import numpy as np

from classicnets._types import Indices, Mask, Matrix
from classicnets.tables.cells import fold
from classicnets.tables.grid import Above, Grid
from classicnets.tables.header import MOST_COLUMNS
from classicnets.tables.table import counted
from classicnets.tables.text_columns import TextColumn

_REMARK = re.compile(r"# |// |```|[-=_*]{3,}$|[\w ]+:$")
_FOOTNOTE = re.compile(r"\*|\w[\w ]*: |\(\d+ rows")
_SECOND_HEADER = (
    "a second header. Give each table its own file. If the table begins here, pass --header, and "
    "if these words mark gaps, pass --missing."
)


def rows_with_cells(grid: Grid, filled: Mask) -> Indices:
    """The rows that are not blank. One that spells its gaps, as in NA,NA,NA, is a row."""
    keep = np.asarray(filled.any(axis=1))
    lone = [""] if filled.shape[1] == 1 else None  # how a single column spells a gap
    blank = np.flatnonzero(~keep)
    keep[blank] = [bool("".join(row).strip()) or row == lone for row in grid.spelled(blank)]
    return np.flatnonzero(keep)


def find_other_rows(
    grid: Grid, rows: Indices, filled: Mask, texts: dict[int, TextColumn], file: str, above: Above
) -> Mask:
    """Which of `rows` are not data. The notes in `above` say what they are."""
    mixed = {c: column for c, column in texts.items() if column.holds_numbers}
    used = np.flatnonzero(filled.any(axis=0)).tolist()
    measured = [c for c in used if c in mixed or c not in texts]
    above.sums.columns = above.sums.columns or measured[:MOST_COLUMNS]
    numbers = _numbers(grid, rows, above.sums.columns, texts)
    no_numbers = np.isnan(numbers).all(axis=1)
    strays = sum((column.is_word[column.codes] for column in mixed.values()), np.zeros(len(rows)))
    alone = (filled.sum(axis=1) == 1) & no_numbers & (len(used) > 1)

    repeats = _repeated_headers(grid.header, texts, len(rows))
    remarks = (no_numbers if measured else alone) & (0 in texts)
    if remarks.any():
        remarks &= texts[0].matching(_REMARK)
    if grid.is_last:
        remarks |= _footnotes(alone | remarks, no_numbers & (strays > 0), rows, texts)
    names = ~repeats & ~remarks & no_numbers & (strays >= max(2, 0.75 * len(measured)))
    for row in np.flatnonzero(names)[:1]:
        if len({column.texts[column.codes[row]] for column in mixed.values()}) > strays[row] / 2:
            what = (
                _SECOND_HEADER if grid.header else "the header, below the data. Move it to the top."
            )
            raise ValueError(f"{file}, line {grid.lines[rows[row]]} looks like {what}")
    totals = above.sums.find(numbers, ~repeats & ~remarks, texts, grid.lines[rows], grid.is_last)
    if grid.is_last and (doubt := above.sums.doubt()):
        raise ValueError(f"{file}, {doubt}")
    kinds = {"the header again": repeats, "a remark": remarks, "totals or averages": totals}
    for what, found in kinds.items():
        if found.any():
            count, line = above.meet(what, grid.lines[rows[found]])
            where = f"{'at' if count == 1 else 'from'} line {line}"
            above.notes[what] = f"Skipped {counted(count, 'line')} with {what}, {where}."
    return np.asarray(repeats | remarks | totals)


def _numbers(grid: Grid, rows: Indices, columns: list[int], texts: dict[int, TextColumn]) -> Matrix:
    """These columns' numbers, and NaN for any other cell or one too large to add up."""
    numbers = np.full((len(rows), len(columns)), np.nan, order="F")
    for place, c in enumerate(columns):
        if c not in texts:
            own = grid.body[c].to_numpy()[rows]
        elif texts[c].holds_numbers:
            own = texts[c].numbers(texts[c].needed_mark() or grid.decimal or ".")
        else:
            continue
        numbers[:, place] = np.where(np.abs(own) < 1e150, own, np.nan)
    return numbers


def _repeated_headers(header: list[str] | None, texts: dict[int, TextColumn], rows: int) -> Mask:
    """The rows that spell the header again, as when files have been joined."""
    names = {c: fold(cell) for c, cell in enumerate(header or ()) if cell.strip()}
    if not names or not names.keys() <= texts.keys():
        return np.zeros(rows, bool)
    same = [(texts[c].folded == name)[texts[c].codes] for c, name in names.items()]
    return np.asarray(np.all(same, axis=0))


def _footnotes(alone: Mask, stray: Mask, rows: Indices, texts: dict[int, TextColumn]) -> Mask:
    """The last lines without numbers, from the first that is set apart or cannot be data."""
    found = np.zeros(len(rows), bool)
    for row in range(len(rows) - int((alone | stray)[::-1].argmin()), len(rows)):
        text = " ".join(column.texts[column.codes[row]] for column in texts.values()).strip()
        apart = rows[row] > rows[row - 1] + 1
        if apart or (alone[row] and stray[row]) or _FOOTNOTE.match(text):
            found[row:] = True
            break
    return found
