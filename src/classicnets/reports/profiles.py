"""What sets a group of rows apart from the rest, or one row from its prototype, in plain words."""

import numpy as np
import pandas as pd

from classicnets._types import Indices, Matrix
from classicnets.plot.style import colour
from classicnets.reports.page import Subject
from classicnets.reports.parts import Card, Cards, Grid, readable
from classicnets.tables.table import counted
from classicnets.workflow.columns import Column, find_names, names_of

MOST_CELLS = 4_000_000  # averages over a larger table are taken from a sample of its rows
MOST_CARDS, TRAITS_SHOWN, ROWS_SHOWN = 24, 4, 10
NOTABLE = 0.3  # standard deviations


def sample_of(subject: Subject) -> Indices:
    """The positions of all the rows, or of a random sample where the table is very large."""
    most = max(2_000, MOST_CELLS // len(subject.model.input_names_))
    if len(subject.frame) <= most:
        return np.arange(len(subject.frame))
    return np.sort(np.random.default_rng(0).choice(len(subject.frame), most, replace=False))


def column_in(subject: Subject, role: str) -> "pd.Series[str] | None":
    """The first column with this role, if the table has it."""
    wanted = [column.name for column in subject.model.columns_ if column.role == role]
    places = find_names(wanted[:1], names_of(subject.frame))
    return subject.frame.iloc[:, int(places[0])] if len(places) and places[0] >= 0 else None


def cluster_cards(subject: Subject, clusters: Indices) -> Cards:
    """A card for each cluster. `clusters` has one for each row, or -1."""
    chosen = sample_of(subject)
    rows, label = subject.model.encode(subject.frame.iloc[chosen]), column_in(subject, "label")
    overall = _mean(rows)
    spread = np.sqrt(_mean((rows - overall) ** 2))
    sizes = np.bincount(clusters[clusters >= 0])
    cards = []
    for cluster in np.sort(np.argsort(-sizes, kind="stable")[:MOST_CARDS]).tolist():
        members = clusters[chosen] == cluster
        if not members.any():
            continue
        means = np.vstack([_mean(rows[members]), overall])
        scores = np.nan_to_num((means[0] - overall) / np.where(spread > 0, spread, np.inf))
        traits = _traits(subject, rows[members], rows, means, scores)
        if label is not None and len(votes := label.iloc[chosen[members]].value_counts(True)):
            shares = (f"{share:.0%} {readable(name)}" for name, share in votes.head(2).items())
            traits.insert(0, f"{label.name}: {', '.join(shares)}")
        size = f"{counted(sizes[cluster], 'row')}, {sizes[cluster] / len(clusters):.0%}"
        cards.append(Card(f"Cluster {cluster}", size, traits, colour(cluster)))
    return Cards(cards)


def unusual_rows(subject: Subject, prototypes: Matrix, winners: Indices, whose: str) -> Grid:
    """The rows furthest from their prototypes, each with the cell that is most out of line."""
    distances = subject.added["distance"].to_numpy(float, na_value=np.nan)
    furthest = pd.Series(distances).dropna().nlargest(ROWS_SHOWN).index.to_numpy()
    rows, nearest = (
        subject.model.encode(subject.frame.iloc[furthest]),
        prototypes[winners[furthest]],
    )
    own, usual = subject.model.decode(rows), subject.model.decode(nearest)
    oddest = (_owners(subject)[at].name for at in np.nanargmax(np.abs(rows - nearest), axis=1))
    listing = pd.DataFrame({"Row": furthest + 1, "Distance": distances[furthest].round(2)})
    if (label := column_in(subject, "label")) is not None:
        listing.insert(1, label.name, label.to_numpy()[furthest], allow_duplicates=True)
    reasons = [
        f"{name} is {readable(own[name].iloc[row])}"
        + _against(own[name].iloc[row], usual[name].iloc[row], whose)
        for row, name in enumerate(oddest)
    ]
    listing.insert(listing.shape[1], "Most out of line", reasons, allow_duplicates=True)
    return Grid(listing)


def _against(own: object, usual: object, whose: str) -> str:
    if own == usual:
        return f", where {whose} is mixed"
    return f", where {whose} has {readable(usual)}"


def _traits(
    subject: Subject, members: Matrix, rows: Matrix, means: Matrix, scores: Matrix
) -> list[str]:
    owners, numbers = _owners(subject), subject.model.decode(means)
    strength = np.where([bool(column.levels) for column in owners], scores, np.abs(scores))
    traits: dict[str, str] = {}
    for at in np.argsort(-strength, kind="stable").tolist():
        column = owners[at]
        if strength[at] < NOTABLE or len(traits) == TRAITS_SHOWN:
            break
        if column.levels:
            level = at - column.inputs.start
            here, everywhere = (_share(some[:, column.inputs], level) for some in (members, rows))
            text = (
                f"{column.name} is {column.levels[level]} in {here:.0%} ({everywhere:.0%} overall)"
            )
        else:
            here, everywhere = numbers[column.name]
            side = "High" if scores[at] > 0 else "Low"
            text = f"{side} {column.name}: {readable(here)} ({readable(everywhere)} overall)"
        traits.setdefault(column.name, text)
    return list(traits.values()) or ["Close to the average in every column"]


def _share(one_hot: Matrix, level: int) -> float:
    known = one_hot[~np.isnan(one_hot[:, level])]
    return float(np.mean(known.argmax(axis=1) == level))


def _owners(subject: Subject) -> list[Column]:
    """The column that each input comes from."""
    columns = subject.model.columns_
    return [column for column in columns for _ in range(column.inputs.start, column.inputs.stop)]


def _mean(rows: Matrix) -> Matrix:
    """Of each column, over the cells that are there; NaN if none is."""
    cells = (~np.isnan(rows)).sum(axis=0)
    return np.asarray(np.nansum(rows, axis=0, dtype=float) / np.where(cells, cells, np.nan))
