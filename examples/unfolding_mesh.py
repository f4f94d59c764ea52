"""A 10 x 10 map, trained online from random weights, unfolds over the unit square."""

import matplotlib.pyplot as plt
import numpy as np

import classicnets as cn

rng = np.random.default_rng(0)
points = rng.random((10_000, 2))
som = cn.SOM(
    shape=(10, 10),
    lattice="square",
    mode="online",
    epochs=1,
    radius=(5, 0.5),
    initial_weights=rng.random((100, 2)),
    random_state=0,
)

figure, panels = plt.subplots(1, 3, figsize=(12, 4.2), layout="constrained")
start = cn.SOM(**som.get_params() | {"epochs": 0}).fit(points)
cn.plot.mesh(start, ax=panels[0]).set_title("At the start")
for number, _ in enumerate(som.steps(points, stride=25), start=1):
    if number == 1:
        cn.plot.mesh(som, ax=panels[1]).set_title("After 25 steps")
cn.plot.mesh(som, ax=panels[2]).set_title("After 10,000 steps")
for panel in panels:
    panel.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
figure.savefig("unfolding_mesh.png", dpi=110)
