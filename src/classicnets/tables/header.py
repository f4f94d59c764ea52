"""Which of a file's first rows is the header, and where the data starts."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import mode
from typing import NamedTuple

import numpy as np

from classicnets._types import Mask, Matrix, Vector
from classicnets.tables.cells import GAPS_AMONG_NUMBERS, Gaps, fold, is_moment, read_number
from classicnets.tables.table import Options, counted, listed, name_of_position

HEAD_ROWS = 200
MOST_COLUMNS = 100  # enough to tell a header or a total by
EMPTY, GAP, NUMBER, MOMENT, WORD = range(5)


class Start(NamedTuple):
    """The header's cells (`None` if there is none), and the first row after what was skipped."""

    header: list[str] | None
    row: int
    notes: list[str]


def _kinds(cells: Sequence[str], gaps: Gaps) -> list[int]:
    """What each cell of one column looks like. Among plain numbers, 10m is a word."""
    cells = [cell.strip() for cell in cells]
    units = {cell: number.unit for cell in set(cells) if (number := read_number(cell))}
    usual = mode([units[cell] for cell in reversed(cells) if cell in units] or [""])

    def kind(cell: str) -> int:
        if units.get(cell) in (usual, ""):
            return NUMBER
        if cell in gaps or fold(cell) in GAPS_AMONG_NUMBERS:
            return GAP if cell else EMPTY
        return MOMENT if is_moment(cell) else WORD

    return [kind(cell) for cell in cells]


def find_start(head: list[list[str]], lines: Sequence[int], file: str, options: Options) -> Start:
    """Find the header among the first rows, given the line on which each begins."""
    start = _find_start(head, lines, file, options)
    if start.row >= len(head):
        raise ValueError(f"{file} has a header, but no rows.")
    return start


