"""What separates a text file's cells, and its decimals."""

import io
import re
from collections import Counter
from itertools import islice

import clevercsv
import numpy as np

from classicnets.tables.cells import read_number
from classicnets.tables.header import HEAD_ROWS

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_QUOTED_CELL = re.compile(r'(?<![^,;\t| \n])"(?:[^"]++|"")*+"(?![^,;\t| \n])')


def find_separator(data: bytes, earlier: str | None = None) -> str:
    """The separator, judged on the lower of the first lines so that titles have no say."""
    text = b"".join(islice(io.BytesIO(data), HEAD_ROWS)).decode()
    text = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), text)
    head = [line.strip(" ")[:2000] for line in text.split("\n") if line.strip(" ")]
    above, lines = head[: len(head) // 3 + 1], head[len(head) // 3 :][-40:]
    unquoted = [re.sub(r'"[^"]*"', "0", line) for line in head]
    bare = unquoted[len(head) - len(lines) :]

    def is_usual(mark: str) -> bool:
        return 2 * sum(mark in line for line in bare) > len(bare)

    if earlier and earlier != " " and is_usual(earlier):
        return earlier
    marks = [mark for mark in ",;\t|" if is_usual(mark)]
    no_comma_above = any("," not in line for line in above)
    if no_comma_above and _is_one_column(above, lines):
        return ";"
    in_numbers = not re.search(r"\D,|,\D", "\n".join(lines))
    spaced = is_usual(" ") and not any(re.search(r"\D,|,\D", line) for line in above)
    if in_numbers and (len(marks) > 1 or (no_comma_above and spaced)):
        marks = [mark for mark in marks if mark != ","]
    if is_usual(" ") and _is_spaced(bare, marks):
        return " "
    if len(marks) > 1:
        evenness = [_evenness(mark, unquoted) for mark in marks]
        marks = [mark for mark, even in zip(marks, evenness, strict=True) if even == max(evenness)]
    if len(marks) > 1:
        dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=marks)
        if dialect and dialect.delimiter and dialect.delimiter in "".join(above):
            return str(dialect.delimiter)
    return marks[-1] if marks else ","


def _evenness(mark: str, lines: list[str]) -> int:
    """How many lines agree on how often they have a mark. A comma before a space is prose."""
    counts = (line.replace(", ", "").count(mark) for line in lines)
    return max(Counter(filter(None, counts)).values(), default=0)


def _is_one_column(above: list[str], lines: list[str]) -> bool:
    """Whether these are numbers such as 1 234,5 under one name."""
    name = next((line for line in reversed(above) if not read_number(line)), ",")
    spaced = " " in name and all(line.count(" ") == name.count(" ") for line in lines)
    numbers = sum(read_number(line) is not None for line in lines)
    return not (spaced or set(name) & set(",;\t|")) and numbers > 0.8 * len(lines)


def _is_spaced(lines: list[str], marks: list[str]) -> bool:
    """Whether spaces separate the cells, as opposed to the words inside them."""
    rows = [line.split()[:50] for line in lines]
    numbers = np.mean([read_number(word) is not None for row in rows for word in row] or 0)
    if not marks:
        return bool(numbers > 0.3 and len(set(map(len, rows))) <= 2)
    cells = [cell for line in lines for cell in line.split(marks[-1]) if " " in cell.strip()]
    return bool(numbers > 0.9 and sum(not read_number(cell) for cell in cells) > len(lines) / 2)


def find_decimal_mark(cells: set[str]) -> str | None:
    """The decimal mark that more of these cells need, if any needs one."""
    marked = (read_number(cell) for cell in cells if "." in cell or "," in cell)
    readings = np.array([number[:2] for number in marked if number]).reshape(-1, 2)
    not_point, not_comma = np.isnan(readings).sum(axis=0)
    return "." if not_comma > not_point else "," if not_point > not_comma else None
