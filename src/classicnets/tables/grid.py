"""What every splitter of files gives: the rows below a header, with nothing yet decided."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pandas as pd

from classicnets._types import Indices
from classicnets.tables.totals import Sums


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
        is_last: Whether the file ends here, as opposed to going on in another block.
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
    is_last: bool = True


@dataclass
class Above:
    """What the blocks above have settled. A file that is read whole has only one block.

    Attributes:
        names, marks, units: Of each column, by its position in the file.
        notes: On all the blocks so far, by topic.
    """

    rows: int = 0
    names: dict[int, str] = field(default_factory=dict)
    marks: dict[int, str] = field(default_factory=dict)
    units: dict[int, str] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    sums: Sums = field(default_factory=Sums)
    _met: dict[str, tuple[int, int]] = field(default_factory=dict)

    def note(self, text: str) -> None:
        self.notes[text] = text

    def meet(self, topic: str, lines: Indices) -> tuple[int, int]:
        """Add these lines to those on a topic. Gives how many there are now, and the first."""
        count, first = self._met.get(topic, (0, int(lines[0])))
        self._met[topic] = count + len(lines), first
        return self._met[topic]
