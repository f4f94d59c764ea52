"""Max-cut on Gset: the peers' best cut in a tenth of their time, and the gap after 5 s."""

from functools import partial
from statistics import mean

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler

import classicnets as cn
from benchmarks._problems import at_most, instances, timed
from benchmarks._timing import against, duration, table

READS, SPEED_UP = 32, 10
MARGIN = 0.95  # of the tenth, so that the whole call fits inside it
MOST_NODES, MOST_GAP = 2000, 0.1


def main(pattern="gset/*.txt", sweeps=1000, seconds=5.0, rounds=3):
    graphs = [(path.stem, cn.read_graph(path), best) for path, best in instances(pattern)]
    for _, graph, _ in graphs:
        cn.anneal(graph.network(), sweeps=1)
    beside_the_peers(graphs, sweeps, rounds)
    towards_the_best_known(graphs, seconds)


def beside_the_peers(graphs, sweeps, rounds):
    row = table(
        f"Mean best cut of {READS} reads x {sweeps:,} sweeps, and ours in a tenth of the time",
        *("graph", "dwave-samplers", "OpenJij", "classicnets", "lead", "speed"),
    )
    leads = []
    for name, graph, best in graphs:
        runs = np.array([one_round(graph, sweeps, seed) for seed in range(rounds)])
        cuts, times = runs[..., 0].mean(axis=0), np.median(runs[..., 1], axis=0)
        leads.append(100 * (cuts[2] - max(cuts[:2])) / best)
        cells = (f"{cut:.1f} in {duration(t)}" for cut, t in zip(cuts, times, strict=True))
        row(name, *cells, f"{leads[-1]:+.3f}%", against(min(times[:2]) / times[2], SPEED_UP))
    verdict = "meets" if mean(leads) >= 0 else "MISSES"
    print(f"\nMean lead over the better peer: {mean(leads):+.3f}% ({verdict} 0%)")


def one_round(graph, sweeps, seed):
    """The best cut and the seconds, for each peer and then for us. Each has its model ready."""
    couplings = graph.firsts, graph.seconds, graph.weights
    bqm = dimod.BQM.from_numpy_vectors([0] * len(graph.names), couplings, 0, "SPIN")
    # Given a seed, OpenJij repeats one read.
    peers = partial(SimulatedAnnealingSampler().sample, seed=seed), openjij.SASampler().sample
    results = []
    for peer in peers:
        samples, seconds = timed(peer, bqm, num_reads=READS, num_sweeps=sweeps)
        results.append(((graph.weights.sum() - samples.first.energy) / 2, seconds))
    limit = MARGIN * min(seconds for _, seconds in results) / SPEED_UP
    found, seconds = timed(cn.anneal, graph.network(), time_limit=limit, random_state=seed)
    return [*results, (graph.cut(found.best_state), seconds)]


def towards_the_best_known(graphs, limit):
    row = table(
        f"Cut in {limit:g} s", "graph", "nodes", "best known", "cut", "gap", "sweeps", "time"
    )
    gaps = []
    for name, graph, best in graphs:
        found, seconds = timed(cn.anneal, graph.network(), time_limit=limit, random_state=0)
        cut, nodes = graph.cut(found.best_state), len(graph.names)
        gap = 100 * (1 - cut / best)
        gaps += [gap] * (nodes <= MOST_NODES)
        row(name, nodes, best, f"{cut:g}", f"{gap:.3f}%", f"{found.sweeps:,}", duration(seconds))
    print(f"\nMean gap up to {MOST_NODES:,} nodes: {at_most(mean(gaps), MOST_GAP)}")
