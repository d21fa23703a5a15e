"""A few dozen seeds keep the promise, and each fault that is put back breaks it."""

import pytest

from tests.simulation.faults import FAULTS
from tests.simulation.run import simulate


@pytest.mark.parametrize("seed", [*range(20), 30, 37, 46, 47, 55, 350, 499, 675, 742, 787, 804])
def test_the_promise_holds(home, seed):
    assert simulate(seed, home).breach is None


def test_the_promise_holds_on_mariadb(home, mariadb):
    assert simulate(24, home, mariadb.new_database("simulation")).breach is None


@pytest.mark.parametrize(
    ("fault", "seed"),
    [
        ("404-spell-is-deletion", 14),
        ("notice-is-a-post", 37),
        ("failures-are-not-counted", 0),
        ("template-mends-nothing", 0),
        ("gone-is-final", 3),
        ("walk-is-not-repeated", 46),
        ("old-threads-are-left", 30),
    ],
)
def test_a_fault_that_is_put_back_is_caught(home, fault, seed):
    with FAULTS[fault]():
        assert simulate(seed, home).breach
