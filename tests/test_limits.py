"""Absurd sizes are refused before any work, in a process with a cap on its memory and its time."""

import json
import os
import subprocess
import sys

import pytest

FILES = {
    "cities.tsp": "DIMENSION: 2000000000\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n",
    "matrix.tsp": (
        "TYPE: TSP\nDIMENSION: 900000\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
        "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n0 1\n"
    ),
    "wide.csv": "1," * 5_000_000,
    "graph.txt": "2000000000 1\n1 2 1\n",
    "problem.qubo": "p qubo 0 2000000000 1 0\n0 0 1\n",
}
CALLS = [
    "cn.SOM((10**5, 10**5)).fit(rows)",
    "cn.SOM((500, 500)).fit(np.eye(3, 10**5))",
    "cn.SOM(epochs=10**12).fit(rows)",
    "cn.KMeans(10**9).fit(rows)",
    "cn.KohonenLayer(10**9).fit(rows)",
    "cn.Backprop(hidden=(10**6, 10**6)).fit(rows, rows[:, 0])",
    "cn.MLPRegressor(hidden=(10**6, 10**6)).fit(rows, rows[:, 0])",
    "cn.MLPRegressor(ensemble=10**9).fit(rows, rows[:, 0])",
    "cn.ElmanRegressor(10**6).fit(rows, rows[:, 0])",
    "cn.RBM(10**10).fit(rows)",
    "cn.BoltzmannMachine(n_hidden=10**6).fit(rows)",
    "cn.Hopfield().fit(np.eye(2, 10**6))",
    "cn.StateGraph(cn.EnergyModel(np.zeros((40, 40))))",
    "cn.MarkovChain.from_net(cn.EnergyModel(np.zeros((30, 30))))",
    "cn.anneal(cn.EnergyModel(np.zeros((4, 4))), reads=10**12)",
    "cn.solve_queens(10**12)",
    "cn.solve_rooks(10**12)",
    "cn.queens_network(10**4)",
    "cn.tour_network(np.arange(2000.0).reshape(-1, 2))",
    "cn.read_cities('cities.tsp')",
    "cn.read_cities('matrix.tsp')",
    "cn.read_graph('graph.txt')",
    "cn.read_qubo('problem.qubo')",
    "cn.read_table('wide.csv')",
    "cn.read_table('rows.npy')",
    "cn.load('model.safetensors')",
]
SCRIPT = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
import numpy as np, classicnets as cn
rows, outcomes = np.eye(6), {}
with open("rows.npy", "wb") as file:
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 10**3)}
    np.lib.format.write_array_header_1_0(file, header)
with open("model.safetensors", "wb") as file:
    file.write((2**40).to_bytes(8, "little") + b"{}")
for call in sys.argv[1:]:
    try:
        outcomes[call] = repr(eval(call))
    except Exception as error:
        outcomes[call] = "refused" if type(error) is ValueError else repr(error)
print(json.dumps(outcomes))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on data")
def test_absurd_sizes_are_refused_under_a_cap(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, *CALLS],
        cwd=tmp_path,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # Each of its threads reserves memory.
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == dict.fromkeys(CALLS, "refused")
