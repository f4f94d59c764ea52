"""What each column is for: a number, a category, or nothing that a model should learn from."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from classicnets._types import Matrix, Vector
from classicnets.tables.cells import is_moment
from classicnets.tables.table import quoted
from classicnets.tables.text_columns import TextColumn
from classicnets.workflow.columns import is_numeric, levels_of

MOST_LEVELS = 32

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_IDENTIFIERS = {"id", "uid", "uuid", "guid", "zip", "zipcode", "postcode", "phone", "isbn", "sku"}
_PERHAPS_IDENTIFIERS = {"no", "nr", "number", "key", "code", "row", "serial", "#"}
_MOMENTS = {"date", "time", "timestamp", "datetime", "created", "updated", "epoch"}


class Role(NamedTuple):
    role: str
    reason: str


NUMBER = Role("number", "numbers")
COUNTER = Role("ignored", "it counts the rows")
EMPTY = Role("ignored", "every cell is empty")
CONSTANT = Role("ignored", "the same in every row")
IDENTIFIER = Role("ignored", "an identifier")
MOMENT = Role("ignored", "dates or times")


def choose_roles(frame: pd.DataFrame, names: list[str], given: dict[int, Role]) -> list[Role]:
    """A role for every column, except that those `given` by position stand."""
    roles = dict(given)
    open_ = np.ones(len(names), bool)
    open_[list(given)] = False
    numeric = is_numeric(frame)
    positions = np.flatnonzero(open_ & numeric)
    step = 2**22 // len(frame) + 1
    for start in range(0, len(positions), step):
        some = positions[start : start + step].tolist()
        block = frame.iloc[:, some].to_numpy(np.float64, na_value=np.nan)
        roles.update(zip(some, _number_roles(block, [names[c] for c in some]), strict=True))
    for position in np.flatnonzero(open_ & ~numeric).tolist():
        roles[position] = _text_role(frame.iloc[:, position], names[position])
    if not any(role.role in ("number", "category") for role in roles.values()):
        # With nothing else to learn from, 1, 2, 3 is the x of a curve.
        roles = {c: NUMBER if role is COUNTER else role for c, role in roles.items()}
    return [roles[position] for position in range(len(names))]


def _number_roles(block: Matrix, names: list[str]) -> list[Role]:
    """The roles of columns of numbers. Only the few that might be identifiers cost more."""
    low, high = np.fmin.reduce(block), np.fmax.reduce(block)
    roles = np.empty(len(names), object)
    roles.fill(NUMBER)
    whole = ~(np.abs(block[:1000] - np.rint(np.nan_to_num(block[:1000]))) > 0).any(axis=0)
    for c in np.flatnonzero(whole & (low < high)).tolist():
        words = [word.lower() for word in _WORDS.findall(names[c])]
        roles[c] = _whole_number_role(block[:, c], high[c] - low[c], words)
    for c in np.flatnonzero(~(low < high)).tolist():
        roles[c] = EMPTY if np.isnan(low[c]) else CONSTANT
    return list(roles)


def _whole_number_role(values: Vector, span: float, words: list[str]) -> Role:
    rows = len(values)
    if rows >= 10 and np.isfinite(span) and span >= 9:
        if np.count_nonzero(np.diff(values) == 1) >= 0.9 * (rows - 1) and span >= rows / 10:
            return COUNTER
        if rows >= 20 and span == rows - 1 and len(np.unique(values)) == rows:
            return COUNTER
    last = words[-1] if words else ""
    if last in _IDENTIFIERS | _PERHAPS_IDENTIFIERS or words[:1] in (["id"], ["unnamed"]):
        distinct = len(np.unique(values))
        if distinct >= 0.9 * rows or (
            last in _IDENTIFIERS and distinct > min(MOST_LEVELS, rows / 2)
        ):
            return IDENTIFIER
        if last in _IDENTIFIERS:
            return Role("category", f"{distinct} codes")
    if _MOMENTS.intersection(words) and np.nanmin(values) > (
        19_000_000 if "date" in words else 3e8
    ):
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
        return (
            _number_roles(text.numbers(".")[:, None], [name])[0]
            if not text.first_stray(".")
            else NUMBER
        )
    counts = levels_of(text).counts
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
    return Role("category", f"{distinct:,} categories")
