"""Marking a filled-in sheet: its first wrong cell, and why it may be wrong."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from classicnets.lessons.answers import Answer, Answers, find_answers, read_figure, same_words
from classicnets.lessons.numbers import spell
from classicnets.lessons.rounding import Rounding
from classicnets.lessons.rows import Line, Row
from classicnets.lessons.sheet import one_line
from classicnets.lessons.slips import slips_behind
from classicnets.tables.table import counted

if TYPE_CHECKING:
    from classicnets.lessons.explanation import Explanation


@dataclass
class Mark:
    """The verdict on a sheet. It is true if the sheet is right.

    Attributes:
        checked: The answers that were found right, before any that is wrong.
        asked: The answers in the whole exercise.
        table, row, column: Where the first fault is. Rows count from 1, within their table.
        fault: What is wrong there, in a sentence.
        working: The arithmetic that leads to the right value.
        cause: The other convention, or the slip, that gives the student's value.
        notes: What could not be checked.
    """

    asked: int
    checked: int = 0
    table: str | None = None
    row: int | None = None
    column: str | None = None
    fault: str = ""
    working: list[str] = field(default_factory=list)
    cause: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def right(self) -> bool:
        return not self.fault

    def __bool__(self) -> bool:
        return self.right

    @property
    def summary(self) -> str:
        if self.fault:
            return one_line(self.fault)
        if self.checked == self.asked:
            return f"Right: all {counted(self.asked, 'answer')}."
        return f"Right as far as it goes: the sheet has {self.checked:,} of {self.asked:,} answers."

    def __str__(self) -> str:
        working = [f"  {line}" for line in self.working]
        blocks = [self.summary], working, [self.cause] * bool(self.cause), self.notes
        return "\n\n".join("\n".join(map(one_line, block)) for block in blocks if block)


def mark(key: "Explanation", rows: Iterable[Sequence[Any]]) -> Mark:
    """Compare a student's rows with the key, cell by cell, in the order of the working."""
    answers = find_answers(rows, key.tables)
    _check_has_answers(key, answers)
    result = _Marker(key, answers).run()
    for words, rival in key.rivals.items() if result.fault else ():
        try:
            other = _Marker(rival, answers).run()
        except ValueError:  # Under that convention, the run diverges.
            continue
        if other.right and other.checked > result.checked:
            result.cause = f"The whole sheet is right for another convention: {words}."
            break
        passed = other.table == result.table and (other.row or 0) > (result.row or 0)
        table = rival.tables.get(result.table or "")
        has_cell = table is not None and result.column in table.columns
        if passed and has_cell and not result.cause:
            result.cause = f"That is what you get with another convention: {words}."
    result.notes = _left_unchecked(key, answers)
    return result


