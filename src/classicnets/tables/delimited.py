"""CSV and its relatives. The first rows show the layout; pandas then parses the rest, once."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from itertools import compress, islice
from pathlib import Path
from typing import Any, NamedTuple

import charset_normalizer
import numpy as np
import pandas as pd

from classicnets._types import Indices
from classicnets.tables.cells import is_code
from classicnets.tables.dialect import SEPARATORS, find_decimal_mark, find_separator
from classicnets.tables.grid import Grid
from classicnets.tables.header import HEAD_ROWS, find_start
from classicnets.tables.table import Options, quoted

HEAD_CELLS = 2**16
_COMMON_GAPS = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "?"]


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
        matches = charset_normalizer.from_bytes(data, cp_isolation=likely, threshold=1.0)
        # The library ranks by how natural the text looks, and can prefer KÃ¶ln to Köln.
        match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
        text = "\0" if match is None else str(match)
    if "\0" in text:
        raise ValueError(
            f"{path.name} holds bytes that are not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8, or pass --encoding."
        )
    return text.removeprefix("\ufeff").encode().replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def split_delimited(path: Path, options: Options) -> Grid:
    """Split a text file into a header and a body."""
    data = read_text(path, options)
    separator = options.separator
    if declared := re.match(rb'"?sep=([\t -~])"?[,;\t]*\n', data):  # Excel's own hint
        data, separator = data[declared.end() - 1 :], separator or declared[1].decode()
    separator = separator or find_separator(data, options.earlier.get("separator"))
    if separator == " ":
        data = b"\n".join(line.strip() for line in data.replace(b"\t", b" ").split(b"\n"))
    csv.field_size_limit(2**31 - 1)  # pandas has no limit, and the two must agree.
    grid = _split(Text(data, separator), path.name, options)
    if separator == "\t" and b"\t\t" in data and _is_padded(grid):
        grid = _split(Text(re.sub(rb"\t\t+", b"\t", data), "\t"), path.name, options)
    if grid.body.shape[1] > 1:
        name = SEPARATORS.get(separator, quoted(separator))
        grid.notes.insert(0, f"Cells are separated by {name}.")
    return grid


class Text(NamedTuple):
    """Lines of cells, as Python's csv module splits them."""

    data: bytes
    separator: str

    def lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline="\n")

    def rows(self) -> Any:
        return csv.reader(self.lines(), delimiter=self.separator, skipinitialspace=True)

    def numbered(self) -> Iterator[tuple[int, list[str]]]:
        """Each row, with the line on which it begins."""
        rows, line = self.rows(), 1
        for row in rows:
            yield line, row
            line = rows.line_num + 1

    def chosen(self, rows: Indices) -> Iterator[list[str]]:
        """The rows at these rising positions."""
        mask = np.zeros(rows.max(initial=-1) + 1, bool)
        mask[rows] = True
        return compress(self.rows() if rows.size else (), mask.tolist())


def _split(text: Text, file: str, options: Options) -> Grid:
    lines, head, cells = [], [], 0
    for line, row in islice(text.numbered(), HEAD_ROWS + (options.header or 0)):
        lines.append(line)
        head.append(row)
        if (cells := cells + len(row)) > HEAD_CELLS and len(head) > 12 + (options.header or 0):
            break
    start = find_start(head, lines, file, options)
    head, first_line = head[start.row :], lines[start.row]
    if text.separator == " " and start.header and start.header[0] == "#":  # as NumPy writes it
        start = start._replace(header=start.header[len(start.header) > len(head[0]) :])
    text = Text(text.data.split(b"\n", first_line - 1)[-1], text.separator)
    decimal = options.decimal or find_decimal_mark({cell for row in head for cell in row[:100]})
    n_lines = text.data.count(b"\n") + (not text.data.endswith(b"\n"))
    try:
        body = _parse(text, head, max(len(start.header or ()), *map(len, head)), decimal)
    except _Ragged:
        sizes = np.array([(line, len(row)) for line, row in text.numbered()])
        (line, width), last = sizes[sizes[:, 1].argmax()], sizes[-1, 0]
        try:
            body = _parse(text, head, max(width, len(start.header or ())), decimal)
        except _Ragged as error:
            fault = f"has {width:,} cells, far more than the others"
            if "EOF" in str(error):
                line, fault = last, "opens a quotation mark that is never closed"
            raise ValueError(f"{file}, line {line + first_line - 1} {fault}.") from error
    starts = np.arange(n_lines)
    if len(body) != n_lines:  # Some cells hold line breaks.
        starts = np.fromiter((line - 1 for line, _ in text.numbered()), np.intp)
    if len(body) != len(starts):
        raise ValueError(f"{file} cannot be split into rows: its quotation marks do not pair up.")

    grid = Grid(
        start.header, body, starts + first_line, text.chosen, start.notes, decimal, text.separator
    )
    grid.is_even = (
        text.data.count(text.separator.encode()) == n_lines * (body.shape[1] - 1)
        and b'"' not in text.data
    )
    if grid.is_even and text.separator == ",":
        grid.verbatim = text.lines
    return grid


class _Ragged(Exception):
    """The rows do not fit the width that was tried."""


def _parse(text: Text, head: list[list[str]], width: int, decimal: str | None) -> pd.DataFrame:
    """The whole body through pandas' C parser, which leaves as text whatever it cannot read."""
    if width * text.data.count(b"\n") > 50 * len(text.data) + 10**6:
        raise _Ragged
    unsure = decimal == "," or (decimal is None and text.separator != ",")
    careful = {
        c
        for row in head
        for c, cell in enumerate(row)
        if is_code(cell.strip()) or cell.lower() in ("true", "false") or (unsure and "." in cell)
    }
    signs = any("+" in row for row in head)  # Beside "+", a dash is a value.
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        try:
            body = pd.read_csv(
                io.BytesIO(text.data),
                sep=text.separator,
                header=None,
                names=range(width),
                dtype=dict.fromkeys(careful, object) or None,
                decimal="," if decimal == "," and text.separator != "," else ".",
                low_memory=width < 1000,  # Its pieces would be only a few rows each.
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=_COMMON_GAPS + ["-"] * (not signs),
            )
        except pd.errors.ParserError as error:
            raise _Ragged(error) from error
    return body.copy() if width > 100 else body  # A copy joins the columns into a few blocks.


def _is_padded(grid: Grid) -> bool:
    """Whether doubled tabs only line columns up: rows differ in length, but not in filled cells."""
    lengths, sizes = set(), {sum(map(bool, grid.header))} if grid.header else set()
    for row in filter(any, grid.spelled(np.arange(len(grid.body)))):
        lengths.add(len(row))
        sizes.add(sum(map(bool, row)))
        if len(sizes) > 1:
            return False
    return len(lengths | ({len(grid.header)} if grid.header else set())) > 1
