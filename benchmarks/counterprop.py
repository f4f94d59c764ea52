"""Counterpropagation beside k-nearest neighbours, with defaults, over five shuffled folds."""

import numpy as np
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import classicnets as cn
from benchmarks._timing import reference_data, table

CLASSES = ("accuracy", cn.CounterpropagationClassifier, KNeighborsClassifier)
NUMBERS = ("R²", cn.CounterpropagationRegressor, KNeighborsRegressor)
PROBLEMS = (
    ("biodeg.csv", "experimental_class", 0.83, *CLASSES),
    ("qsar_fish_toxicity.csv", "LC50", 0.53, *NUMBERS),
)


def cross_validate(model, frame, target, shuffles):
    """The mean score of five folds, for each shuffle of the rows."""

    def score(seen, unseen):
        return cn.TableModel(model).fit(frame.iloc[seen], target).score(frame.iloc[unseen])

    splits = (KFold(5, shuffle=True, random_state=seed).split(frame) for seed in range(shuffles))
    return np.array([np.mean([score(*fold) for fold in folds]) for folds in splits])


def main(shuffles=10):
    title = f"Counterpropagation: mean (and range) over {shuffles} shuffles of 5 folds"
    row = table(title, "Table", "Score", "Counterpropagation", "5 nearest neighbours", "Target")
    for file, target, least, measure, ours, theirs in PROBLEMS:
        frame = cn.read_table(reference_data() / "tables" / file)
        models = ours(random_state=0, progress=False), theirs()
        scores = [cross_validate(model, frame, target, shuffles) for model in models]
        cells = (f"{each.mean():.3f} ({each.min():.3f} to {each.max():.3f})" for each in scores)
        row(file, measure, *cells, f"{'meets' if scores[0].mean() >= least else 'MISSES'} {least}")
