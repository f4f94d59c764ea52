"""The only classes that a model file can name. The names are part of the format."""

from importlib import import_module

MODULES = {
    "Backprop": "feedforward.backprop",
    "Constant": "_core.schedules",
    "CounterpropagationClassifier": "competitive.predictors",
    "CounterpropagationRegressor": "competitive.predictors",
    "DBSCAN": "competitive.dbscan",
    "DeltaRule": "feedforward.delta_rule",
    "ElmanRegressor": "feedforward.elman",
    "Encoder": "workflow.encoder",
    "EnergyModel": "recurrent.energy",
    "BoltzmannMachine": "recurrent.boltzmann",
    "DenseHopfield": "recurrent.dense_hopfield",
    "HammingNet": "recurrent.hamming",
    "Hopfield": "recurrent.hopfield",
    "MarkovChain": "recurrent.markov",
    "RBM": "recurrent.rbm",
    "VisibleUnits": "recurrent.rbm_visible",
    "Exponential": "_core.schedules",
    "InverseTime": "_core.schedules",
    "KMeans": "competitive.kmeans",
    "KohonenLayer": "competitive.kohonen",
    "Lattice": "competitive.lattice",
    "Linear": "_core.schedules",
    "MLPClassifier": "feedforward.mlp",
    "MLPRegressor": "feedforward.mlp",
    "Network": "feedforward.network",
    "OneHotClassifier": "feedforward.one_hot",
    "Perceptron": "feedforward.perceptron",
    "Piecewise": "_core.schedules",
    "SOM": "competitive.som",
    "SeriesModel": "workflow.series_model",
    "TableModel": "workflow.table_model",
    "Targets": "workflow.targets",
}


def class_named(name: str) -> type:
    """The listed class with this name."""
    if name not in MODULES:
        raise ValueError(f"it holds a {name!r}, which this release does not know")
    found: type = getattr(import_module(f"classicnets.{MODULES[name]}"), name)
    return found


def is_listed(kind: type) -> bool:
    """Whether objects of exactly this class can be saved."""
    return kind.__name__ in MODULES and class_named(kind.__name__) is kind
