"""Writing worksheets: text that stays text, and long tables written a column at a time."""

import io
import re
import zipfile
from collections.abc import Iterator
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from regcore.design.cells import read_numbers

SERIAL_1970 = 25_569
"""The number that a spreadsheet holds for 1 January 1970."""

MOST_ROWS = 1_048_575
_FIRST_SURE_SERIAL = 61  # Spreadsheets disagree on days before March 1900.
_LONGEST_TEXT = 32_767
_CELLS_AT_A_TIME = 500_000
_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_INPUT = {"bg_color": "#fff8dc", "border": 1, "border_color": "#c9ced6", "align": "right"}
_STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 14},
    "bold": {"bold": True},
    "heading": {"bold": True, "bg_color": "#e8eef7"},
    "right heading": {"bold": True, "bg_color": "#e8eef7", "align": "right"},
    "right": {"align": "right"},
    "aside": {"font_color": "#667085"},
    "prose": {"text_wrap": True, "valign": "top"},
    "warning": {"font_color": "#b54708", "text_wrap": True, "valign": "top"},
    "day": {"num_format": "yyyy-mm-dd"},
    "moment": {"num_format": "yyyy-mm-dd hh:mm:ss"},
    "number input": _INPUT,
    "chance input": _INPUT | {"num_format": "0.0%"},
    "date input": _INPUT | {"num_format": "yyyy-mm-dd"},
    "category input": _INPUT | {"num_format": "@"},
}


class Book:
    """A workbook that is made in memory and never touches the disk."""

    def __init__(self) -> None:
        self._file = io.BytesIO()
        self._workbook = Workbook(self._file, {"in_memory": True})
        self.styles = {name: self._workbook.add_format(style) for name, style in _STYLES.items()}
        self._tables: dict[str, pd.DataFrame] = {}

    def sheet(self, name: str) -> Worksheet:
        return self._workbook.add_worksheet(name)

    def add_style(self, name: str, **properties: object) -> None:
        self.styles[name] = self._workbook.add_format(properties)

    def put(self, sheet: Worksheet, row: int, column: int, value: object, style: str = "plain") -> None:
        """Write text as text, whatever it looks like, and a number as a number."""
        look = self.styles[style]
        if isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for finished XML.
            sheet.write_rich_string(row, column, "<", "r", value[2:], look)
        elif isinstance(value, str):
            sheet.write_string(row, column, value, look)
        elif isinstance(value, int | float | np.number) and isfinite(value):
            sheet.write_number(row, column, value, look)
        else:
            sheet.write_blank(row, column, None, look)

    def add_table(self, name: str, frame: pd.DataFrame, first_width: int = 9) -> None:
        """A sheet of at most MOST_ROWS rows. They go in on closing: cell by cell would take minutes."""
        sheet = self.sheet(name)
        for at, (title, column) in enumerate(frame.items()):
            self.put(sheet, 0, at, title, "right heading" if column.dtype.kind in "fiuM" else "heading")
            style = _date_style(column)
            width = min(max(len(str(title)) + 4, 19 if style == "moment" else 15), 40)
            sheet.set_column(at, at, width if at else first_width, self.styles[style])
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
        self._tables[f"xl/worksheets/sheet{sheet.index + 1}.xml"] = frame

    def close(self) -> bytes:
        self._workbook.close()
        out = io.BytesIO()
        with (
            zipfile.ZipFile(self._file) as made,
            zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, True, 1) as whole,
        ):
            for name in made.namelist():
                if (frame := self._tables.get(name)) is None:
                    whole.writestr(name, made.read(name))
                    continue
                corner = xl_rowcol_to_cell(len(frame), frame.shape[1] - 1)
                xml = re.sub(
                    '<dimension ref="[^"]*"', f'<dimension ref="A1:{corner}"', made.read(name).decode()
                )
                head, end, tail = xml.partition("</sheetData>")
                with whole.open(name, "w", force_zip64=frame.size > 25_000_000) as part:
                    part.write(head.encode())
                    part.writelines(self._rows(frame))
                    part.write((end + tail).encode())
        return out.getvalue()

    def _rows(self, frame: pd.DataFrame) -> Iterator[bytes]:
        styles = [self.styles[_date_style(column)].xf_index for _, column in frame.items()]
        step = _CELLS_AT_A_TIME // frame.shape[1]
        for start in range(0, len(frame), step):
            part = frame.iloc[start : start + step]
            cells = [_cells(column, style) for (_, column), style in zip(part.items(), styles, strict=True)]
            numbers = pa.array(np.arange(len(part)) + start + 2).cast(pa.string())
            rows = _joined('<row r="', numbers, '">', *(each.fill_null("<c/>") for each in cells), "</row>")
            yield pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "")[0].as_buffer()


def _date_style(column: pd.Series) -> str:
    if column.dtype.kind != "M":
        return "plain"
    return "day" if column.dt.normalize().equals(column) else "moment"


def _cells(column: pd.Series, style: int) -> pa.Array:
    """Each cell's XML, or null where it is empty."""
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column.dtype.categories) <= len(column):
        codes = column.array.codes
        return _cells(column.dtype.categories.to_series(), style).take(pa.array(codes, mask=codes < 0))
    if column.dtype.kind not in "fiuM":
        return _text_cells(column)
    values, start = read_numbers(column), "<c><v>"
    if column.dtype.kind == "M":
        values, start = values + SERIAL_1970, f'<c s="{style}"><v>'
    cells = _joined(start, pa.array(values, mask=~np.isfinite(values)).cast(pa.string()), "</v></c>")
    # What a spreadsheet's numbers cannot hold is kept as text.
    beyond = values < _FIRST_SURE_SERIAL if column.dtype.kind == "M" else np.isinf(values)
    if column.dtype.kind in "iu":
        beyond = np.abs(values) >= 1e15
    return pc.if_else(beyond, _text_cells(column), cells) if beyond.any() else cells


def _text_cells(column: pd.Series) -> pa.Array:
    text = pa.chunked_array(pa.array(column.astype("str"))).combine_chunks().cast(pa.string())
    text = pc.utf8_slice_codeunits(text, 0, _LONGEST_TEXT)
    for sign, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        text = pc.replace_substring(text, sign, entity)
    text = pc.replace_substring_regex(text, "_(x[0-9a-fA-F]{4}_)", r"_x005F_\1")
    text = pc.replace_substring_regex(text, _NOT_XML, "\ufffd")
    return _joined('<c t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>")


def _joined(*parts: Any) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
