import pytest

from surnamer.names.given import given_words


@pytest.mark.parametrize(
    ("words", "texts"),
    [
        (["Anna"], ["Anna", " Anna ", "Dr. Anna", "Anna M.", "A. Anna", "Anna (Ann)", "Anna van"]),
        (["Anna", "Maria"], ["Anna Maria", "Anna, Maria"]),
        (["Олег"], ["Олег Петрович"]),
        (["Min-jun"], ["Min-jun"]),
        (["ANA"], ["ANA"]),
        (["Al"], ["Al"]),
        (["翔"], ["翔"]),
        ([], ["", "J", "j.", "J.-P.", "JA", "JRR", "Th.", "И. И.", "Mrs", "12", "-"]),
        ([], ["NA", "Unknown", "N/A", "Jos\ufffd", "anna@example.org"]),
    ],
)
def test_only_usable_words_are_kept(words, texts):
    assert {text: given_words(text) for text in texts} == dict.fromkeys(texts, words)