def _find_start(head: list[list[str]], lines: Sequence[int], file: str, options: Options) -> Start:
    width = min(max(map(len, head), default=0), MOST_COLUMNS)
    texts = np.array([(row + [""] * width)[:width] for row in head], object)
    gaps = Gaps(options.missing)
    kinds = np.array([_kinds(column, gaps) for column in texts.T], int).T
    if not kinds.any():
        raise ValueError(f"{file} is empty.")
    filled = np.flatnonzero(kinds.any(axis=1))
    lower = kinds[filled[len(filled) // 2 :]]
    measured = np.isin(lower, (NUMBER, MOMENT)).sum(axis=0) > (lower == WORD).sum(axis=0)

    if options.header == 0:
        return Start(None, 0, [])
    if options.header is not None and options.header not in lines:
        raise ValueError(f"{file} has no row that begins on line {options.header}.")
    said = lines.index(options.header) if options.header else _named_before(texts, options)
    top = _first_of_table(texts, kinds, measured) if said is None else said
    is_header = said is not None or _is_header(texts[top:], kinds[top:], measured)
    if options.earlier.get("header") == 0 and said is None:
        is_header = name_of_position(0) in head[top]
    if is_header is None:
        cells = listed((cell for cell in head[top] if cell), 5)
        raise ValueError(
            f"{file}, line {lines[top]} could be a header or a row of data: {cells}. "
            f"Pass --header {lines[top]}, or --header 0 for none."
        )
    header, row, notes = head[top], top + 1, []
    for upper in (top - 1, top) if is_header and said is None else ():
        if upper >= 0 and _are_two_rows_of_names(texts[upper:], kinds[upper:], measured):
            header, top, row = _joined(*head[upper : upper + 2]), upper, upper + 2
            notes.append(f"Read lines {lines[top]} and {lines[top + 1]} together as the header.")
            break
    if above := int(np.count_nonzero(filled < top)):
        notes.insert(0, f"Skipped {counted(above, 'line')} above the table.")
    if not is_header:
        notes.append("There is no header, so the columns are named column_1, column_2 and so on.")
        return Start(None, top, notes)
    if row == top + 1 and (kinds[top] == NUMBER).sum() > (kinds[top] == WORD).sum():
        notes.append(f"Read line {lines[top]} as the header, although it holds numbers.")
    while row < top + 3 and _is_units(texts[row:], kinds[row:], measured):
        notes.append(f"Skipped line {lines[row]}, which holds units or a second header.")
        row += 1
    return Start(header, row, notes)


def _named_before(texts: Matrix, options: Options) -> int | None:
    """The row that has the names of a header which the user pointed out in an earlier file."""
    names = set(options.earlier.get("names", ()))
    shared = (len(names.intersection(map(fold, row))) for row in (texts if names else ()))
    return next((row for row, count in enumerate(shared) if count > 0.6 * len(names)), None)


def _first_of_table(texts: Matrix, kinds: Matrix, measured: Mask) -> int:
    """The first row below any titles, comments and lines such as "Author,Ann"."""
    sizes = (kinds != EMPTY).sum(axis=1)
    usual = np.percentile(sizes[sizes > 0], 75, method="higher")
    words, numbers = ((kinds[:, measured] == kind).sum(axis=1) for kind in (WORD, NUMBER))
    wide = sizes >= max(min(usual, 2), 0.6 * usual)
    names = wide & (words > numbers)
    comment = np.array([row[0].startswith(("# ", "//", "```")) for row in texts])
    comment &= ~(names & (sizes == usual) & ~np.roll(names, -1))  # NumPy's way to write a header
    top = int(((wide | ((numbers > 0) & (words == 0))) & ~comment).argmax())
    for row in np.flatnonzero(names[: min(top + 12, len(sizes) - 1)]).tolist():
        if row <= top:
            continue
        above = sizes[top:row].max()
        apart = sizes[row - 1] == 0 and (numbers[top:row] > 0).mean() <= (0.5 if above <= 2 else 0)
        groups = row == top + 1 and _has_repeats(texts[top]) and not _has_repeats(texts[row])
        # Units below a header do not outrank it by filling the corner above the row names.
        wider = sizes[row] > above + (kinds[top, 0] == EMPTY and above > 2)
        spills = (kinds[row, ~measured] == NUMBER).any()  # as after a comma outside quotes
        if apart or groups or (wider and not spills):
            return row
    return top


def _has_repeats(row: Matrix) -> bool:
    cells = [cell for cell in row if cell.strip()]
    return len(set(cells)) <= len(cells) / 2


def _is_header(texts: Matrix, kinds: Matrix, measured: Mask) -> bool | None:
    """Whether the first row names the others, or `None` if that cannot be told."""
    words, numbers = (measured & (kinds[0] == kind) for kind in (WORD, NUMBER))
    if words.any():
        return bool(words.sum() >= numbers.sum()) or _is_axis(texts[0, numbers]) or None
    if numbers.sum() > 1 and len(texts) > 1:
        verdict = _numbers_are_names(texts[:6, numbers])
        if verdict is not False:
            return verdict
    if not measured[int(kinds[0, 0] == EMPTY) :].any():  # only words, and perhaps row numbers
        recurs = (texts[1:] == texts[0]).any(axis=0)[kinds[0] == WORD]
        return not recurs.any() or (False if recurs.mean() > 0.5 else None)
    # Dates that head columns of numbers are names too.
    return bool(((kinds[0] == MOMENT) & (kinds[1:6] == NUMBER).any(axis=0)).any())


def _numbers_are_names(texts: Matrix) -> bool | None:
    """Whether the first row, unlike the next ones, is years, wavelengths or 0, 1, 2."""
    first, below = _values(texts[0]), np.array([_values(row) for row in texts[1:]])
    if any(map(_is_axis, texts[1:])):
        return False
    tiny = not (np.abs(below) > 0.1 * np.abs(first)).any()
    if _is_axis(texts[0]) and (len(first) > 4 or _are_years(first) or tiny):
        return True
    from_zero, from_one = (
        list(texts[0]) == [str(n + start) for n in range(len(first))] for start in (0, 1)
    )
    several, fractions = len(first) > 2, bool((below % 1 > 0).any())
    if from_zero and several and fractions:  # as pandas names an array's columns
        return True
    doubtful = (from_zero and (several or fractions)) or (from_one and several and fractions)
    return None if doubtful else False


def _is_axis(row: Matrix) -> bool:
    """Whether a row's numbers go one way, as years, in even steps, or too often for chance."""
    steps = np.diff(values := _values(row))
    one_way = steps.size > 0 and ((steps > 0).all() or (steps < 0).all())
    even = one_way and len(steps) > 1 and np.allclose(steps, steps[0], rtol=0.1, atol=0)
    return bool(even or (one_way and (len(steps) > 8 or _are_years(values))))


def _are_years(values: Vector) -> bool:
    return bool(((values > 1800) & (values < 2200) & (values % 1 == 0)).all())


def _values(row: Matrix) -> Vector:
    values = np.array([np.fmin(*n[:2]) if (n := read_number(cell)) else np.nan for cell in row])
    return np.where(np.abs(values) < 1e300, values, np.nan)


def _are_two_rows_of_names(texts: Matrix, kinds: Matrix, measured: Mask) -> bool:
    """Whether the first row names groups of columns, as merged cells do, and the next, each."""
    used = kinds[2:].any(axis=0)
    upper, lower = (kinds[row : row + 1, used].ravel() != EMPTY for row in (0, 1))
    if len(kinds) < 3 or upper.sum() < 2 or not upper[1:].any() or not (upper | lower)[1:].all():
        return False
    merged = not upper[1:].all() or _has_repeats(texts[0, used][1:])
    years = (kinds[1, measured] == NUMBER).all() and _are_years(_values(texts[1, measured]))
    named = _is_units(texts[1:], kinds[1:], measured) or (years and upper[0] > lower[0])
    # Where the lower row will do alone, the upper may be a title.
    return bool(merged and named and len(set(texts[1, used][lower])) < used.sum())


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Each name of the lower row, behind that of the group which it lies under."""
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above.strip() or (group if below.strip() else "")
        names.append(f"{group} {below}")
    return names


def _is_units(texts: Matrix, kinds: Matrix, measured: Mask) -> bool:
    """Whether the first row has words or dashes, and nothing else, where others have numbers."""
    if len(kinds) < 2 or not measured.any() or np.isin(kinds[0], (NUMBER, MOMENT)).any():
        return False
    if set(map(str.strip, texts[0])) - {""} == {"-"}:
        return not (texts[1:] == "-").any()
    words, others = (texts[0, side & (kinds[0] == WORD)] for side in (measured, ~measured))
    recurs = (texts[1:] == texts[0]).any(axis=0) & (kinds[0] == WORD)
    if recurs.any() or any(word.lstrip().startswith(tuple("<>≤≥")) for word in words):
        return False
    if len(set(words)) == 1:  # It could as well be a stray cell, or a pupil who was absent.
        return not re.search(r"\d\d|\d[.,]\d| \d" + "|[a-z]{4}" * bool(others.size), words[0])
    return len(words) > 1
