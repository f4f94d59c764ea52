"""Marking students' sheets, however they saved them."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from classicnets.lessons.answers import count_names
from classicnets.lessons.explanation import Explanation
from classicnets.lessons.marking import Mark
from classicnets.lessons.sheet import one_line
from classicnets.tables.delimited import Text, read_text
from classicnets.tables.table import Options
from classicnets.tables.writing import guard

WORKBOOKS = (".xlsx", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)
MOST_BYTES = 2**24


def mark_file(key: Explanation, path: Path) -> Mark:
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path.name} is larger than an answer sheet may be, which is 16 MiB.")
    rows = _worksheet(path) if path.suffix.lower() in WORKBOOKS else _delimited(path, key)
    try:
        return key.check(rows)
    except ValueError as error:
        raise ValueError(one_line(f"{path.name}: {error}")) from error


class ClassMarks(NamedTuple):
    """Each sheet's mark, or why it could not be read, by its path within the folder."""

    marks: Mapping[str, Mark | str]

    @property
    def all_right(self) -> bool:
        return all(isinstance(mark, Mark) and mark for mark in self.marks.values())

    def to_csv(self) -> str:
        stream = io.StringIO()
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(["sheet", "verdict", "right before it", "answers", "first fault", "cause"])
        for name, mark in self.marks.items():
            cells = [name, "unreadable", "", "", mark, ""]
            if isinstance(mark, Mark):
                verdict = (
                    "wrong" if not mark else "right" if mark.checked == mark.asked else "partial"
                )
                cells = [name, verdict, str(mark.checked), str(mark.asked), mark.fault, mark.cause]
            writer.writerow(guard(one_line(str(cell))) for cell in cells)
        return stream.getvalue()

    def __str__(self) -> str:
        width, lines = max(map(len, self.marks)) + 2, []
        for name, mark in self.marks.items():
            said = [mark.summary, mark.cause] if isinstance(mark, Mark) else [mark]
            lines += [f"{'' if at else name:{width}}{text}" for at, text in enumerate(said) if text]
        right = [mark for mark in self.marks.values() if isinstance(mark, Mark) and mark]
        partial = sum(mark.checked < mark.asked for mark in right)
        tally = f"Right: {len(right) - partial} of {len(self.marks)}."
        tally += f" Right as far as they go: {partial}." if partial else ""
        return "\n".join([*map(one_line, lines), "", tally])


def mark_class(key: Explanation, folder: Path, sheets: Iterable[Path]) -> ClassMarks:
    """Mark every sheet. One that cannot be read does not hold up the others."""
    marks: dict[str, Mark | str] = {}
    for sheet in sheets:
        try:
            marks[sheet.relative_to(folder).as_posix()] = mark_file(key, sheet)
        except (ValueError, OSError) as error:
            marks[sheet.relative_to(folder).as_posix()] = str(error)
    return ClassMarks(marks)


def sheets_in(folder: Path) -> list[Path]:
    """The answer sheets in a folder and those below it, but not hidden or lock files."""
    paths = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SUFFIXES and path.is_file()
        if not any(part.startswith((".", "~$", "__")) for part in path.relative_to(folder).parts)
    ]
    if not paths:
        raise ValueError(f"{folder} holds no answer sheets ({', '.join(SUFFIXES)}).")
    return paths


def _delimited(path: Path, key: Explanation) -> list[list[str]]:
    """Tables of several widths may follow each other, so our column names show the separator."""
    data = read_text(path, Options())
    try:
        readings = [list(Text(data, separator).rows()) for separator in ",;\t|"]
    except csv.Error as error:
        raise ValueError(f"{path.name} cannot be split into cells: {error}.") from error
    return max(readings, key=lambda rows: count_names(rows[:50], key.tables))


def _worksheet(path: Path) -> list[Any]:
    import python_calamine as calamine

    try:
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
            sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    except calamine.CalamineError as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}.") from error
    return list(sheet.to_python(skip_empty_area=False))
