import pytest

from facetrack_web import paging
from facetrack_web.accounts.models import User


@pytest.fixture
def page(client_as):
    client = client_as("administrator")
    User.objects.bulk_create(User(username=f"user{number}") for number in range(4))
    return lambda **query: client.get("/api/users", query).json()


@pytest.mark.parametrize("deep_offset", [paging.DEEP_OFFSET, 1])
def test_following_next_offset_visits_each_item_once(page, monkeypatch, deep_offset):
    monkeypatch.setattr(paging, "DEEP_OFFSET", deep_offset)
    pages = [page(limit=2)]
    while offset := pages[-1]["next_offset"]:
        pages.append(page(limit=2, offset=offset))
    names = [item["username"] for each in pages for item in each["items"]]
    assert names == ["administrator", "user0", "user1", "user2", "user3"]
    assert [each["count"] for each in pages] == [5, 5, 5]


def test_a_page_past_the_end_still_counts(page):
    assert page(offset=9) == {"items": [], "count": 5, "next_offset": None}


def test_counting_stops_at_its_limit_but_paging_does_not(page, monkeypatch):
    monkeypatch.setattr(paging, "COUNT_LIMIT", 3)
    fourth = page(limit=1, offset=3)
    assert (fourth["count"], fourth["next_offset"]) == (3, 4)