class _Marker:
    def __init__(self, key: "Explanation", answers: Answers) -> None:
        self.key, self.answers, self.rounding = key, answers.tables, Rounding(key.decimals)
        self.mark = Mark(asked=sum(line.is_asked for row in key for line in row.lines))

    def run(self) -> Mark:
        seen: Counter[str] = Counter()
        for row in self.key:
            seen[row.table] += 1
            own, number = self.answers.get(row.table), seen[row.table]
            if own is not None and len(own) < number:
                length = counted(len(self.key.tables[row.table].rows), "row")
                self.mark.working = row.written(self.key.decimals)
                return self._fail(row, number, f"is missing. The table has {length}.")
            if not self._check_row(row, number, own[number - 1] if own else Answer(0, {})):
                return self.mark
        for title, own in self.answers.items():
            if len(own) > seen[title] > 0:
                self.mark.table, self.mark.row = title, seen[title] + 1
                self.mark.fault = (
                    f"The table ends after {counted(seen[title], 'row')}, "
                    f"but the sheet goes on at line {own[seen[title]].line}."
                )
                break
        return self.mark

    def _check_row(self, row: Row, number: int, answer: Answer) -> bool:
        texts = {id(line): answer.cells.get(name) for name, line in row.cells.items()}
        figures = {key: read_figure(text) for key, text in texts.items() if text}
        numeric = [line for line in row.lines if line.is_asked and not isinstance(line.value, str)]
        self.rounding.observe({float(a.value): f for a in numeric if (f := figures.get(id(a)))})
        for at, line in enumerate(row.lines):
            text, figure = texts.get(id(line)), figures.get(id(line))
            slack = self.rounding.slack(line)
            if text or (text is not None and line.is_asked):
                if isinstance(line.value, str):
                    right = same_words(text, line.value)
                else:
                    right = figure is not None and self.rounding.allows(figure, line.value, slack)
                if not right:
                    self._fail_cell(row, number, row.lines[: at + 1], answer, text, slack)
                    return False
                self.mark.checked += line.is_asked
            if not isinstance(line.value, str):
                self.rounding.carry(line.value, slack, figure if line.is_asked else None)
        return True

    def _fail_cell(
        self, row: Row, number: int, lines: list[Line], answer: Answer, text: str, slack: float
    ) -> None:
        line, figure = lines[-1], read_figure(text)
        decimals = max(self.key.decimals, figure.decimals if figure and "/" not in text else 0)
        given = "is empty" if not text else f"is {text[:40]}"
        wanted = "it should be" if line.is_asked else "the question gives"
        right = spell(line.value, decimals)
        self._fail(row, number, f"is wrong: {line.name} {given}, but {wanted} {right}.")
        self.mark.column = line.name
        self.mark.working = [each.written(decimals) for each in _leading_to(lines)]
        if figure is None or isinstance(line.value, str):
            return
        for words, value in slips_behind(lines, answer.cells):
            if self.rounding.allows(figure, value, slack):
                self.mark.cause = f"That is what you get with {words}."
                return

    def _fail(self, row: Row, number: int, words: str) -> Mark:
        table = f" of {row.table}" if len(self.key.tables) > 1 else ""
        self.mark.table, self.mark.row = row.table, number
        self.mark.fault = f"Row {number}{table} ({row.title.lower()}) {words}"
        return self.mark


def _leading_to(lines: Sequence[Line]) -> list[Line]:
    """The last line, after those of its row on which it depends."""
    needed, chain = {lines[-1].name}, list[Line]()
    for line in reversed(lines):
        if line.name in needed and line.role not in ("place", "given"):
            chain.insert(0, line)
            needed |= {number.name for number in line.working.numbers()} if line.working else set()
    return chain[-12:]


def _check_has_answers(key: "Explanation", answers: Answers) -> None:
    if not any(asked for _, asked in _on_sheet(key, answers).values()):
        names = ", ".join(name for table in key.tables.values() for name in table.columns)
        raise ValueError(
            f"No line names the columns of answers. They are among: {one_line(names)[:400]}. "
            "--blank writes a sheet to fill in."
        )


def _on_sheet(key: "Explanation", answers: Answers) -> Mapping[str, tuple[list[str], list[str]]]:
    """For each table, the columns of answers that the sheet lacks and those that it has."""
    found = {}
    for title, table in key.tables.items():
        asked = [name for name, line in table.columns.items() if line.is_asked]
        own = answers.tables.get(title)
        has = [] if own is None else [name for name in asked if not own or name in own[0].cells]
        found[title] = [name for name in asked if name not in has], has
    return found


def _left_unchecked(key: "Explanation", answers: Answers) -> list[str]:
    absent = [
        ", ".join(lacks) if has else f"the table {title}"
        for title, (lacks, has) in _on_sheet(key, answers).items()
        if lacks
    ]
    notes = [f"Not on the sheet: {'; '.join(absent)}."] * bool(absent)
    unknown = ", ".join(dict.fromkeys(answers.unknown))
    return notes + [f"Not checked, since the table has no such column: {unknown}."] * bool(unknown)
