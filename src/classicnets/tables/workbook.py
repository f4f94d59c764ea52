"""One worksheet of a workbook."""

import re
import zipfile
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import python_calamine as calamine

from classicnets.tables.cells import fold, spell
from classicnets.tables.grid import Grid
from classicnets.tables.header import HEAD_ROWS, find_start
from classicnets.tables.table import Options, listed, quoted

MOST_SPARSE_CELLS = 2**25  # A sheet is read as one rectangle, however little of it is filled.

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def split_workbook(path: Path, options: Options) -> Grid:
    """Split the chosen worksheet, or the only filled one, into a header and a body."""
    try:
        with path.open("rb") as file:
            sheet = _choose(calamine.CalamineWorkbook.from_filelike(file), path, options)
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


def _choose(
    book: calamine.CalamineWorkbook, path: Path, options: Options
) -> calamine.CalamineSheet:
    file = path.name
    kinds = {sheet.name: sheet for sheet in book.sheets_metadata}
    names = [name for name in kinds if kinds[name].typ == calamine.SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        if name := _find(options.sheet, names):
            return load_sheet(book, path, name)
        raise ValueError(
            f"{file} has no worksheet {quoted(options.sheet)}. It has {listed(names, 30)}."
        )
    filled = {name: sheet for name in names if (sheet := load_sheet(book, path, name)).height}
    if not filled:
        raise ValueError(f"{file} is empty.")
    if len(filled) == 1:
        return next(iter(filled.values()))
    if (name := _find(options.earlier.get("sheet"), names)) in filled:
        return filled[name]
    raise ValueError(
        f"{file} has several worksheets: {listed(filled, 30)}. Choose one with --sheet."
    )


def load_sheet(book: calamine.CalamineWorkbook, path: Path, name: str) -> calamine.CalamineSheet:
    """A worksheet, unless a stray far cell would make it huge."""
    # Only xlsx can be measured beforehand. calamine refuses any sheet past 100 million cells.
    with (
        suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError),
        zipfile.ZipFile(path) as xlsx,
    ):
        _measure_xlsx(xlsx, name, path.name)
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > MOST_SPARSE_CELLS:
        filled = sum(len(row) - row.count("") for row in sheet.iter_rows())
        _check_extent(height, width, filled, name, path.name)
    return sheet


def _measure_xlsx(xlsx: zipfile.ZipFile, name: str, file: str) -> None:
    sheets = ElementTree.fromstring(xlsx.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = {s.get("name"): s.get(key) for s in sheets for key in s.attrib if key.endswith("}id")}
    links = ElementTree.fromstring(xlsx.read("xl/_rels/workbook.xml.rels"))
    target = {link.get("Id"): link.get("Target", "") for link in links}[keys[name]]
    with xlsx.open(target[1:] if target.startswith("/") else f"xl/{target}") as sheet:
        declared = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(2**12))
        if declared and _number(declared[1]) * int(declared[2]) <= MOST_SPARSE_CELLS:
            return
        sheet.seek(0)  # Formats alone can stretch the declared size, so the cells must decide.
        filled, last_row, columns = 0, 0, {b"A"}
        for piece in iter(partial(sheet.read, 2**24), b""):
            cells = _FILLED_CELL.findall(piece)
            filled, last_row = filled + len(cells), int(cells[-1][1]) if cells else last_row
            columns.update(column for column, _ in cells)
    _check_extent(last_row, max(map(_number, columns)), filled, name, file)


def _check_extent(height: int, width: int, filled: int, name: str, file: str) -> None:
    if height * width > max(MOST_SPARSE_CELLS, 10 * filled):
        raise ValueError(
            f"{file}: the worksheet {quoted(name)} spans {height:,} rows and {width:,} columns, "
            "but is nearly all empty. Delete the cells that lie far from the table."
        )


def _number(column: bytes) -> int:
    """A is 1, and AA is 27."""
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), column, 0)


def _find(wanted: str | int | None, names: list[str]) -> str | None:
    """The worksheet with this name, or else at this position from 1."""
    by_position = {str(number): name for number, name in enumerate(names, 1)}
    known = by_position | {fold(name): name for name in names}
    return None if wanted is None else known.get(fold(str(wanted)))
