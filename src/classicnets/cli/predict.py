"""`classicnets predict MODEL_FILE DATA`."""

import io
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from classicnets.cli.options import Reading, refuse_to_overwrite


def predict(
    model_file: Path,
    data: Path,
    /,
    *,
    out: Path | None = None,
    reading: Annotated[Reading | None, Parameter(name="*")] = None,
) -> None:
    """Write a table's rows with a saved model's answers beside them.

    Args:
        model_file: The model.safetensors that `classicnets fit` or `cn.save` wrote.
        data: A table with the columns that the model uses, in any order.
        out: The CSV file to write. The default is standard output.
    """
    from classicnets._core.training import announce_compiling
    from classicnets.formats.atomic import replacing
    from classicnets.formats.model_file import load
    from classicnets.tables import write_rows
    from classicnets.workflow.answers import annotate_bare
    from classicnets.workflow.table_model import TableModel

    if out is not None:
        refuse_to_overwrite(out, data, model_file)
    model = load(model_file)
    whole = isinstance(model, TableModel)
    table = (reading or Reading()).open(data, model.reading_ if whole else None)
    with announce_compiling():
        added = model.annotate(table.frame) if whole else annotate_bare(model, table.frame)
    for note in model.surprises(table.frame) if whole else ():
        print(note, file=sys.stderr)
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        write_rows(table, added, sys.stdout)
        return
    with replacing(out) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        write_rows(table, added, stream)
