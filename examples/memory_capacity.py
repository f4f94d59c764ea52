"""How many random patterns each kind of memory holds, and how much noise it can take."""

import matplotlib.pyplot as plt

import classicnets as cn

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 3.8), layout="constrained")
cn.plot.capacity(cn.capacity(noises=[0.1], probes=60), ax=left).get_legend().remove()
noises = [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45]
cn.plot.capacity(cn.capacity(loads=[0.14], noises=noises, probes=100), "noise", ax=right)
figure.savefig("memory_capacity.png", dpi=110)
