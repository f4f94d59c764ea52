"""`classicnets fit MODEL DATA`, with a file for each model."""

from cyclopts import App

from classicnets.cli.fit.clustering import dbscan, kmeans, kohonen
from classicnets.cli.fit.counterprop import counterprop
from classicnets.cli.fit.feedforward import delta, elman, mlp, perceptron
from classicnets.cli.fit.rbm import rbm
from classicnets.cli.fit.som import som

fit = App(name="fit", help="Train a model on a table, and write its report, rows and model file.")
fit.command(som)
fit.command(mlp)
fit.command(perceptron)
fit.command(delta)
fit.command(elman)
fit.command(counterprop)
fit.command(kohonen)
fit.command(kmeans)
fit.command(dbscan)
fit.command(rbm)
