"""A trained net, taken apart into the units and edges of a `Network`."""

from collections.abc import Sequence
from typing import Any

from classicnets.feedforward.activations import threshold_name
from classicnets.feedforward.elman import ElmanRegressor
from classicnets.feedforward.one_hot import OneHotClassifier
from classicnets.feedforward.perceptron import Perceptron

MOST_EDGES = 2_000_000


def parts_of(model: Any, inputs: Sequence[str] | None) -> dict[str, Any]:
    """The arguments of the `Network` that computes what `model` does."""
    outputs = getattr(model, "classes_", ())
    if hasattr(model, "input_names_"):  # a TableModel, whose net takes encoded rows
        outputs = outputs if len(outputs) or not model.targets_ else model.targets_.names_
        model, inputs = model.model_, inputs or model.input_names_
    if isinstance(model, ElmanRegressor):
        return _one_elman_step(model, inputs)
    layers = _layers_of(model)
    if inputs is None:
        inputs = getattr(model, "feature_names_in_", _numbered("x", model.n_features_in_))
    return _parts(*layers, inputs, outputs)


def _one_elman_step(model: ElmanRegressor, inputs: Sequence[str] | None) -> dict[str, Any]:
    """The net of one time step, on scaled numbers, with the context as further inputs."""
    model._check_fitted()
    layers = model.weights_, model.output_weights_
    names = [
        *(inputs or _numbered("x", model.n_features_in_)),
        *_numbered("context ", len(layers[0])),
    ]
    weights, biases = [layer[:, :-1] for layer in layers], [layer[:, -1] for layer in layers]
    return _parts(weights, biases, [model.activation, "linear"], names, ())


def _parts(
    weights: list[Any], biases: list[Any], activations: list[str], inputs: Any, outputs: Any
) -> dict[str, Any]:
    if (count := sum(matrix.size for matrix in weights)) > MOST_EDGES:
        raise ValueError(f"The net has {count:,} weights, and a Network holds {MOST_EDGES:,}.")
    if len(inputs) != weights[0].shape[1]:
        raise ValueError(f"inputs has {len(inputs)} names for {weights[0].shape[1]} inputs.")

    stems = [f"h{depth}." for depth in range(1, len(weights))] if len(weights) > 2 else ["h"]
    hidden = [
        _numbered(stem, len(matrix)) for stem, matrix in zip(stems, weights[:-1], strict=False)
    ]
    layers = [list(map(str, inputs))]
    for names in [*hidden, _output_names(outputs, len(weights[-1]))]:
        while set(names) & {name for layer in layers for name in layer}:
            names = [f"{name}'" for name in names]
        layers.append(names)

    parts: dict[str, Any] = {"units": [], "edges": [], "biases": {}, "activation": {}}
    for depth, sinks in enumerate(layers[1:]):
        parts["units"] += sinks
        parts["biases"] |= zip(sinks, biases[depth].tolist(), strict=True)
        parts["activation"] |= dict.fromkeys(sinks, activations[depth])
        for sink, row in zip(sinks, weights[depth].tolist(), strict=True):
            parts["edges"] += [
                (source, sink, w) for source, w in zip(layers[depth], row, strict=True)
            ]
    return {"inputs": layers[0], "outputs": layers[-1], **parts}


def _layers_of(model: Any) -> tuple[list[Any], list[Any], list[str]]:
    if hasattr(model, "_check_fitted"):
        model._check_fitted()
    if isinstance(model, OneHotClassifier):
        return _layers_of(model.net_)
    if isinstance(model, Perceptron):
        bipolar = model.units == "bipolar" or model.rule == "mistake"
        # With several classes the answer is the largest net, which no threshold can pick out.
        alone = len(model.weights_) == 1
        activation = threshold_name(model.fires, bipolar=bipolar) if alone else "linear"
        return [model.weights_], [model.biases_], [activation]
    if hasattr(model, "activations_"):
        return model.weights_, model.biases_, model.activations_
    raise ValueError(f"A {type(model).__name__} is not a trained feed-forward net.")


def _output_names(known: Any, count: int) -> list[str]:
    """Classes or target columns, if there is one for each output."""
    if len(known) == count:
        return [str(name) for name in known]
    return ["y"] if count == 1 else _numbered("y", count)


def _numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{number}" for number in range(1, count + 1)]
