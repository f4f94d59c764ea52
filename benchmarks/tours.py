"""Tours on TSPLIB: the gap to the optimum in a time limit, and 20,000 cities in little memory."""

import tracemalloc
from statistics import mean

import numpy as np

import classicnets as cn
from benchmarks._problems import at_most, instances, timed
from benchmarks._timing import duration, table

SMALL = 500  # cities


def main(pattern="tsplib/*tsp", small_seconds=2.0, large_seconds=5.0, many=20_000):
    cn.solve_tsp(np.eye(4, 2), sweeps=1)
    row = table("TSPLIB", "problem", "cities", "optimum", "published tour", "found", "gap", "time")
    small, large = [], []
    for path, optimum in instances(pattern):
        cities, published = cn.read_cities(path), path.with_suffix(".opt.tour")
        gaps, limit = (small, small_seconds) if len(cities) <= SMALL else (large, large_seconds)
        tour, seconds = timed(cn.solve_tsp, cities, time_limit=limit, random_state=0)
        gaps.append(100 * (cities.length(tour.order) / optimum - 1))  # This refuses a non-tour.
        measured = f"{cities.length(cn.read_tour(published)):.0f}" if published.exists() else ""
        found = f"{tour.length:.0f}", f"{gaps[-1]:.2f}%", duration(seconds)
        row(path.stem, len(cities), optimum, measured, *found)
    for gaps, size, most in (small, "up to", 0.5), (large, "above", 1.5):
        if gaps:
            print(f"\nMean gap {size} {SMALL} cities: {at_most(mean(gaps), most)}")
    scattered(many, large_seconds)


def scattered(n, limit):
    row = table("Random points in a square", "cities", "length / 0.7124 sqrt(n)", "time", "memory")
    points = np.random.default_rng().random((n, 2))
    tour, seconds = timed(cn.solve_tsp, points, time_limit=limit)
    tracemalloc.start()
    cn.solve_tsp(points, sweeps=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ratio = tour.length / (0.7124 * n**0.5)
    row(f"{n:,}", f"{ratio:.3f}", duration(seconds), f"{peak / 1e6:.0f} MB")
