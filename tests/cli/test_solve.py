import json

import numpy as np
import pytest


def answer(outcome):
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def test_a_tour_is_in_the_files_own_numbers(command, shared):
    found = answer(command("solve", "tsp", shared / "tsplib/ulysses22.tsp", "--json"))
    assert (found["value"], found["valid"]) == (7013, True)
    assert sorted(found["solution"]) == list(range(1, 23))


def test_a_cut_matches_the_file(command, shared):
    path = shared / "gset/G11.txt"
    found = answer(command("solve", "maxcut", path, "--sweeps", 3000, "--json"))
    sides, edges = np.array([0, *found["solution"]]), np.loadtxt(path, int, skiprows=1)
    assert found["value"] == edges[sides[edges[:, 0]] != sides[edges[:, 1]], 2].sum() == 564
    assert found["valid"]


def test_a_qubo_is_minimised_unless_told_otherwise(command, shared):
    solve = "solve", "qubo", shared / "qubo/bqp100_1.qubo", "--json"
    assert answer(command(*solve, "--sweeps", 100))["value"] < 0
    found = answer(command(*solve, "--maximize", "--time-limit", 60, "--target", 7970))
    assert (found["value"], found["valid"], found["stop_reason"]) == (7970, True, "target")


@pytest.mark.parametrize("piece", ["queens", "rooks"])
def test_a_board_is_a_column_for_each_row(command, piece, tmp_path):
    picture = tmp_path / "board.svg"
    found = answer(command("solve", piece, 8, "--place", "0,3", "1,1", "--json", "--plot", picture))
    assert found["solution"][:2] == [3, 1]
    assert sorted(found["solution"]) == list(range(8))
    assert f"8 {piece}" in picture.read_text()


def test_three_queens_have_no_solution(command):
    assert command("solve", "queens", 3)[:2] == (1, "There is no solution for 3 queens.\n")


def test_a_search_that_gives_up_names_what_ran_out(command):
    outcome = command("solve", "queens", 30, "--sweeps", 1, "--time-limit", 60)
    assert (outcome.status, outcome.out.split(": ")[1]) == (1, "try more --sweeps.\n")


def test_the_seed_chooses_the_rooks(command):
    first, again, other = (command("solve", "rooks", 9, "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.filterwarnings("ignore:Glyph")
def test_names_stay_text(command, tmp_path):
    path = tmp_path / "stops.csv"
    path.write_text("name,x,y\n$\\oops{$,0,0\nb\x1b[2J,3,0\nc,3,4\n")
    outcome = command("solve", "tsp", path, "--sweeps", 5, "--plot", tmp_path / "tour.png")
    assert outcome.out == "Tour of 3 cities, length 12 (checked)\n$\\oops{$, b\\x1b[2J, c\n"
    assert (tmp_path / "tour.png").stat().st_size > 5000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tsp", "absent.tsp"], "absent.tsp: No such file"),
        (["queens", 0], "side"),
        (["queens", 8, "--place", "a1"], "ROW,COLUMN"),
        (["queens", 8, "--plot", "board.doc"], ".png"),
        (["queens", 3, "--time-limit", -1], "time_limit"),
        (["rooks", 8, "--time-limit", 1], "--time-limit"),
        (["rooks", 8, "--sweeps", 1], "--sweeps"),
    ],
)
def test_a_mistake_gets_one_message(command, arguments, cause):
    outcome = command("solve", *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err


def test_a_picture_never_replaces_the_input(command, tmp_path):
    path = tmp_path / "cities.svg"
    path.write_text("x,y\n0,0\n1,1\n")
    assert command("solve", "tsp", path, "--plot", path).status == 2
    assert path.read_text() == "x,y\n0,0\n1,1\n"
