"""Default settings on Prechelt's nine classification problems, beside scikit-learn's."""

import time
import warnings

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import classicnets as cn
from benchmarks._timing import SETTLE_SECONDS, duration, reference_data, table

PROBLEMS = ("cancer", "card", "diabetes", "gene", "glass", "heart", "horse", "soybean", "thyroid")
MODELS = {
    "Ours": lambda seed: cn.MLPClassifier(random_state=seed),
    "scikit-learn's MLP": lambda seed: make_pipeline(
        StandardScaler(), MLPClassifier(random_state=seed)
    ),
    "Gradient boosting": lambda seed: HistGradientBoostingClassifier(random_state=seed),
}


def read_problem(name):
    """The training and validation rows together, and then the test rows."""
    lines = (reference_data() / "proben1" / f"{name}1.dt").read_text().splitlines()
    sizes = {key: int(value) for key, value in (line.split("=") for line in lines[:7])}
    cells, inputs = np.loadtxt(lines[7:], np.float32), sizes["bool_in"] + sizes["real_in"]
    X, y, split = cells[:, :inputs], cells[:, inputs:].argmax(axis=1), -sizes["test_examples"]
    return X[:split], y[:split], X[split:], y[split:]


def trial(model, X, y, X_test, y_test):
    """The test error in percent, and the seconds that fitting took."""
    time.sleep(SETTLE_SECONDS)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        start = time.perf_counter()
        model.fit(X, y)
        seconds = time.perf_counter() - start
    return 100 * (1 - model.score(X_test, y_test)), seconds


def main(problems=PROBLEMS, seeds=5):
    published = pd.read_csv(reference_data() / "proben1" / "published.csv")
    prechelt = published.groupby("problem")["test_class_err_mean"].min()
    for make in MODELS.values():
        trial(make(0), *read_problem("cancer"))
    title = f"Proben1: test error in percent, mean of {seeds} seeds"
    row = table(title, "Problem", *MODELS, "Prechelt's best net")
    errors, seconds = [], 0
    for name in problems:
        data = read_problem(name)
        trials = [[trial(make(seed), *data) for make in MODELS.values()] for seed in range(seeds)]
        mean_errors, mean_seconds = np.mean(trials, axis=0).T
        errors.append([*mean_errors, prechelt[f"{name}1"]])
        seconds += mean_seconds
        row(name, *(f"{error:.2f}" for error in errors[-1]))
    means = gmean(errors)
    row("Geometric mean, against scikit-learn's MLP", *(f"{m / means[1]:.2f}" for m in means))
    row("Total time", *map(duration, seconds), "")
