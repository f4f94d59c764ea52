"""From a file's cells to a table: which rows are data, and what each column holds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from classicnets._types import Indices, Mask, Matrix
from classicnets.tables.cells import Gaps, unguard
from classicnets.tables.grid import Grid
from classicnets.tables.rows import find_data_rows
from classicnets.tables.table import (
    ORIGIN,
    Options,
    Table,
    counted,
    free_name,
    listed,
    name_of_position,
    quoted,
)
from classicnets.tables.text_columns import TextColumn


def tidy(grid: Grid, file: str, options: Options) -> Table:
    """Drop what is not data, name the columns, and read the numbers that the library left."""
    notes, gaps = list(grid.notes), Gaps(options.missing)
    filled = grid.body.notna().to_numpy()
    is_text = np.array([dtype.kind not in "iuf" for dtype in grid.body.dtypes])
    rows = find_data_rows(grid, filled, is_text, file, notes)
    names = _name_columns(grid, filled[rows], rows, file, notes)
    body = grid.body if len(rows) == len(grid.body) else grid.body.iloc[rows]
    body, lines = body.reset_index(drop=True), grid.lines[rows]

    texts = {c: TextColumn(body[c], gaps) for c in names if is_text[c]}
    numeric = {c: column for c, column in texts.items() if column.holds_numbers}
    marks = _decimal_marks(numeric, grid, options, lines, file)
    read, odd_cells = {}, {}
    for c, column in texts.items():
        if c in numeric and not (stray := column.first_stray(marks[c])):
            read[c] = _whole_if_possible(column.numbers(marks[c]))
            if column.unit:
                notes.append(f"Read {quoted(names[c])} as numbers in {quoted(column.unit)}.")
            continue
        read[c] = pd.array(column.words(), dtype="str")
        if c in numeric and stray:
            odd_cells[names[c]] = [int(lines[stray[0]]), stray[1]]
            del marks[c]
    untouched = body[[c for c in names if c not in read]]
    frame = pd.concat([untouched, pd.DataFrame(read, index=body.index)], axis=1)[list(names)]
    frame = frame.set_axis(list(names.values()), axis=1)
    if gaps.numbers:
        marked = frame.isin(gaps.numbers)
        frame = frame.mask(marked)
        notes.append(
            f"Read {listed(options.missing)} as a gap in {counted(int(marked.to_numpy().sum()), 'cell')}."
        )
    frame.attrs[ORIGIN] = {"odd_cells": odd_cells}

    commas = [c for c in names if marks.get(c, None if is_text[c] else grid.decimal) == ","]
    if commas:
        notes.append("The decimal mark is a comma.")

    def records() -> Iterator[list[str]]:
        width = max(names) + 1
        for row in grid.spelled(rows):
            if len(row) != width:
                row = (row + [""] * width)[:width]
            for c in commas:  # rows.csv has one decimal mark, for its own numbers too.
                row[c] = row[c].translate(_TO_POINT) if row[c].strip(".") else row[c]
            yield row if width == len(names) else [row[c] for c in names]

    return Table(frame, notes, records)


_TO_POINT = str.maketrans(",", ".", ".")


def _name_columns(
    grid: Grid, filled: Mask, rows: Indices, file: str, notes: list[str]
) -> dict[int, str]:
    """The name of each column that has a name or a cell, by its position in the file."""
    counts = filled.sum(axis=0)
    header = [" ".join(unguard(cell).split()) for cell in grid.header or ()]
    last = int(np.flatnonzero(counts).max(initial=0))
    if header and all(header) and last == len(header) and counts[last] == len(rows):
        header.insert(0, "")  # R leaves no cell above its row names.
    header += [""] * (len(counts) - len(header))
    kept = [c for c, name in enumerate(header) if name or counts[c]]
    if not kept:
        raise ValueError(f"{file} has no rows.")
    last = kept[-1]
    if (
        grid.separator
        and not header[last]
        and counts[last] < (0.5 if grid.header else 0.05) * len(rows)
    ):
        line = grid.lines[rows[filled[:, last].argmax()]]
        raise ValueError(
            f"{file}, line {line} has more cells than the {'header' if grid.header else 'others'}. "
            f"If a cell holds {quoted(grid.separator)}, put it in quotes."
        )
    if (
        empty := sum(c not in set(kept) for c in range(len(header)))
        if len(kept) < len(header)
        else 0
    ):
        notes.append(f"Skipped {counted(empty, 'empty column')}.")
    names, taken, seen = {}, set(header), set()
    for position, c in enumerate(kept):
        name = header[c]
        if not name or name in seen:
            name = free_name(name or name_of_position(position), taken)
            if header[c]:
                notes.append(
                    f"Two columns are named {quoted(header[c])}; the later is now {quoted(name)}."
                )
        seen.add(name)
        names[c] = name
    return names


def _decimal_marks(
    columns: dict[int, TextColumn], grid: Grid, options: Options, lines: Indices, file: str
) -> dict[int, str]:
    """Each column's decimal mark: the one that its cells need, or else the file's."""
    if options.decimal:
        return dict.fromkeys(columns, options.decimal)
    leads = {c: column.votes(",") - column.votes(".") for c, column in columns.items()}
    lead = sum(leads.values())
    usual = grid.decimal or ("," if lead > 0 else "." if lead < 0 else None)
    usual = usual or ("." if grid.separator == "," else options.earlier.get("decimal"))
    marks = {}
    for c, column in columns.items():
        mark = "," if leads[c] > 0 else "." if leads[c] < 0 else usual
        if mark is None:
            doubtful = column.is_number & (column.readings["."] != column.readings[","])
            if first := column.first(doubtful):
                if grid.separator == ";" or "," in first[1]:
                    raise ValueError(
                        f"{file}, line {lines[first[0]]}: the mark in {quoted(first[1])} could "
                        "separate decimals or thousands. Pass --decimal point or --decimal comma."
                    )
        marks[c] = mark or "."
    return marks


def _whole_if_possible(numbers: Matrix) -> Any:
    whole = (np.abs(numbers) < 2**53).all() and (numbers % 1 == 0).all()
    return numbers.astype(np.int64) if whole else numbers
