"""Peak memory and time of the commands on tables that are read in blocks.

Needs pyarrow, and about 10 GB of disk under the current folder.
"""

import tempfile
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks._timing import duration, measure, table

COLUMNS, ROWS_AT_ONCE, MOST_MEGABYTES = 16, 250_000, 1000
FITS = {"som": ["--shape", "20x20"], "kmeans": ["--clusters", "8"]}


def write(path, rows):
    """Eight blobs, with four decimals."""
    import pyarrow as pa
    from pyarrow.csv import CSVWriter
    from pyarrow.parquet import ParquetWriter

    random = np.random.default_rng(0)
    centres = random.normal(0, 3, (8, COLUMNS))
    schema = pa.schema({f"x{c}": pa.float64() for c in range(COLUMNS)})
    with (CSVWriter if path.suffix == ".csv" else ParquetWriter)(path, schema) as writer:
        for start in range(0, rows, ROWS_AT_ONCE):
            block = random.normal(random.choice(centres, min(ROWS_AT_ONCE, rows - start)))
            writer.write_table(pa.table(list(block.round(4).T), schema=schema))


def main(rows=20_000_000):
    row = table(
        f"Streamed tables of {COLUMNS} columns", "File", "Command", "Time", "Per row", "Peak"
    )
    for kind in ("csv", "parquet"):
        for count in (rows // 4, rows):
            with tempfile.TemporaryDirectory(dir=".") as folder:
                data, out = Path(folder, f"rows.{kind}"), Path(folder, "out")
                # A child inherits its parent's peak, so this process must stay small.
                with get_context("spawn").Pool(1) as pool:
                    pool.apply(write, (data, count))
                jobs = {
                    f"fit {m}": ["fit", m, data, "--out", out, *more] for m, more in FITS.items()
                }
                jobs["predict"] = ["predict", out / "model.safetensors", data]
                for name, arguments in jobs.items():
                    seconds, peak = measure(*arguments)
                    row(
                        f"{count:,} rows, {data.stat().st_size / 1e6:,.0f} MB of {kind}",
                        name,
                        duration(seconds),
                        f"{seconds / count * 1e6:.1f} µs",
                        f"{peak:.0f} MB ({'meets' if peak < MOST_MEGABYTES else 'MISSES'} 1 GB)",
                    )
