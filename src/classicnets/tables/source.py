"""A table that a command goes through, perhaps several times."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from classicnets.tables.parquet import PARQUET
from classicnets.tables.reading import is_large, open_blocks, open_table
from classicnets.tables.table import ORIGIN, Table
from classicnets.tables.text import beyond_ascii
from classicnets.tables.writing import is_ascii, write_body, write_header


class Source:
    """Gives a table's blocks. A large file is read afresh each time, and any other is one block.

    Args:
        may_cut: Whether the work can be done a block at a time.
        options: As for `open_blocks`.

    Attributes:
        whole: The table, if it is in memory.
        notes: On all that has been read.
    """

    def __init__(self, path: Path, may_cut: bool, **options: Any) -> None:
        self.path, self.options = path, options
        self.whole = None if may_cut and is_large(path) else open_table(path, **options)
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[Table]:
        for table in [self.whole] if self.whole else open_blocks(self.path, **self.options):
            self.notes = table.notes
            if words := table.frame.attrs[ORIGIN]["reading"].get("words"):  # for the next pass
                earlier = self.options.get("earlier") or {}
                self.options["earlier"] = earlier | {"words": earlier.get("words", {}) | words}
            yield table

    def frames(self) -> Iterator[pd.DataFrame]:
        return (table.frame for table in self)

    def write(self, answer: Callable[[pd.DataFrame], pd.DataFrame], stream: TextIO) -> None:
        """As `write_rows`, with the columns that `answer` gives for each block."""
        for number, table in enumerate(self):
            added = answer(table.frame)
            if not number:
                write_header(table, added, stream, self._is_ascii())
            write_body(table, added, stream)

    def _is_ascii(self) -> bool:
        is_text = not (self.whole or self.path.is_dir() or self.path.suffix.lower() in PARQUET)
        return (is_text and not beyond_ascii(self.path)) or all(map(is_ascii, self.frames()))
