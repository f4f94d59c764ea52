"""One ReLU net trained by Adam for the same epochs: ours, scikit-learn's and PyTorch's."""

import importlib.util
import warnings
from functools import partial

from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

import classicnets as cn
from benchmarks._timing import against, duration, race, table
from benchmarks.backprop import examples

# sizes, batch, rows, epochs, target
JOBS = [
    ((4, 8, 3), 32, 2000, 50, 8),
    ((21, 32, 3), 32, 5000, 20, 8),
    ((64, 64, 10), 32, 5000, 20, 8),
    ((784, 128, 10), 200, 10_000, 10, 1.5),
]
TEST_ROWS = 2000


def with_ours(sizes, batch, epochs, X, y):
    settings = {"epochs": epochs, "batch_size": batch, "validation": None, "ensemble": 1}
    return cn.MLPClassifier(sizes[1:-1], "relu", random_state=0, **settings).fit(X, y).predict


def with_scikit_learn(sizes, batch, epochs, X, y):
    model = MLPClassifier(
        sizes[1:-1], batch_size=batch, max_iter=epochs, n_iter_no_change=epochs, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(X, y).predict


def with_pytorch(sizes, batch, epochs, X, y):
    import torch
    from torch import nn

    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(*sizes[:2]), nn.ReLU(), nn.Linear(*sizes[1:]))
    adam, X, y = torch.optim.Adam(net.parameters(), fused=True), torch.tensor(X), torch.tensor(y)
    for _ in range(epochs):
        for rows in torch.randperm(len(X)).split(batch):
            adam.zero_grad()
            nn.functional.cross_entropy(net(X[rows]), y[rows]).backward()
            adam.step()
    return lambda rows: net(torch.tensor(rows)).argmax(dim=1).numpy()


def main(jobs=JOBS):
    peers = {"scikit-learn": with_scikit_learn}
    if importlib.util.find_spec("torch"):
        peers["PyTorch"] = with_pytorch
    row = table("MLP", "Net", "Batch", "Rows × epochs", "Ours", *peers, "Test error of each")
    for sizes, batch, rows, epochs, target in jobs:
        X, y = examples(rows + TEST_ROWS, sizes[0], sizes[-1])
        job = (sizes, batch, epochs, X[:rows], y[:rows])
        timings = race(*(partial(fit, *job) for fit in (with_ours, *peers.values())), rounds=3)
        row(
            "-".join(map(str, sizes)),
            batch,
            f"{rows:,} × {epochs}",
            duration(timings[0].seconds),
            against(timings[1].ratio, target),
            *(f"{other.ratio:.1f}x" for other in timings[2:]),
            "; ".join(f"{(each.result(X[rows:]) != y[rows:]).mean():.1%}" for each in timings),
        )
