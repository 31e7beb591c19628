"""Counts, lists and dollars in sentences."""

from polaudit.core.text import count, listing, some, usd


def test_only_one_is_singular():
    assert [count(n, "call") for n in (0, 1, 1200.0)] == ["0 calls", "1 call", "1,200 calls"]
    assert count(2, "axis") == "2 axes"


def test_a_list_is_written_whole():
    assert [listing("abc"[:n]) for n in range(4)] == ["none", "a", "a and b", "a, b and c"]
    assert listing("ab", "or") == "a or b"


def test_a_long_list_is_cut_but_never_by_one():
    assert some("abc", 2) == "a, b and c"
    assert some("abcd", 2) == "a, b and 2 more"


def test_small_amounts_keep_their_digits():
    assert [usd(n) for n in (0, 0.0042, 0.1, 1200.5)] == ["$0.00", "$0.0042", "$0.10", "$1,200.50"]
