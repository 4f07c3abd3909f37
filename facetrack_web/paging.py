"""The one paging scheme of the API. Use it with `ninja.pagination.paginate`."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import PaginationBase

# Counting a million rows would take longer than the rest of the request.
COUNT_LIMIT = 100_000
DEEP_OFFSET = 10_000


class Paging(PaginationBase):
    class Input(Schema):
        limit: int = Field(50, ge=1, le=500)
        offset: int = Field(0, ge=0, le=10**9)

    class Output(Schema):
        items: list[Any]
        count: int = Field(description=f"How many items match, counted up to {COUNT_LIMIT}.")
        next_offset: int | None = Field(description="The next page's offset, if there is one.")

    def paginate_queryset(
        self, queryset: Any, pagination: Input, request: HttpRequest, **params: Any
    ) -> dict[str, Any]:
        end = pagination.offset + pagination.limit
        items = _part(queryset, slice(pagination.offset, end + 1))
        is_last = len(items) <= pagination.limit
        if is_last and (items or not pagination.offset):
            count = pagination.offset + len(items)
        elif isinstance(queryset, QuerySet):
            count = queryset.order_by().values("pk")[:COUNT_LIMIT].count()
        else:
            count = len(queryset)
        return {
            "items": items[: pagination.limit],
            "count": min(count, COUNT_LIMIT),
            "next_offset": None if is_last else end,
        }


def _part(items: Any, wanted: slice) -> list[Any]:
    if isinstance(items, QuerySet) and wanted.start >= DEEP_OFFSET:
        # Ids are skipped within an index; for whole rows PostgreSQL would read each one it skips.
        return list(items.filter(pk__in=list(items.values_list("pk", flat=True)[wanted])))
    return list(items[wanted])
