"""read_table beside pandas, on the same files. Run with `python -m benchmarks.reading`."""

import io
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter

import regcore
from benchmarks.timing import best_of


def sales(rows: int, columns: int = 17) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    amounts = {f"amount_{at}": rng.uniform(0, 50_000, rows).round(2) for at in range(columns - 3)}
    return pd.DataFrame(amounts).assign(
        units=rng.integers(0, 100, rows),
        region=rng.choice(["North", "South", "East", "West"], rows),
        renewed=rng.choice(["yes", "no"], rows),
    )


def as_csv(frame: pd.DataFrame, continental: bool = False) -> bytes:
    columns = {name: pa.array(frame[name]).cast(pa.string()) for name in frame}
    if continental:
        for name in frame.select_dtypes(float):
            with_comma = pc.replace_substring(columns[name], ".", ",")
            columns[name] = pc.replace_substring_regex(with_comma, r"^(\d+)(\d{3})", r"\1.\2")
    out = io.BytesIO()
    options = pyarrow.csv.WriteOptions(
        delimiter=";" if continental else ",", quoting_style="none", quoting_header="none"
    )
    pyarrow.csv.write_csv(pa.table(columns), out, options)
    return out.getvalue()


def as_xlsx(frame: pd.DataFrame) -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as workbook:
        sheet = workbook.add_worksheet()
        for at, row in enumerate([frame.columns, *frame.itertuples(index=False)]):
            sheet.write_row(at, 0, row)
    return out.getvalue()


def fastest(
    read: Callable[..., pd.DataFrame], data: bytes | Path, expected: pd.DataFrame, **options: str
) -> float:
    """The best of three runs, checked against the values that were written."""
    seconds, frame = best_of(
        3, lambda: read(io.BytesIO(data) if isinstance(data, bytes) else data, **options)
    )
    np.testing.assert_allclose(frame["amount_0"], expected["amount_0"], rtol=1e-12)
    return seconds


def main() -> None:
    continental = {"sep": ";", "decimal": ",", "thousands": "."}
    cases = [
        ("Clean CSV", (1_000, 17), as_csv, pd.read_csv, {}),
        ("Clean CSV", (200_000, 12), as_csv, pd.read_csv, {}),
        ("Clean CSV", (100_000, 17), as_csv, pd.read_csv, {}),
        ("Clean CSV", (1_000_000, 17), as_csv, pd.read_csv, {}),
        (
            "CSV with 1.234,56 (pandas is told so)",
            (1_000_000, 17),
            lambda f: as_csv(f, True),
            pd.read_csv,
            continental,
        ),
        ("xlsx", (50_000, 17), as_xlsx, pd.read_excel, {"engine": "openpyxl"}),
    ]
    print("| File | Size | From | read_table | pandas | pandas / read_table |\n|---|---|---|---|---|---|")
    for label, (rows, columns), write, peer, options in cases:
        frame = sales(rows, columns)
        data = write(frame)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table"
            path.write_bytes(data)
            # An upload is in memory. Only from a path does pandas read a CSV file on several cores.
            sources: dict[str, bytes | Path] = {"memory": data, "a path": path}
            for place in list(sources)[: 2 if rows == 1_000_000 else 1]:
                ours = fastest(lambda file: regcore.read_table(file).frame, sources[place], frame)
                theirs = fastest(peer, sources[place], frame, **options)
                times = f"{ours:.3f} s | {theirs:.3f} s | {theirs / ours:.2f}"
                print(f"| {label} | {rows:,} x {columns} | {place} | {times} |")


if __name__ == "__main__":
    main()
