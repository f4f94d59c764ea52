"""What each column is for: a number, a category, or nothing that a model should learn from."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import gammaln

from classicnets._types import Mask, Matrix, Vector
from classicnets.tables.cells import is_moment
from classicnets.tables.table import listed, quoted
from classicnets.tables.text_columns import TextColumn
from classicnets.workflow.columns import (
    LARGEST,
    Column,
    Name,
    Names,
    is_numeric,
    levels_of,
    position_of,
    several,
)

MOST_LEVELS = 32

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_IDENTIFIERS = {"id", "uid", "uuid", "guid", "zip", "zipcode", "postcode", "phone", "isbn", "sku"}
_PERHAPS_IDENTIFIERS = {"no", "nr", "number", "key", "code", "row", "serial", "#"}
_MOMENTS = {"date", "time", "timestamp", "datetime", "created", "updated", "epoch"}
_TELLING = re.compile("|".join({*_IDENTIFIERS, *_PERHAPS_IDENTIFIERS, *_MOMENTS, "unnamed"}), re.I)
_UNNAMED = re.compile(r"(column_)?\d+")
_HEADINGS = {"number": "Numbers", "category": "Categories", "target": "Target", "label": "Label"}


class Role(NamedTuple):
    role: str
    reason: str


NUMBER = Role("number", "numbers")
COUNTER = Role("ignored", "it counts the rows")
EMPTY = Role("ignored", "every cell is empty")
CONSTANT = Role("ignored", "it has only one value")
IDENTIFIER = Role("ignored", "an identifier")
MOMENT = Role("ignored", "dates or times")


def given_roles(
    names: list[str],
    targets: list[int],
    label: Name | None,
    ignore: Names,
    numbers: Names,
    categories: Names,
) -> dict[int, Role]:
    """The roles that the user has chosen, by position."""
    given = dict.fromkeys(targets, Role("target", "the column to predict"))
    for columns, role in (
        (label, Role("label", "it names the rows, and is not trained on")),
        (ignore, Role("ignored", "as asked")),
        (numbers, Role("number", "as asked")),
        (categories, Role("category", "as asked")),
    ):
        for position in (position_of(names, column) for column in several(columns)):
            if given.setdefault(position, role) != role:
                raise ValueError(
                    f"Column {quoted(names[position])} has two roles, {given[position].role} "
                    f"and {role.role}. Choose one."
                )
    return given


def choose_roles(frame: pd.DataFrame, names: list[str], given: dict[int, Role]) -> list[Role]:
    """A role for every column, except that those `given` by position stand."""
    return _with_an_input(judge_columns(frame, names, given))


def judge_columns(frame: pd.DataFrame, names: list[str], given: dict[int, Role]) -> list[Role]:
    """The same, with each column judged by itself."""
    roles = dict(given)
    open_ = np.ones(len(names), bool)
    open_[list(given)] = False
    numeric, rows = is_numeric(frame), _row_numbers(frame.index)
    positions = np.flatnonzero(open_ & numeric)
    step = 2**22 // len(frame) + 1
    for start in range(0, len(positions), step):
        some = positions[start : start + step].tolist()
        block = frame.iloc[:, some].to_numpy(np.float64, na_value=np.nan)
        roles.update(zip(some, _number_roles(block, [names[c] for c in some], rows), strict=True))
    for position in np.flatnonzero(open_ & ~numeric).tolist():
        roles[position] = _text_role(frame.iloc[:, position], names[position])
    return [roles[position] for position in range(len(names))]


def summary_of(columns: list[Column]) -> str:
    """A line for each role, and then one for each reason to ignore a column."""
    groups: dict[str, list[str]] = {}
    for column in sorted(columns, key=lambda column: column.role == "ignored"):
        heading = _HEADINGS.get(column.role, f"Ignored ({column.reason})")
        groups.setdefault(heading, []).append(column.name)
    return "\n".join(f"{heading}: {listed(names, 12)}" for heading, names in groups.items())


def nothing_to_learn(rows: int, columns: list[Column]) -> ValueError:
    """The error for a table in which no column is an input."""
    if rows == 1:
        return ValueError("The table has one row, and a model needs at least two.")
    reasons = "; ".join(f"{quoted(c.name)}: {c.reason}" for c in columns[:8])
    return ValueError(
        f"No column is left to learn from ({reasons}). Name some with --numbers or --categories."
    )


def _with_an_input(roles: list[Role]) -> list[Role]:
    """With nothing else to learn from, 1, 2, 3 is the x of a curve."""
    if any(role.role in ("number", "category") for role in roles):
        return roles
    return [NUMBER if role is COUNTER else role for role in roles]


def _row_numbers(index: pd.Index) -> Vector:
    """Where the rows lay in the table that they were taken from, as far as their index tells."""
    return index.to_numpy(float) if index.dtype.kind in "iu" else np.arange(len(index), dtype=float)


def _number_roles(block: Matrix, names: list[str], rows: Vector) -> list[Role]:
    """The roles of columns of numbers. Only the few that might be identifiers are looked into."""
    block = block.clip(-LARGEST, LARGEST)
    low, high = np.fmin.reduce(block), np.fmax.reduce(block)
    roles = [NUMBER] * len(names)
    for c in np.flatnonzero(~(low < high)).tolist():
        roles[c] = EMPTY if np.isnan(low[c]) else CONSTANT
    whole = np.flatnonzero(~(block[:1000] % 1 > 0).any(axis=0) & (low < high))
    unnamed = np.array([bool(_UNNAMED.fullmatch(names[c])) for c in whole.tolist()], bool)
    counts = _counts_rows(block[:, whole], low[whole], high[whole], rows, unnamed)
    for c, is_counter in zip(whole.tolist(), counts.tolist(), strict=True):
        if is_counter:
            roles[c] = COUNTER
        elif _TELLING.search(names[c]):
            roles[c] = _role_by_name(block[:, c], names[c])
    return roles


def _counts_rows(
    block: Matrix, low: Vector, high: Vector, row_numbers: Vector, unnamed: Mask
) -> Mask:
    """Which columns of whole numbers go 1, 2, 3, or would if all the rows were there and sorted.

    A counter must be known in any share of the rows, since in a table that is sorted by class it
    would give the held-out answers away.
    """
    rows, steps, spans = len(block), np.diff(block, axis=0), high - low
    rising = ((steps > 0).sum(axis=0) >= 0.9 * (rows - 1)) & ((steps == 1).sum(axis=0) > rows / 2)
    in_step = (steps == np.diff(row_numbers)[:, None]).sum(axis=0) >= max(0.9 * (rows - 1), 3)
    once = (block == high).sum(axis=0) == 1  # Hours and months come round again.
    counts = (rising | in_step) & once & (spans >= max(9, rows / 10))
    # So many measurements in so small a range would tie, as birthdays do.
    crowded = _chance_of_no_tie(rows, spans + 1) < 1e-6
    # A shuffled array has neither names nor an index to tell by, so less proof must do.
    crowded |= unnamed & (low >= 0) & (high < 3 * rows) & (_chance_of_no_tie(rows, high + 1) < 0.01)
    crowded &= spans >= rows - 1
    counts[crowded] |= (np.diff(np.sort(block[:, crowded], axis=0), axis=0) > 0).all(axis=0)
    return np.asarray(counts)


def _chance_of_no_tie(draws: int, values: Vector) -> Vector:
    room = np.clip(values, draws, 1e12)
    return np.asarray(np.exp(gammaln(room + 1) - gammaln(room - draws + 1) - draws * np.log(room)))


def _role_by_name(values: Vector, name: str) -> Role:
    """The role of whole numbers whose name suggests an identifier or a date."""
    words = [word.lower() for word in _WORDS.findall(name)] or [""]
    values = values[~np.isnan(values)]
    distinct, least = len(np.unique(values)), values.min()
    if words[-1] in _IDENTIFIERS or words[0] == "id":
        few = distinct <= min(MOST_LEVELS, len(values) / 2)
        return Role("category", f"{distinct} codes") if few else IDENTIFIER
    if words[-1] in _PERHAPS_IDENTIFIERS or words[0] == "unnamed":
        return IDENTIFIER if distinct >= 0.9 * len(values) else NUMBER
    if words[-1].endswith("id") and distinct == len(values) >= 50:
        return IDENTIFIER
    # Seconds since 1970, or a spreadsheet's days since 1900, or 20240131.
    if (_MOMENTS.intersection(words) and least > 3e8) or ("date" in words and least > 10_000):
        return MOMENT
    return NUMBER


def _text_role(column: pd.Series, name: str) -> Role:
    if column.dtype.kind in "mM":
        return MOMENT
    if column.dtype.kind == "c":
        raise ValueError(f"Column {quoted(name)} holds complex numbers. Pass --ignore for it.")
    try:
        text = TextColumn(column)
    except TypeError:
        return Role("ignored", "its cells hold lists or other objects")
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    sample = text.texts[~text.is_gap][:200]
    if not declared and sum(map(is_moment, sample)) > 0.8 * len(sample):
        return MOMENT
    if not declared and text.holds_numbers:
        mark = text.needed_mark() or "."
        # The encoder names a stray cell when it comes to read the numbers.
        return (
            NUMBER
            if text.first_stray(mark)
            else _number_roles(text.numbers(mark)[:, None], [name], _row_numbers(column.index))[0]
        )
    # Joining spellings cannot change the verdict on so many values.
    counts = text.counts[~text.is_gap] if len(text.texts) > 10_000 else levels_of(text).counts
    distinct, filled = len(counts), counts.sum()
    if distinct <= 1:
        return CONSTANT if distinct else EMPTY
    words = np.mean([len(cell.split()) for cell in sample])
    if words >= 4 and distinct > max(5, 0.1 * filled) and not declared:
        return Role("ignored", "free text")
    if (distinct == filled > 2) or (distinct > 0.5 * filled and distinct > 10):
        return Role("ignored", "an identifier or a name: most cells differ")
    if np.sort(counts)[-MOST_LEVELS:].sum() < 0.25 * filled:
        return Role("ignored", f"{distinct:,} different values, none of them common")
    if distinct > MOST_LEVELS and not declared and text.is_number[text.codes].mean() > 0.5:
        return Role("ignored", "codes: digits with leading zeros, or mixed with letters")
    return Role("category", f"{distinct:,} categories")
