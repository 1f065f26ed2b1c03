"""Random tables in random dialects come back the same, or with a notice that names the ambiguity."""

import csv
import io
import random

import pandas as pd
import pytest

from regcore import read_table
from tests.tables.files import values

WORDS = ["North", "south east", "Café", "a,b", "x;y", 'say "hi"', "two\nlines", "p|q", "None"]


def random_column(rng, rows, point, thousands, date_pattern, kind):
    """A column's values, and each as a cell."""
    if kind == "text":
        column = rng.choices(rng.sample(WORDS, 4), k=rows)
        return column, column
    if kind == "date":
        column = [pd.Timestamp("2019-01-01") + pd.Timedelta(days=rng.randrange(2000)) for _ in range(rows)]
        return column, [day.strftime(date_pattern) for day in column]
    decimals, scale = rng.randrange(5), 10 ** rng.randrange(1, 8)
    positive = rng.choice(["{}", "{}", "${}", "{} €", "{} kg"])
    negative = rng.choice(["-" + positive, f"({positive})"])
    column = [round(rng.uniform(-scale / 4, scale), decimals) for _ in range(rows)]
    marks = {ord(","): thousands, ord("."): point}
    cells = [
        (negative if x < 0 else positive).format(f"{abs(x):,.{decimals}f}".translate(marks)) for x in column
    ]
    if kind == "gappy":
        at = rng.randrange(rows)
        column[at], cells[at] = None, rng.choice(["", "NA", "n/a", "#DIV/0!"])
    return column, cells


@pytest.mark.parametrize("seed", range(200))
def test_a_random_table_in_a_random_dialect(seed):
    rng = random.Random(seed)
    rows, separator, point = rng.randrange(4, 40), rng.choice(",;\t|"), rng.choice(".,")
    thousands = rng.choice(["", "", " ", "\u00a0", "'", ".,".replace(point, "")])
    date_pattern = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    kinds = ["number", *rng.choices(["number", "gappy", "text", "date"], k=rng.randrange(1, 6))]
    rng.shuffle(kinds)
    columns = {
        f"{rng.choice(['size', 'cost, net', 'größe'])} {'abcdef'[at]}": random_column(
            rng, rows, point, thousands, date_pattern, kind
        )
        for at, kind in enumerate(kinds)
    }

    lines = [list(columns), *map(list, zip(*(cells for _, cells in columns.values()), strict=True))]
    pad, lead, trail = (
        rng.choice(["{}", "{}", " {} "]),
        [""] * (rng.random() < 0.2),
        [""] * (rng.random() < 0.2),
    )
    lines = [[*lead, *map(pad.format, line), *trail] for line in lines]
    if rng.random() < 0.3:
        lines.insert(rng.randrange(1, rows), [])
    lines = rng.choice([[], [], [["Monthly report"], []], [["Exported:", "2024-05-06"], []]]) + lines
    lines += rng.choice([[], [], [[], []], [[], ["Source: our own figures"]]])
    out, line_end = io.StringIO(), rng.choice(["\n", "\r\n", "\r"])
    out.write(f"sep={separator}{line_end}" * (rng.random() < 0.1))
    quoting = csv.QUOTE_ALL if line_end == "\r" else rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(out, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(lines)

    table = read_table(out.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
    assert list(table.frame) == list(columns)
    doubted = {notice.column for notice in table.notices if "ambiguous" in str(notice)}
    for name, (expected, _) in columns.items():
        assert values(table, name) == expected or name in doubted
