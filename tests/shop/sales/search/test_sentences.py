import pytest

from shop.sales.search.sentences import read


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("a lamp under $50", None, 5000),
        ("less than 19,99 € please", None, 1999),
        ("sofas under $1,200", None, 120_000),
        ("over 10 and under 20.5 dollars", 1000, 2050),
        ("no more than 30", None, 3000),
        ("between $20 and 50 dollars", 2000, 5000),
        ("a lamp under $50 blue", None, 5000),
        ("a tent under 2 kg", None, None),
        ("a tent under 2.5kg", None, None),
        ("toys for children under 10 years", None, None),
    ],
)
def test_only_an_amount_of_money_is_a_bound(text, low, high):
    assert (read(text).min_price, read(text).max_price) == (low, high)


@pytest.mark.parametrize(
    ("text", "words", "size", "unwanted"),
    [
        ("boots, size 9.5", "boots", "9.5", []),
        ("a tee in XL under $30", "a tee", "xl", []),
        ("king size sheets", "king size sheets", "", []),
        ("rice in large bags", "rice in large bags", "", []),
        ("snow in my eyes", "snow in my eyes", "", []),
        ("I need 2 shirts", "i shirts", "", []),
        ("I need 2 inch nails", "i need 2 inch nails", "", []),
        ("a cap without ear flaps for men", "a cap for men", "", ["ear", "flaps"]),
        ("do not disturb sign", "do not disturb sign", "", []),
    ],
)
def test_limits_are_taken_out_of_the_words(text, words, size, unwanted):
    found = read(text)
    assert [word.text for word in found.words] == words.split()
    assert (found.size, found.unwanted) == (size, unwanted)
