"""One worksheet of a workbook."""

from pathlib import Path

import numpy as np
import pandas as pd
import python_calamine as calamine

from classicnets.tables.cells import fold, spell
from classicnets.tables.grid import Grid
from classicnets.tables.header import HEAD_ROWS, find_start
from classicnets.tables.table import Options, listed, quoted


def split_workbook(path: Path, options: Options) -> Grid:
    """Split the chosen worksheet, or the only filled one, into a header and a body."""
    try:
        with path.open("rb") as file:
            sheet = _choose(calamine.CalamineWorkbook.from_filelike(file), path.name, options)
    except calamine.CalamineError as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}.") from error
    rows = sheet.to_python(skip_empty_area=False)
    head = [[spell(cell) for cell in row] for row in rows[: HEAD_ROWS + (options.header or 0)]]
    start = find_start(head, range(1, len(head) + 1), path.name, options)
    cells = np.array(rows[start.row :], object)
    body = pd.DataFrame(np.where(cells == "", np.nan, cells), dtype=object).infer_objects()
    numbers = body.select_dtypes("float")
    whole = numbers.columns[((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()]
    body = body.astype(dict.fromkeys(whole, "int64"))  # A workbook keeps every number as a float.
    return Grid(
        start.header,
        body,
        np.arange(start.row, len(rows)) + 1,
        lambda chosen: ([spell(cell) for cell in cells[row]] for row in chosen),
        [f"Read the worksheet {quoted(sheet.name)}.", *start.notes],
    )


def _choose(book: calamine.CalamineWorkbook, file: str, options: Options) -> calamine.CalamineSheet:
    kinds = {sheet.name: sheet for sheet in book.sheets_metadata}
    names = [name for name in kinds if kinds[name].typ == calamine.SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        if name := _find(options.sheet, names):
            return _load(book, name)
        raise ValueError(
            f"{file} has no worksheet {quoted(options.sheet)}. It has {listed(names, 30)}."
        )
    filled = {name: sheet for name in names if (sheet := _load(book, name)).height}
    if not filled:
        raise ValueError(f"{file} is empty.")
    if len(filled) == 1:
        return next(iter(filled.values()))
    if (name := _find(options.earlier.get("sheet"), names)) in filled:
        return filled[name]
    raise ValueError(
        f"{file} has several worksheets: {listed(filled, 30)}. Choose one with --sheet."
    )


def _load(book: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _find(wanted: str | int | None, names: list[str]) -> str | None:
    """The worksheet with this name, or else at this position from 1."""
    by_position = {str(number): name for number, name in enumerate(names, 1)}
    known = by_position | {fold(name): name for name in names}
    return None if wanted is None else known.get(fold(str(wanted)))
