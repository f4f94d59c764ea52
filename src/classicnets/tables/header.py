"""Which of a file's first rows is the header, and where the data starts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classicnets._types import Mask, Matrix
from classicnets.tables.cells import GAPS_AMONG_NUMBERS, Gaps, fold, is_moment, read_number
from classicnets.tables.table import Options, counted, quoted

HEAD_ROWS = 200
MOST_COLUMNS = 300  # enough to tell a header by
EMPTY, GAP, NUMBER, MOMENT, WORD = range(5)


class Start(NamedTuple):
    """The header's cells (`None` if there is none), and the first row after what was skipped."""

    header: list[str] | None
    row: int
    notes: list[str]


def kind_of(cell: str, gaps: Gaps) -> int:
    """What a cell looks like."""
    if not (cell := cell.strip()):
        return EMPTY
    if cell in gaps or fold(cell) in GAPS_AMONG_NUMBERS:
        return GAP
    return NUMBER if read_number(cell) else MOMENT if is_moment(cell) else WORD


def find_start(head: list[list[str]], lines: Sequence[int], file: str, options: Options) -> Start:
    """Find the header among the first rows, given the line on which each begins."""
    width = min(max(map(len, head), default=0), MOST_COLUMNS)
    texts = np.array([(row + [""] * width)[:width] for row in head], object)
    gaps = Gaps(options.missing)
    kinds = np.array([[kind_of(cell, gaps) for cell in row] for row in texts], int)
    if not kinds.any():
        raise ValueError(f"{file} is empty.")
    filled = np.flatnonzero(kinds.any(axis=1))
    lower = kinds[filled[len(filled) // 2 :]]
    measured = np.isin(lower, (NUMBER, MOMENT)).sum(axis=0) > (lower == WORD).sum(axis=0)

    if options.header == 0:
        return Start(None, 0, [])
    if options.header is not None:
        if options.header not in lines:
            raise ValueError(f"{file} has no line {options.header} among its first {len(head)}.")
        top = list(lines).index(options.header)
    else:
        top = _first_of_table(texts, kinds, measured)
        named = [fold(cell) for cell in head[top][:MOST_COLUMNS]] == options.earlier.get("names")
        verdict = named or _is_header(texts[top:], kinds[top:], measured)
        if verdict is None:
            word = texts[top, (measured & (kinds[top] == WORD)).argmax()]
            raise ValueError(
                f"{file}, line {lines[top]}: this could be a header, or a row of numbers with the "
                f"stray cell {quoted(word)}. Pass --header {lines[top]}, or --header 0 for none."
            )
    notes = []
    if above := np.count_nonzero(filled < top):
        notes.append(f"Skipped {counted(int(above), 'line')} above the table.")
    if options.header is None and not verdict:
        notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
        return Start(None, top, notes)
    if _is_units(texts[top + 1 :], kinds[top + 1 :], measured):
        notes.append(f"Skipped line {lines[top + 1]}, which holds units or a second header.")
        return Start(head[top], top + 2, notes)
    return Start(head[top], top + 1, notes)


def _first_of_table(texts: Matrix, kinds: Matrix, measured: Mask) -> int:
    """The first row below any titles, comments and lines such as "Author,Ann"."""
    sizes = (kinds != EMPTY).sum(axis=1)
    filled = np.flatnonzero(sizes)
    usual = np.sort(sizes[filled])[len(filled) * 3 // 4]
    words, numbers = ((kinds[:, measured] == kind).sum(axis=1) for kind in (WORD, NUMBER))
    wide = sizes >= max(min(usual, 2), 0.6 * usual)
    names = wide & (words > numbers)
    comment = np.array([row[0].startswith(("# ", "//")) for row in texts])
    comment &= ~(names & (sizes == usual) & ~np.roll(names, -1))  # NumPy's way to write a header
    top = int((((wide | ((numbers > 0) & (words == 0))) & ~comment) * (sizes > 0)).argmax())
    for row in range(top + 1, min(top + 12, len(sizes) - 1)):
        apart = sizes[row - 1] == 0 and sizes[:row].max() <= 2 and words[row] == measured.sum()
        if names[row] and (
            apart
            or sizes[row]
            > sizes[top:row].max() + (kinds[top, 0] == EMPTY and sizes[top] > usual * 0.8)
        ):
            return row
    return top


def _is_header(texts: Matrix, kinds: Matrix, measured: Mask) -> bool | None:
    """Whether the first row names the others, or `None` if that cannot be told."""
    words, numbers = (measured & (kinds[0] == kind) for kind in (WORD, NUMBER))
    if words.any():
        return words.sum() >= numbers.sum() or _counts_up(texts[0, numbers]) or None
    if numbers.sum() >= 2 and len(texts) > 1:  # years or wavelengths
        rising = [_counts_up(row[numbers], evenly=True) for row in texts[:6]]
        years = all(
            cell.strip().isdecimal() and 1800 < float(cell) < 2200 for cell in texts[0, numbers]
        )
        from_zero = (
            texts[0, numbers][0] == "0"
            and (kinds[0] != WORD).all()
            and any("." in "".join(row) for row in texts[1:6])
        )
        if rising[0] and not any(rising[1:]) and (numbers.sum() > 4 or years or from_zero):
            return True
    if measured.any() and (kinds[0, measured] != EMPTY).any():
        return False
    recurs = (texts[1:] == texts[0]).any(axis=0) & (kinds[0] == WORD)
    return bool(2 * recurs.sum() <= (kinds[0] == WORD).sum())


def _counts_up(row: Matrix, *, evenly: bool = False) -> bool:
    numbers = [read_number(cell) for cell in row]
    steps = np.diff([np.nan if n is None else np.fmin(n.point, n.comma) % 1e300 for n in numbers])
    if not steps.size or not ((steps > 0).all() or (steps < 0).all()):
        return False
    return bool(np.allclose(steps, steps[0], rtol=0.25)) or (not evenly and len(steps) > 5)


def _is_units(texts: Matrix, kinds: Matrix, measured: Mask) -> bool:
    """Whether the first row has words, and nothing else, where the others have numbers."""
    if len(kinds) < 2:
        return False
    words = (kinds[0, measured] == WORD).sum()
    if not words or np.isin(kinds[0, measured], (NUMBER, MOMENT)).any():
        return False
    others = ~measured & (kinds[0] == WORD)
    recurs = (texts[1:] == texts[0]).any(axis=0)
    return bool(not recurs[others].any() and (words > 1 or not others.any()))
