"""What every splitter of files gives: the rows below a header, with nothing yet decided."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from classicnets._types import Indices


@dataclass
class Grid:
    """A file's cells.

    Attributes:
        body: Columns of numbers where the library was sure, and of mixed cells elsewhere.
        lines: The line of the file on which each row begins.
        spelled: Gives the chosen rows, in rising order, as the file spelled them.
        decimal: The decimal mark, if the first rows settle it.
        is_even: Whether every row is known to have all its cells.
        verbatim: Gives the file's lines, where each is already a row of plain CSV.
    """

    header: list[str] | None
    body: pd.DataFrame
    lines: Indices
    spelled: Callable[[Indices], Iterator[list[str]]]
    notes: list[str]
    decimal: str | None = None
    separator: str | None = None
    is_even: bool = True
    verbatim: Callable[[], Iterator[str]] | None = None
