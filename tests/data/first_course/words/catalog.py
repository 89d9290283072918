import pytest
from solution import most_common, word_counts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the cat and the hat", {"the": 2, "cat": 1, "and": 1, "hat": 1}),
        ("go", {"go": 1}),
        ("", {}),
    ],
)
def test_counts(text, expected):
    assert word_counts(text) == expected


def test_case():
    assert word_counts("The THE the")["the"] == 3


def test_punctuation():
    assert word_counts("Stop! Stop, stop?! 3.5 ...") == {"stop": 3, "3.5": 1}


def test_white_space():
    assert word_counts("a  b\na\t") == {"a": 2, "b": 1}


def test_most_common():
    assert most_common("c a b c b c", 2) == ["c", "b"]


def test_ties():
    """Ties are in alphabetical order."""
    assert most_common("pear fig pear apple fig kiwi", 3) == ["fig", "pear", "apple"]


def test_few_words():
    assert most_common("One, one two.", 5) == ["one", "two"]
    assert most_common("", 1) == []
