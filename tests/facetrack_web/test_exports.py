import asyncio
import csv
import io
import itertools

import pytest

from facetrack_web.exports import csv_download, csv_lines


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", "＝1"])
def test_a_formula_stays_text(text):
    assert next(csv.reader(io.StringIO(csv_lines([[text, -1.5]])))) == [f"'{text}", "-1.5"]


def test_other_text_is_unchanged():
    row = ['O\'Brien, "Zoë"', "a=b", "", "<b>x</b>"]
    assert next(csv.reader(io.StringIO(csv_lines([row])))) == row


def test_a_download_starts_before_its_rows_end():
    response = csv_download('a"\r\n.csv', ["number"], ([number] for number in itertools.count()))

    async def first_chunk():
        return await anext(aiter(response))

    assert asyncio.run(first_chunk()).startswith(b"number\r\n0\r\n1\r\n")
    assert response["Content-Disposition"] == 'attachment; filename="a\\"__.csv"'
