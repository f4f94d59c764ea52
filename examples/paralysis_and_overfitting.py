"""Two troubles, each diagnosed and then cured. Saves paralysis_and_overfitting.png."""

import numpy as np
from matplotlib import pyplot as plt

import classicnets as cn

random = np.random.default_rng(0)


def noisy_wave(rows):
    X = random.uniform(-2, 2, (rows, 1))
    return X, np.sin(2 * X[:, 0]) + random.normal(0, 0.2, rows)


def show(ax, title, net, X, y):
    diagnosis = cn.diagnose(net, X, y)
    print(f"{title}\n{diagnosis}\n")
    cn.plot.losses(net, ax).set_title(f"{title}: {' and '.join(diagnosis) or 'healthy'}")
    ax.set(yscale="linear", ylim=(0, 0.35))


figure, (top, bottom) = plt.subplots(2, 2, figsize=(11, 7), layout="constrained")

# Inputs in the hundreds drive ordinary starting weights far out on the flat ends of tanh.
X, y = noisy_wave(100)
start = [random.uniform(-1, 1, (6, 1)), random.uniform(-0.2, 0.2, (1, 6))]
for ax, title, inputs in (top[0], "Raw inputs", 100 * X + 500), (top[1], "Scaled inputs", X):
    net = cn.Backprop(6, "tanh", learning_rate=0.02, epochs=300, initial_weights=start)
    show(ax, title, net.fit(inputs, y), inputs, y)

# Thirty units can thread every one of 15 noisy points, but not 300.
X_val, y_val = noisy_wave(300)
for ax, rows in zip(bottom, (15, 300), strict=True):
    X, y = noisy_wave(rows)
    net = cn.Backprop(30, "tanh", solver="rprop", batch_size=None, patience=None, random_state=0)
    show(ax, f"{rows} rows", net.fit(X, y, X_val=X_val, y_val=y_val), X, y)

figure.savefig("paralysis_and_overfitting.png", dpi=110)
