import logging
import re

_TOKEN = re.compile(r"\bft_[\w-]+")


class WithoutTokens(logging.Formatter):
    """Django logs the path of a failed request, and a pairing link's path holds its token."""

    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN.sub("ft_…", super().format(record))
