"""A Parquet file, or a folder of them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from classicnets._extras import require
from classicnets.tables.table import Table
from classicnets.tables.typed import table_of
from classicnets.tables.writing import as_csv_cells

PARQUET = (".parquet", ".pq")


def open_parquet(path: Path, size: int | None = None) -> Iterator[Table]:
    """The rows, whole or in blocks of about `size` bytes. A named index becomes columns."""
    with _dataset(path) as dataset:
        frames = _frames(dataset, max(1, (size or 2**30) // 8 // max(len(dataset.schema), 1)))
        if size is None and (parts := list(frames)):
            frames = iter([pd.concat(parts, ignore_index=True)])
        for table in map(table_of, frames):
            yield replace(table, verbatim=partial(_lines, table.frame))


def bytes_in_memory(path: Path) -> int:
    """About how much room the rows would take, as the files' own footers tell it."""
    with _dataset(path) as dataset:
        return int(8 * dataset.count_rows() * len(dataset.schema))


@contextmanager
def _dataset(path: Path) -> Iterator[Any]:
    arrow, datasets = _arrow(), _arrow(".dataset")
    files = _files_in(path) if path.is_dir() else [str(path)]
    # A folder named year=2024 gives its rows a column.
    naming = {"partitioning": "hive", "partition_base_dir": str(path)} if path.is_dir() else {}
    try:
        dataset = datasets.dataset(files, **naming)
        schemas = [dataset.schema, *(file.physical_schema for file in dataset.get_fragments())]
        schema = arrow.unify_schemas(schemas, promote_options="permissive")
        yield datasets.dataset(files, schema, **naming)
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"{path.name} cannot be read as Parquet: {error}") from error


def _files_in(folder: Path) -> list[str]:
    """In the order in which people count: part-2 before part-10."""
    files = [
        str(file)
        for file in folder.rglob("*")
        if file.suffix.lower() in PARQUET
        and file.is_file()
        and not any(part[0] in "._" for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise ValueError(f"{folder} is a folder with no Parquet files. Give one table's file.")
    return sorted(files, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))


def _frames(dataset: Any, rows: int) -> Iterator[pd.DataFrame]:
    for file in dataset.get_fragments():
        # pandas stores an index that only counts as a description of the whole file's.
        index = next(iter((file.physical_schema.pandas_metadata or {}).get("index_columns", ())), 0)
        start = index["start"] if isinstance(index, dict) else 0
        for batch in _batches(file, dataset.schema, rows):
            frame = batch.to_pandas()
            if isinstance(index, dict):
                stop = start + len(frame) * index["step"]
                frame.index = pd.RangeIndex(start, stop, index["step"], name=index["name"])
                start = stop
            named = any(name is not None for name in frame.index.names)
            if len(frame):
                yield frame.reset_index(drop=not named, allow_duplicates=True)


def _batches(file: Any, schema: Any, rows: int) -> Iterator[Any]:
    """One file's rows with all the dataset's columns. Its own scanner reads far too far ahead."""
    arrow, datasets, parquet = _arrow(), _arrow(".dataset"), _arrow(".parquet")
    from_folders = datasets.get_partition_keys(file.partition_expression)
    with parquet.ParquetFile(file.path, buffer_size=2**16, pre_buffer=False) as reader:
        for batch in reader.iter_batches(rows, use_threads=False):
            own = dict(zip(batch.schema.names, batch.columns, strict=True))
            for name in set(schema.names) - own.keys():
                own[name] = arrow.repeat(from_folders.get(name), len(batch))
            yield arrow.table([own[field.name].cast(field.type) for field in schema], schema=schema)


def _arrow(part: str = "") -> Any:
    return require(f"pyarrow{part}", "Reading Parquet")


def _lines(frame: pd.DataFrame) -> Iterator[str]:
    """The rows as CSV. Arrow spells numbers many times faster than Python does."""
    arrow, compute = _arrow(), _arrow(".compute")

    def spelled(column: pd.Series) -> Any:
        kind = column.dtype.kind
        if kind in "iu" or (kind == "f" and not (column.abs() >= 1e10).any()):
            return arrow.array(column).cast("string").fill_null("")
        return arrow.array(as_csv_cells(column.astype(object)), "string")

    step = 2**20 // frame.shape[1] + 1
    for start in range(0, len(frame), step):
        columns = (spelled(column) for _, column in frame.iloc[start : start + step].items())
        yield from compute.binary_join_element_wise(*columns, ",").to_pylist()
