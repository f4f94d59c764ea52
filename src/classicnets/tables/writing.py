"""Writing a table's rows back, with a model's answers beside them."""

import csv
from itertools import islice
from typing import Any, TextIO

import numpy as np
import pandas as pd

from classicnets.tables.cells import FORMULA, fold, is_plain_number, spell
from classicnets.tables.table import Table, free_name

CELLS_PER_BLOCK = 2**18


def write_rows(table: Table, added: pd.DataFrame, stream: TextIO) -> None:
    """Write CSV: every row of `table` as it came, and then its cells of `added`.

    Open a file for this with ``encoding="utf-8", newline=""``.
    """
    frame = table.frame
    if len(added) != len(frame):
        raise ValueError(f"The table has {len(frame):,} rows, but {len(added):,} were added.")
    names = [*frame.columns, *added_names(frame.columns, added.columns)]
    own_texts, added_texts = _distinct_texts(frame), _distinct_texts(added)
    texts = [names, *own_texts.values(), *added_texts.values()]
    if not all("".join(some).isascii() for some in texts) and not stream.isatty():
        stream.write("\ufeff")  # Without this mark, Excel takes UTF-8 for a local code page.
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(guard, names))

    risky = [c for c, some in own_texts.items() if any(map(FORMULA.match, some))]
    records, step = table.records(), CELLS_PER_BLOCK // len(names) + 1
    for start in range(0, len(frame), step):
        rows = list(islice(records, step))
        for c in risky:
            for row in rows:
                row[c] = guard(row[c])
        answers = [_spelled(column) for _, column in added.iloc[start : start + step].items()]
        for row, cells in zip(rows, zip(*answers, strict=True), strict=False):
            row.extend(cells)
        writer.writerows(rows)


def added_names(own: Any, added: Any) -> list[str]:
    """The added columns' names, numbered where the user has a column of that name."""
    taken = {fold(str(name)) for name in own}
    return [str(name) + free_name(fold(str(name)), taken)[len(fold(str(name))) :] for name in added]


def guard(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would run it as a formula."""
    harmless = not FORMULA.match(text) or is_plain_number(text.strip()) or not text.strip(" -")
    return text if harmless else "'" + text


def _distinct_texts(frame: pd.DataFrame) -> dict[int, list[str]]:
    return {
        c: [cell for cell in frame.iloc[:, c].unique().tolist() if isinstance(cell, str)]
        for c, dtype in enumerate(frame.dtypes)
        if dtype.kind == "O"
    }


def _spelled(column: pd.Series) -> list[str]:
    if column.dtype.kind == "f":
        # Seven digits are all that float32 has, and the next ones differ between machines.
        form = "{:.7g}" if column.dtype.itemsize < 8 else "{:.12g}"
        numbers = column.to_numpy(float, na_value=np.nan).tolist()
        return [form.format(number) if number == number else "" for number in numbers]
    codes, distinct = pd.factorize(column)
    spelled: list[str] = np.array([*map(guard, map(spell, distinct)), ""], object)[codes].tolist()
    return spelled
