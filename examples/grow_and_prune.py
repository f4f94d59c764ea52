"""How many hidden units, and how many rows, does a task need? Saves grow_and_prune.png."""

from matplotlib import pyplot as plt
from sklearn.datasets import make_moons

import classicnets as cn

X, y = make_moons(400, noise=0.15, random_state=0)


def net(hidden):
    return cn.Backprop(hidden, solver="levenberg_marquardt", epochs=40, random_state=0)


grown, pruned = cn.grow(net(1), X, y), cn.prune(net(10), X, y)
print(f"Growing\n{grown}\n\nPruning\n{pruned}")

classifier = cn.OneHotClassifier(net(grown.model.hidden))
figure, (left, middle, right) = plt.subplots(1, 3, figsize=(15, 4.6), layout="constrained")
cn.plot.network(grown.model, left).set_title("The grown net")
cn.plot.boundary(pruned.model, X, y, middle).set_title("The pruned net's output")
cn.plot.learning_curve(cn.learning_curve(classifier, X, y), right).set_title("More rows")
figure.savefig("grow_and_prune.png", dpi=110)
