import unicodedata

import pytest

from enrollment.errors import Refusal
from enrollment.models import Person
from enrollment.names import clean_name
from enrollment.people import search

NAMES = [
    "Zoë O’Neil",
    "李小龍",
    "Иван Ёлкин",
    "مه‌لقا",
    "김연아",
    "<b>x</b>",
    "=1+1",
    "a_b  C",
    "100%",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_name_is_kept_as_written_whether_composed_or_not(name):
    assert clean_name(f" {name}\n") == clean_name(unicodedata.normalize("NFD", name)) == name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("  ", "empty"),
        ("\u200b", "empty"),
        ("a\0b", "control"),
        ("a\nb", "line break"),
        ("caf\udce9", "UTF-8"),
        ("x" * 201, "too long"),
    ],
)
def test_an_unusable_name_is_refused_with_the_cause(name, cause):
    with pytest.raises(Refusal, match=cause):
        clean_name(name)


@pytest.mark.parametrize(
    ("words", "found"),
    [("o'neil ZOE", 0), ("小龍", 1), ("иван елкин", 2), ("연", 4), ("_", 7), ("%\0", 8)],
)
def test_search_ignores_case_accents_and_order_but_not_wildcards(db, words, found):
    for name in NAMES:
        Person.objects.create(name=name)
    assert [person.name for person in search(words)] == [NAMES[found]]
