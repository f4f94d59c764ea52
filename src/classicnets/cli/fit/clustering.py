"""`classicnets fit kmeans`, `kohonen` and `dbscan`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from classicnets.cli.fit.job import Job
from classicnets.cli.fit.scale import Scale


def kmeans(
    data: Path,
    /,
    *,
    job: Job | None = None,
    scale: Scale | None = None,
    clusters: Annotated[int | None, Parameter(alias="--n-clusters")] = None,
    restarts: int = 10,
    epochs: int = 300,
) -> None:
    """Divide the rows into compact clusters, each around its mean.

    Args:
        data: A CSV, workbook, ARFF, npy or Parquet file, or a folder of Parquet.
        clusters: How many. By default, the number from 2 to 10 with the best silhouette.
        restarts: How many starts to try.
        epochs: The most passes over the data in one run.
    """
    from classicnets.competitive.kmeans import KMeans

    model = KMeans(clusters, epochs=epochs, restarts=restarts)
    (scale or Scale()).fit(job or Job(), "kmeans", data, model)


def kohonen(
    data: Path,
    /,
    *,
    job: Job | None = None,
    units: Annotated[int | None, Parameter(alias="--clusters")] = None,
    rule: Literal["kohonen", "rojas"] = "kohonen",
    normalize: Annotated[bool, Parameter(negative=())] = False,
    epochs: int | None = None,
    learning_rate: tuple[float, float] = (0.5, 0.01),
) -> None:
    """Cluster the rows with a winner-takes-all layer, which learns from one row at a time.

    Args:
        data: A CSV, workbook, ARFF, npy or Parquet file.
        units: How many. By default, the number from 2 to 10 with the best silhouette.
        rule: Move the winner part of the way to the row, or add the row and normalise.
        normalize: Compare rows by their direction from the average row, not by their distance.
        epochs: Passes over the data. The default is enough to settle.
        learning_rate: The first and last rate of Kohonen's rule.
    """
    with (job or Job()).start("kohonen", data) as run:
        from classicnets.competitive.kohonen import KohonenLayer

        model = KohonenLayer(units, rule, normalize, epochs=epochs, learning_rate=learning_rate)
        run.finish(run.wrap(model).fit(run.table.frame))


def dbscan(
    data: Path,
    /,
    *,
    job: Job | None = None,
    eps: Annotated[float | None, Parameter(alias="--radius")] = None,
    min_samples: int | None = None,
    metric: Literal["euclidean", "manhattan"] = "euclidean",
) -> None:
    """Find clusters of any shape by their density, and the rows that belong to none.

    Args:
        data: A CSV, workbook, ARFF, npy or Parquet file.
        eps: The radius, over the scaled columns. By default, the knee of the k-distance curve.
        min_samples: The rows within that radius that make a core row.
        metric: The distance between two rows.
    """
    with (job or Job()).start("dbscan", data) as run:
        from classicnets.competitive.dbscan import DBSCAN

        run.finish(run.wrap(DBSCAN(eps, min_samples, metric=metric)).fit(run.table.frame))
