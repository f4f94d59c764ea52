"""Online backpropagation against FANN, a C library (Debian's libfann2)."""

import ctypes
import ctypes.util
import sys
from functools import partial

import numpy as np

import classicnets as cn
from benchmarks._timing import against, duration, race, table

# sizes, rows, epochs, target
JOBS = [
    ((4, 8, 3), 150, 2000, 2),
    ((21, 32, 3), 3600, 50, 3),
    ((64, 64, 10), 1800, 50, 3),
    ((784, 128, 10), 2000, 3, 3),
]
RATE = 0.1
SIGMOID, STEPWISE_SIGMOID = 3, 4  # FANN's codes; the second is its default, and an approximation
Floats = ctypes.POINTER(ctypes.c_float)


class TrainData(ctypes.Structure):
    _fields_ = (
        ("errno", ctypes.c_int),
        ("log", ctypes.c_void_p),
        ("message", ctypes.c_char_p),
        ("sizes", ctypes.c_uint * 3),
        ("inputs", ctypes.POINTER(Floats)),
        ("outputs", ctypes.POINTER(Floats)),
    )


def load_fann():
    name = ctypes.util.find_library("floatfann")
    if name is None:
        sys.exit("This benchmark needs FANN: apt-get install libfann2")
    fann = ctypes.CDLL(name)
    fann.fann_create_standard_array.restype = ctypes.c_void_p
    fann.fann_create_train.restype = ctypes.POINTER(TrainData)
    fann.fann_train_epoch.restype = ctypes.c_float
    return fann


def with_fann(fann, activation, sizes, X, Y, epochs):
    """The same rule as ours: plain squared error, the logistic function, no momentum."""
    layers = (ctypes.c_uint * len(sizes))(*sizes)
    net = ctypes.c_void_p(fann.fann_create_standard_array(len(sizes), layers))
    data = fann.fann_create_train(len(X), X.shape[1], Y.shape[1])
    ctypes.memmove(data.contents.inputs[0], X.ctypes.data, X.nbytes)
    ctypes.memmove(data.contents.outputs[0], Y.ctypes.data, Y.nbytes)
    fann.fann_set_training_algorithm(net, 0)
    fann.fann_set_train_error_function(net, 0)
    fann.fann_set_activation_function_hidden(net, activation)
    fann.fann_set_activation_function_output(net, activation)
    fann.fann_set_learning_rate(net, ctypes.c_float(RATE))
    for _ in range(epochs):
        mean_square = fann.fann_train_epoch(net, data)
    fann.fann_destroy_train(data)
    fann.fann_destroy(net)
    return mean_square * Y.shape[1] / 2


def with_ours(sizes, X, Y, epochs):
    model = cn.Backprop(sizes[1:-1], learning_rate=RATE, epochs=epochs, random_state=0)
    return model.fit(X, Y).history_["loss"][-1]


def examples(rows, inputs, classes):
    """Inputs, and the classes that a random two-layer net gives them."""
    generator = np.random.default_rng(0)
    X = generator.standard_normal((rows, inputs), np.float32)
    hidden = np.tanh(X @ generator.normal(size=(inputs, 16)) / np.sqrt(inputs))
    return X, (hidden @ generator.normal(size=(16, classes))).argmax(axis=1)


def main(jobs=JOBS):
    fann = load_fann()
    columns = (
        "Net",
        "Rows × epochs",
        "Ours",
        "FANN",
        "FANN, stepwise sigmoid",
        "Last loss of each",
    )
    row = table("Online backpropagation", *columns)
    for sizes, rows, epochs, target in jobs:
        X, y = examples(rows, sizes[0], sizes[-1])
        job = (sizes, X, np.eye(sizes[-1], dtype=np.float32)[y], epochs)
        peers = [partial(with_fann, fann, code, *job) for code in (SIGMOID, STEPWISE_SIGMOID)]
        ours, *theirs = race(partial(with_ours, *job), *peers)
        row(
            "-".join(map(str, sizes)),
            f"{rows:,} × {epochs:,}",
            duration(ours.seconds),
            *(against(peer.ratio, target) for peer in theirs),
            "; ".join(f"{each.result:.3g}" for each in (ours, *theirs)),
        )
