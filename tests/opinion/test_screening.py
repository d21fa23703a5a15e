import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webie.opinion.screening import Screen, needed_literals

ATOMS = st.sampled_from(["a", "b", "ab", ".", r"\.", r"\w", "[ab]", "[^a]", "[a-c]", "(?:a|bc)", "(?:^|c)", "(?!b)"])
REPEATS = st.sampled_from(["", "", "?", "*", "+", "{2}", "{0,2}", "{1,2}?"])
BRANCHES = st.lists(st.builds(str.__add__, ATOMS, REPEATS), max_size=4).map("".join)


@given(st.lists(BRANCHES, min_size=1, max_size=3).map("|".join), st.text("abc.", max_size=6))
def test_no_pattern_that_matches_is_ruled_out(pattern, text):
    assert not re.search(pattern, text) or Screen(["xyz", pattern]).possible(text) == {1}


@pytest.mark.parametrize(
    ("pattern", "literals"),
    [("代开.{0,4}发票联", ["发票联"]), ("[花借]呗?", ["花", "借"]), (r"(?:www\.|https?:)\S+", ["www.", "http"])],
)
def test_the_longest_literals_are_chosen(pattern, literals):
    assert needed_literals(pattern) == literals
