"""QUBO: small random models against brute force, and Beasley's problems in a second each."""

from itertools import product
from statistics import median

import numpy as np

import classicnets as cn
from benchmarks._problems import instances, timed
from benchmarks._timing import duration, table


def main(pattern="qubo/*.qubo", seconds=1.0, models=100, seeds=5):
    against_brute_force(models)
    row = table(
        f"Highest value in {seconds:g} s",
        *("problem", "best known", "found", "time", "reads at the best", "time to it as a target"),
    )
    for path, best in instances(pattern):
        problem = cn.read_qubo(path)
        model = problem.network(maximize=True)
        cn.anneal(model, sweeps=1)
        found, taken = timed(cn.anneal, model, time_limit=seconds, random_state=0)
        value = problem.objective(found.best_state)
        aimed = [
            timed(cn.anneal, model, time_limit=seconds, target=-best, random_state=seed)
            for seed in range(seeds)
        ]
        met = sum(run.stop_reason == "target" for run, _ in aimed)
        row(
            path.stem,
            best,
            f"{value:g} ({'meets' if value >= best else 'MISSES'})",
            duration(taken),
            f"{(found.energies <= -best).sum()} of {len(found.energies)}",
            f"{duration(median(taken for _, taken in aimed))} ({met} of {seeds} seeds)",
        )


def against_brute_force(models, n=16):
    row = table(f"Random QUBOs of {n} variables, default settings", "weights", "optimal")
    x, rng = np.array(list(product((0.0, 1.0), repeat=n))), np.random.default_rng()
    draws = {
        "normal": lambda: rng.normal(size=(n, n)),
        "whole, sparse": lambda: rng.integers(-9, 10, (n, n)) * (rng.random((n, n)) < 0.2),
        "heavy-tailed": lambda: rng.standard_cauchy((n, n)),
    }
    for name, draw in draws.items():
        optimal = 0
        for Q in (draw() for _ in range(models)):
            lowest = ((x @ Q) * x).sum(axis=1).min()
            optimal += np.isclose(cn.anneal(cn.EnergyModel.from_qubo(Q)).best_energy, lowest, 1e-12)
        row(name, f"{optimal} of {models}")
