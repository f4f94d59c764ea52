"""The perceptron against scikit-learn's: the same rule, order and epochs, with the pocket off."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Perceptron

import classicnets as cn
from benchmarks._timing import against, duration, race, table

EPOCHS, TARGET = 10, 3


def noisy_halves(rows, columns):
    """Two sides of a random plane, with enough noise that no run stops early."""
    random = np.random.default_rng()
    X = random.standard_normal((rows, columns), np.float32)
    net = X @ random.standard_normal(columns) / np.sqrt(columns)
    return X, (net + 0.2 * random.standard_normal(rows) > 0).astype(int)


def compare(rows, columns, shuffle):
    X, y = noisy_halves(rows, columns)
    ours, theirs = race(
        lambda: cn.Perceptron(epochs=EPOCHS, shuffle=shuffle, progress=False).fit(X, y),
        lambda: Perceptron(max_iter=EPOCHS, tol=None, shuffle=shuffle).fit(X, y),
    )
    accuracy = f"{ours.result.score(X, y):.3f} / {theirs.result.score(X, y):.3f}"
    return duration(ours.seconds), duration(theirs.seconds), against(theirs.ratio, TARGET), accuracy


def main(sizes=((100_000, 50), (2_000, 10), (20_000, 500))):
    columns = ("Rows x inputs", "Order", "classicnets", "scikit-learn", "Ratio", "Accuracy")
    row = table(f"Perceptron, {EPOCHS} epochs", *columns)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rows, inputs in sizes:
            for shuffle in (False, True):
                order = "shuffled" if shuffle else "as given"
                row(f"{rows:,} x {inputs}", order, *compare(rows, inputs, shuffle))
