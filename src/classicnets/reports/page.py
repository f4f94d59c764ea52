"""From a fitted model to its page. Each family of models has a file that gives its `Findings`."""

import os
from collections.abc import Sequence
from importlib import import_module, metadata
from typing import Any, NamedTuple

import jinja2
import pandas as pd

from classicnets._types import Rows
from classicnets.formats.atomic import replacing
from classicnets.reports.parts import Bullets, Code, Findings, Grid, Section, readable
from classicnets.tables.table import ORIGIN, counted
from classicnets.workflow.columns import as_frame
from classicnets.workflow.table_model import TableModel

FAMILIES = {
    "Counterpropagation": "counterpropagation",
    "DBSCAN": "clustering",
    "KMeans": "clustering",
    "KohonenLayer": "clustering",
    "ElmanRegressor": "feedforward",
    "MLPClassifier": "feedforward",
    "MLPRegressor": "feedforward",
    "OneHotClassifier": "feedforward",
    "Perceptron": "feedforward",
    "RBM": "rbm",
    "SOM": "som",
    "TextbookNet": "feedforward",
}
"""For each class of model, the file here whose ``findings(subject)`` describes it."""

MOST_COLUMNS_LISTED = 80


class Subject(NamedTuple):
    """What a report is about.

    Attributes:
        added: The model's answers for each row of `frame`, as in rows.csv.
        evidence: What the command found out besides, such as held-out scores, or `None`.
    """

    model: TableModel
    frame: pd.DataFrame
    added: pd.DataFrame
    evidence: Any = None


def report(model: Any, frame: Rows, path: str | os.PathLike[str]) -> None:
    """Write one HTML page, which needs no other file, about a fitted model and a table.

    Args:
        model: A fitted `TableModel`, or a model that was fitted on `frame` as it stands.
    """
    frame = as_frame(frame)
    if not isinstance(model, TableModel):
        raise ValueError("A report needs a TableModel, which knows the table's columns.")
    subject = Subject(model, frame, model.annotate(frame))
    page = render(subject, findings_on(subject))
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def findings_on(subject: Subject) -> Findings:
    """What the model's own family has to say."""
    kind = type(subject.model.model_)
    family = next((FAMILIES[k.__name__] for k in kind.__mro__ if k.__name__ in FAMILIES), None)
    if family is None:
        raise ValueError(f"There is no report for a {kind.__name__}.")
    found: Findings = import_module(f"classicnets.reports.{family}").findings(subject)
    return found


def render(
    subject: Subject, findings: Findings, notes: Sequence[str] = (), command: str = ""
) -> str:
    """The whole page: the findings, then what was read and how to repeat the run."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["readable"] = readable
    return environment.get_template("report.html").render(
        findings=findings,
        sections=[*findings.sections, _what_was_read(subject, notes), _repeat(subject, command)],
        source=subject.frame.attrs.get(ORIGIN, {}).get("file", ""),
        version=metadata.version("classicnets"),
    )


def _what_was_read(subject: Subject, notes: Sequence[str]) -> Section:
    columns = subject.model.columns_
    used = sum(column.role in ("number", "category") for column in columns)
    text = (
        f"The table has {counted(len(subject.frame), 'row')} and "
        f"{counted(len(columns), 'column')}, and the model learned from {used:,} of the columns."
    )
    if len(columns) > MOST_COLUMNS_LISTED:
        columns = sorted(columns, key=lambda column: column.role == "number")[:MOST_COLUMNS_LISTED]
        text += f" Only {MOST_COLUMNS_LISTED} are listed, beginning with any that are not numbers."
    listing = pd.DataFrame(
        [(column.name, column.role, column.gaps, column.reason) for column in columns],
        columns=["Column", "Role", "Gaps", "Why"],
    )
    return Section("What was read", [text, Bullets(notes), Grid(listing)])


def _repeat(subject: Subject, command: str) -> Section:
    code = command or f"{subject.model.__repr__(N_CHAR_MAX=4000)}.fit(frame{_target(subject)})"
    return Section("Repeat this run", [Code(code)])


def _target(subject: Subject) -> str:
    names = [column.name for column in subject.model.columns_ if column.role == "target"]
    return f", {names[0] if len(names) == 1 else names!r}" if names else ""
