import csv
import io

import numpy as np
import pandas as pd
import pytest

from regcore import to_csv


def cells(data, separator=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=separator))


@pytest.mark.parametrize("dtype", ["str", "category", object])
@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "-2+cmd|'x'!A0"]
)
def test_a_formula_becomes_text(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text, "plain"], dtype=dtype)})
    (name,), (cell,), (plain,) = cells(to_csv(frame))
    assert name == cell
    assert cell.lstrip().startswith("'")
    assert cell.replace("'", "", 1) == text
    assert plain == "plain"


def test_no_formula_appears_under_another_separator():
    data = to_csv(pd.DataFrame({"n": [1, 2], "note": ["a;=1+1;b", "a\n@SUM(A1)"]}))
    assert not [cell for row in cells(data, ";") for cell in row if cell.startswith(("=", "@"))]


def test_harmless_text_is_unchanged():
    texts = [
        "-5",
        "-1.234,50 €",
        "+44 20 7946",
        "-3%",
        "-1e-5",
        "-",
        "a=b",
        "x-ray",
        "me@x.org",
        'a"; --',
        "007",
    ]
    assert [row[0] for row in cells(to_csv(pd.DataFrame({"t": texts})))[1:]] == texts


def test_numbers_dates_and_gaps():
    frame = pd.DataFrame(
        {"x": [-1 / 3, np.nan], "day": pd.to_datetime(["2024-03-01", None]), "n": [2**60, 1]}
    )
    first, second = cells(to_csv(frame, ";", ","), ";")[1:]
    assert first == ["-0,3333333333333333", "2024-03-01", str(2**60)]
    assert second == ["", "", "1"]
    assert cells(to_csv(frame[:0])) == [["x", "day", "n"]]
