"""`classicnets fit MODEL DATA`, with a file for each model."""

from cyclopts import App

fit = App(name="fit", help="Train a model on a table, and write its report, rows and model file.")
