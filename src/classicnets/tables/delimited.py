"""CSV and its relatives. The first rows show the layout; pandas then parses the rest, once."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import compress, islice
from pathlib import Path
from typing import Any

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd

from classicnets._types import Indices
from classicnets.tables.cells import is_code, read_number
from classicnets.tables.grid import Grid
from classicnets.tables.header import HEAD_ROWS, MOST_COLUMNS, find_start
from classicnets.tables.table import Options, quoted

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_COMMON_GAPS = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "?", "-"]


def read_text(path: Path, options: Options) -> bytes:
    """The file as UTF-8, with plain line ends."""
    data = path.read_bytes()
    if options.encoding:
        try:
            text = data.decode(options.encoding)
        except (LookupError, UnicodeError) as error:
            raise ValueError(
                f"{path.name} cannot be read as {options.encoding}: {error}."
            ) from error
    else:
        likely = ["utf_8", "utf_16", options.earlier.get("encoding") or "cp1252"]
        match = charset_normalizer.from_bytes(data, cp_isolation=likely, threshold=1.0).best()
        text = "\0" if match is None else str(match)
    if "\0" in text:
        raise ValueError(
            f"{path.name} is not a table, or is text in an unusual encoding. "
            "Save it as CSV in UTF-8, or pass --encoding."
        )
    return text.removeprefix("\ufeff").encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def split_delimited(path: Path, options: Options) -> Grid:
    """Split a text file into a header and a body."""
    data = read_text(path, options)
    declared = re.match(rb'"?sep=(.)"?[,;\t]*\n', data)  # Excel's own hint
    if declared:
        data = data[declared.end() - 1 :]
    separator = options.separator or (declared[1].decode() if declared else _sniff(data, options))
    if separator == " ":
        data = re.sub(rb"(?m)^ +| +$", b"", data.replace(b"\t", b" "))
    try:
        grid = _split(_Text(data, separator), path.name, options)
        if separator == "\t" and _is_padded(grid):
            grid = _split(_Text(re.sub(rb"\t\t+", b"\t", data), "\t"), path.name, options)
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(f"{path.name} cannot be split into cells: {error}.") from error
    grid.notes.insert(0, f"Cells are separated by {SEPARATORS.get(separator, quoted(separator))}.")
    return grid


class _Text:
    """Rows of cells, as Python's csv module splits them."""

    def __init__(self, data: bytes, separator: str) -> None:
        self.data, self.separator = data, separator

    def rows(self) -> Any:
        lines = io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline="\n")
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True)

    def numbered(self) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the line on which it begins."""
        rows, line = self.rows(), 1
        for row in rows:
            yield line, row
            line = rows.line_num + 1

    def below(self, line: int) -> "_Text":
        """The text from this line on."""
        return _Text(self.data.split(b"\n", line - 1)[-1], self.separator)

    def chosen(self, rows: Indices) -> Iterator[list[str]]:
        mask = np.zeros(rows.max(initial=-1) + 1, bool)
        mask[rows] = True
        return compress(self.rows(), mask.tolist())


def _sniff(data: bytes, options: Options) -> str:
    """The separator, judged on the lower of the first lines so that titles have no say."""
    lines = [line for line in data[: 2**20].decode(errors="ignore").split("\n", 60)[:60] if line]
    if lines and (earlier := options.earlier.get("separator")) and earlier in lines[0]:
        return str(earlier)
    lines = lines[len(lines) // 3 :]
    # A separator is on most lines. That leaves most files with no choice to make.
    marks = [m for m in SEPARATORS if 2 * sum(m in line.strip(" ") for line in lines) > len(lines)]
    top = data[: 2**16].lstrip().partition(b"\n")[0].decode(errors="ignore")
    if marks in ([" "], [","], [",", " "]) and not any(mark in top for mark in marks):
        if (
            all(read_number(line.strip('"')) for line in lines if line.strip('" '))
            and len(marks) == 1
            and (
                marks == [","]
                or not any(re.search(r" \d{1,2}\b|\d{4}| \d*\.", line) for line in lines)
            )
        ):
            return ";"  # one column, of numbers such as 1,5
    if marks == [" "]:
        return (
            " "
            if any(read_number(word) for line in lines for word in line.split()[:9])
            and len(
                {
                    len(next(csv.reader([line.strip()], delimiter=" ", skipinitialspace=True), []))
                    for line in lines
                }
            )
            <= 2
            else ","
        )
    marks = [mark for mark in marks if mark != " "]
    if len(marks) > 1:
        sample = "\n".join(line for line in lines if len(line) < 5000)[:20000]
        dialect = clevercsv.Detector().detect(sample, delimiters=marks)
        return str((dialect and dialect.delimiter) or marks[-1])
    return marks[0] if marks else ","


def _split(text: _Text, file: str, options: Options) -> Grid:
    numbered = list(islice(text.numbered(), HEAD_ROWS + (options.header or 0)))
    lines, head = [line for line, _ in numbered], [row for _, row in numbered]
    start = find_start(head, lines, file, options)
    if start.row >= len(head):
        raise ValueError(f"{file} has a header, but no rows.")
    head, first_line = head[start.row :], lines[start.row]
    text = text.below(first_line)
    decimal = options.decimal or _decimal_mark(head)
    settings = {
        "decimal": "," if decimal == "," and text.separator != "," else ".",
        "dtype": {
            c: object for row in head for c, cell in enumerate(row) if _needs_care(cell, decimal)
        },
    }
    try:
        body = _parse(text, max(len(start.header or ()), *map(len, head)), settings)
    except pd.errors.ParserError:  # A later row is longer.
        body = _parse(text, max(map(len, text.rows())), settings)
    if len(body) == text.data.count(b"\n") + (not text.data.endswith(b"\n")):
        starts = np.arange(len(body))
    else:  # Some cells hold line breaks.
        starts = np.fromiter((line - 1 for line, _ in text.numbered()), np.intp)
    if len(starts) != len(body):
        raise csv.Error("its quotation marks do not pair up")
    return Grid(
        start.header, body, starts + first_line, text.chosen, start.notes, decimal, text.separator
    )


def _needs_care(cell: str, decimal: str | None) -> bool:
    """Whether pandas would lose something by taking this cell for a number or a truth value."""
    cell = cell.strip()
    if cell.lower() in ("true", "false") or is_code(cell):
        return True
    return decimal != "." and "." in cell


def _parse(text: _Text, width: int, settings: dict[str, Any]) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Mixed columns are expected.
        body: pd.DataFrame = pd.read_csv(
            io.BytesIO(text.data),
            sep=text.separator,
            header=None,
            names=range(width),
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=_COMMON_GAPS,
            **settings,
        )
    return body


def _decimal_mark(head: list[list[str]]) -> str | None:
    """The decimal mark that more of these cells need."""
    marked = (cell for row in head for cell in row[:MOST_COLUMNS] if "." in cell or "," in cell)
    numbers = np.array([n[:2] for n in map(read_number, marked) if n]).reshape(-1, 2)
    not_point, not_comma = np.isnan(numbers).sum(axis=0)
    return "." if not_comma > not_point else "," if not_point > not_comma else None


def _is_padded(grid: Grid) -> bool:
    """Whether doubled tabs only line columns up: some rows are longer, and none has a gap."""
    filled = grid.body.notna().to_numpy()
    filled = filled[filled.any(axis=1)]
    sizes = filled.sum(axis=1)
    if not sizes.size or sizes.min() != sizes.max() or filled.any(axis=0).sum() == sizes[0]:
        return False
    return grid.header is None or sum(map(bool, grid.header)) == sizes[0]
