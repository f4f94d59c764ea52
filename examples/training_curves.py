"""One net and one task, trained in different ways. Saves training_curves.png."""

import numpy as np
from matplotlib import pyplot as plt

import classicnets as cn

X = np.random.default_rng(0).uniform(-1, 1, (60, 2))
y = X[:, 0] * X[:, 1] > 0  # exclusive or, spread over a square


def trained(**changes):
    settings = {"learning_rate": 0.1, "epochs": 600, "random_state": 0}
    return cn.Backprop(6, **settings | changes).fit(X, y)


comparisons = {
    "Momentum": {f"momentum {share}": trained(momentum=share) for share in (0, 0.5, 0.9)},
    "A falling rate": {
        "steady 0.1": trained(shuffle=True),
        "steady 5": trained(shuffle=True, learning_rate=5),
        "5 falling to 0.1": trained(shuffle=True, learning_rate=cn.Exponential(5, 0.1)),
    },
    "A rate for each layer": {
        "the same in both": trained(),
        "hidden layer × 10": trained(layer_rates=[10, 1]),
        "output layer × 10": trained(layer_rates=[1, 10]),
    },
    "Online against batch": {
        "online": trained(learning_rate=1),
        "batches of 20": trained(learning_rate=1, batch_size=20),
        "whole set": trained(learning_rate=1, batch_size=None),
    },
    "Random starts": {f"seed {seed}": trained(random_state=seed) for seed in range(4)},
    "Starts that fail": {
        "well scaled": trained(),
        "all alike": trained(initial_weights=[np.full((6, 2), 0.5), np.full((1, 6), 0.5)]),
        "far too large": trained(
            initial_weights=[np.random.default_rng(0).normal(0, 50, s) for s in [(6, 2), (1, 6)]]
        ),
    },
}

figure, panels = plt.subplots(2, 3, figsize=(13, 7.5), layout="constrained")
for ax, (title, nets) in zip(panels.flat, comparisons.items(), strict=True):
    cn.plot.losses(nets, ax).set(title=title, yscale="linear", ylim=(0, 0.25))
figure.savefig("training_curves.png", dpi=110)
