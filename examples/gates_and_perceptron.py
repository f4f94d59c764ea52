"""A perceptron learns AND but not XOR, which takes a hidden layer. Saves gates.png."""

from matplotlib import pyplot as plt

import classicnets as cn

figure, rows = plt.subplots(2, 3, figsize=(14, 7), width_ratios=[3, 2, 2], layout="constrained")
for name, (wired, history, plane) in zip(["and", "xor"], rows, strict=True):
    table = cn.gate(name).truth_table()
    X, y = table[["x1", "x2"]], table["y"]
    unit = cn.Perceptron(0.25, epochs=12, pocket=True, initial_weights=[0.3, -0.1]).fit(X, y)
    print(f"{name.upper()}: {cn.diagnose(unit, X, y)}")

    cn.plot.network(cn.gate(name), wired).set_title(f"{name.upper()}, wired by hand")
    cn.plot.losses(unit, history).set_title(f"A perceptron's attempt: {unit.stop_reason_}")
    cn.plot.boundary(unit, X, y, plane).set_title("Its best boundary")
figure.savefig("gates.png", dpi=110)
