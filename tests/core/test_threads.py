import multiprocessing
import os
import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from classicnets._core.threads import cut, map_blocks, one_blas_thread, stream_blocks


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_results_come_in_order():
    assert list(stream_blocks(lambda block: block.stop, cut(99, 2), 3)) == [*range(2, 99, 2), 99]


def meet():
    """Only two threads at once can pass."""
    barrier = threading.Barrier(2, timeout=30)
    assert sorted(map_blocks(lambda _: barrier.wait(), [0, 1], 2)) == [0, 1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_blocks_run_side_by_side_in_a_forked_child_too():
    meet()
    child = multiprocessing.get_context("fork").Process(target=meet)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_blocks(lambda number: 1 / number, range(-50, 50), 4)


def test_blocks_can_hold_blocks():
    assert map_blocks(lambda n: sum(map_blocks(abs, [-n, n], 2)), [1, 2, 3], 2) == [2, 4, 6]


def test_overlapping_guards_give_blas_its_threads_back():
    import scipy.linalg  # noqa: F401

    with threadpool_limits(2, "blas"):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
