"""Finding the table in a grid: its names, its rows, and what merely surrounds them."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow.compute as pc

from regcore.notices import Notice, RegcoreError, Severity, counted, in_rows, listed, quoted
from regcore.tables.cells import PADDING, Grid, column_letters, flags
from regcore.tables.header import Header, Outline, Row, find_header, header_at, is_value

HEAD_ROWS = 120
_TAIL_ROWS = 60
_NOTE = re.compile(
    r"(?i)(sources?|notes?|quelle|fuente|fonte|footnotes?)\b.*:|[*©†¹²³]|# |\(\d+ rows?\b|`{3}|end of "
)


def find_table(grid: Grid, header_row: int | None, separator: str | None) -> tuple[list[str], Grid, int]:
    """The column names, the rows of data and the header's row number (0 without one)."""
    grid = grid.without(_blank_rows(grid))
    if not len(grid):
        raise RegcoreError(
            "There is nothing to read here: every cell is empty. Choose another file or sheet."
        )
    start = 0 if not header_row else int(np.searchsorted(grid.rows, header_row))
    if header_row and (start == len(grid) or grid.rows[start] != header_row):
        raise RegcoreError(
            f"Row {header_row} is empty, so it cannot hold the column names. Choose another row."
        )
    top = max(0, start - 1)
    window = slice(top, top + max(20, min(HEAD_ROWS, 20_000 // len(grid.columns))))
    head, after_gap = grid.lines(window), _after_gap(grid.rows[window]).tolist()
    outline = Outline(head[start - top :])
    if header_row is None:
        header = find_header(head, after_gap, outline)
    else:
        header = header_at(head, after_gap, outline, start - top) if header_row else Header(None, 0)

    typed, notices = _typed_names(head, header), []
    names_at = top + (header.body if header.names is None else header.names)
    if names_at:
        notices.append(_skipped("above the table", grid, 0, names_at))
    if header.names is None and header_row is None:
        message = "No row of names was found, so columns go by their letters. If there is one, choose it."
        notices.append(Notice(message, Severity.NOTABLE))
    if header.names is not None and header_row is None and outline.values(head[header.names]):
        message = f"Row {grid.rows[names_at]} holds numbers, yet was taken as the column names."
        notices.append(Notice(f"{message} If it is data, set the header row to 0."))
    if header.names is not None and header.body > header.names + 1:
        notices.append(
            _skipped("of units or descriptions under the names", grid, names_at + 1, top + header.body)
        )

    body = grid[top + header.body :].noting(*notices)
    if header.names is not None:
        body = _without_other_headers(body, grid[names_at : names_at + 1], outline)
    body = _without_footer(body, outline)
    if body.fields is not None and grid.fields is not None and len(body):
        named_fields = None if header.names is None else int(grid.fields[names_at])
        typed, body = _without_shifted_rows(typed, body, named_fields, separator)
    if not len(body):
        raise RegcoreError(
            f"There are no rows of data under the column names in row {grid.rows[names_at]}. "
            "Choose another header row, sheet or file."
        )
    kept = [at for at, column in enumerate(body.columns) if typed[at] or column.filled().any()]
    body = replace(
        body,
        columns=[body.columns[at] for at in kept],
        column_numbers=[body.column_numbers[at] for at in kept],
    )
    names, body = name_columns([typed[at] for at in kept], body, announce=header.names is not None)
    return names, body, 0 if header.names is None else int(grid.rows[names_at])


def name_columns(typed: list[str], grid: Grid, announce: bool = True) -> tuple[list[str], Grid]:
    """Tidy names, unique ones. A blank name becomes "Column D", and a repeat "Q7 (2)"."""
    tidy = [" ".join(unicodedata.normalize("NFC", name.strip(PADDING)).split()) for name in typed]
    names: dict[str, None] = {}
    taken, changes, repeats = set(tidy), [], Counter[str]()
    for name, number in zip(tidy, grid.column_numbers, strict=True):
        if not name or name in names:
            base = unique = name or f"Column {column_letters(number)}"
            while unique in taken:
                repeats[base] += 1
                unique = f"{base} ({repeats[base] + 1})"
            changes.append(f"{column_letters(number)} is {quoted(unique)}")
            taken.add(name := unique)
        names[name] = None
    if changes and announce:
        grid = grid.noting(
            Notice(f"Columns with a blank or repeated name were given one: {listed(changes)}.")
        )
    return list(names), grid


def _typed_names(head: list[Row], header: Header) -> list[str]:
    """Each column's name. Under a row of groups, names that repeat take their group's name too."""
    if header.names is None:
        return [""] * len(head[0])
    names = head[header.names]
    if header.groups is None:
        return names
    counts = Counter(names)
    groups: list[str] = list(accumulate(head[header.groups], _latest))
    # Export details may reach past the table, where they name no column.
    above = [
        cell if any(row[at] for row in head[header.body :]) else ""
        for at, cell in enumerate(head[header.groups])
    ]
    return [
        f"{group} {name}" if name and counts[name] > 1 and group != name else name or cell
        for name, cell, group in zip(names, above, groups, strict=True)
    ]


def _latest(group: str, cell: str) -> str:
    return cell or group


def _after_gap(rows: np.ndarray) -> np.ndarray:
    return np.diff(rows, prepend=rows[:1]) > 1


def _blank_rows(grid: Grid) -> np.ndarray:
    blank = np.ones(len(grid), bool)
    for column in sorted(
        grid.columns, key=lambda column: (column.cells.null_count, column.cells[:100].nbytes)
    ):
        suspects = np.flatnonzero(blank)
        if len(suspects) == len(grid):
            blank = ~column.filled()
        elif len(suspects) and column.cells.null_count < len(grid):
            blank[suspects] = ~column[suspects].filled()
    return blank


def _skipped(what: str, grid: Grid, start: int, end: int, severity: Severity = Severity.MINOR) -> Notice:
    rows = grid.rows[start:end]
    opening = " ".join(filter(None, grid.lines(slice(start, start + 1))[0]))
    excerpt = opening if len(opening) <= 50 else opening[:49] + "…"
    message = f"Left out {counted(len(rows), 'row')} {what} ({in_rows(rows)}), starting {quoted(excerpt)}."
    return Notice(message, severity, rows=rows)


def _without_other_headers(body: Grid, header: Grid, outline: Outline) -> Grid:
    """Leave out repeats of the header, as on each page of a report, and any other table further down."""
    named = [at for at, name in enumerate(header.columns) if not name.text.null_count]
    repeats = np.arange(len(body))
    for at in reversed(named):
        text, name = body.columns[at].text, header.columns[at].text
        if len(repeats) < len(body):  # Files joined end to end leave a byte-order mark before a repeat.
            text, name = (pc.utf8_trim(cells, PADDING) for cells in (text.take(repeats), name))
        if not len(repeats := repeats[flags(pc.equal(text, name[0]))]):
            break
    if len(repeats) and (len(named) > 1 or outline.valued):
        rows = body.rows[repeats]
        notice = Notice(f"Left out the column names where they repeat ({in_rows(rows)}).", rows=rows)
        body = body.without(np.isin(body.rows, rows)).noting(notice)
    gaps = np.flatnonzero(_after_gap(body.rows))[:HEAD_ROWS]
    for gap in gaps[gaps > 1].tolist() if len(gaps) < HEAD_ROWS else ():
        lines = body.lines(slice(gap, gap + 3))
        # The other table's names come straight after the gap, or after a title.
        first, *rest = lines[1:] if sum(map(bool, lines[0])) == 1 and len(lines) > 1 else lines
        if rest and outline.is_names(first) and sum(map(bool, first)) > 1 and outline.values(rest[0]):
            is_narrower = max(sum(map(bool, line)) for line in lines) < outline.typical
            if is_narrower or len(outline.labels(first)) > 1:
                return body[:gap].noting(
                    _skipped("of another table below", body, gap, len(body), Severity.SERIOUS)
                )
    return body


def _without_footer(body: Grid, outline: Outline) -> Grid:
    """Leave out the last rows if they are too thin to be data, and something shows that they are notes."""
    start = max(1, len(body) - _TAIL_ROWS)
    if start >= len(body):
        return body
    tail, after_gap = body.lines(slice(start, None)), _after_gap(body.rows[start - 1 :])[1:]
    usual = None if body.fields is None else np.bincount(body.fields).argmax()
    detached = np.logical_or.accumulate(after_gap) & (after_gap.sum() <= 5)
    notes = []
    for at in reversed(range(len(tail))):
        row = tail[at]
        opening, filled = next(filter(None, row)), outline.filled(row)
        is_thin = 2 * filled <= outline.typical
        is_odd = body.fields is not None and body.fields[start + at] != usual
        is_marked = bool(_NOTE.match(opening)) or opening.endswith(":")
        if outline.values(row):
            is_detail = filled <= 2 and filled < outline.typical and not outline.recurs(row)
            is_apart = detached[at] and is_thin and not is_value(opening)
            if not (is_detail and (is_marked or is_apart or opening in outline.labels(row))):
                break
            notes.append(True)
        elif is_thin or (outline.valued and (is_odd or is_marked)):
            is_wordy = filled == 1 and len(opening.split()) > 3 and opening == row[outline.used[0]]
            notes.append(
                bool(is_odd or is_marked or is_wordy or detached[at] or outline.labels(row) or not filled)
            )
        else:
            break
    if not any(notes):
        return body
    end = len(body) - len(notes)
    while not notes.pop() and outline.recurs(tail[end - start]):
        end += 1
    return body[:end].noting(_skipped("of notes below the table", body, end, len(body)))


def _without_shifted_rows(
    names: list[str], body: Grid, named_fields: int | None, separator: str | None
) -> tuple[list[str], Grid]:
    """A row with more fields than the header has a separator in a value, and nothing says in which."""
    assert body.fields is not None
    fields, usual = body.fields, int(np.bincount(body.fields).argmax())
    expected = named_fields or usual
    width = max((at + 1 for at, name in enumerate(names[:expected]) if name), default=expected)
    spills = np.logical_or.reduce(
        [np.zeros(len(body), bool), *(column.filled() for column in body.columns[width:])]
    )
    shifted = (fields > expected) & spills
    if shifted.any() and (fields == expected + 1).all() and _has_row_names(body, separator):
        notice = Notice(
            "The header has one name fewer than the rows, so the first column was taken as row names."
        )
        return ["", *names[:-1]], body.noting(notice)
    # An extra empty field is a trailing separator, unless it is rare and could be a missing last value.
    padded = fields > max(usual, expected)
    if 0 < padded.sum() <= max(1, len(body) / 10) and not body.columns[width - 1].filled()[~padded].all():
        shifted |= padded
    if len(rows := body.rows[shifted]):
        cause = (
            f"{counted(len(rows), 'row has', 'rows have')} more fields than the {expected} of the header "
            f"({in_rows(rows)})"
        )
        advice = (
            f"Put quotes around values that contain {quoted(separator) if separator else 'the separator'}"
        )
        advice += ", or add the missing names."
        if len(rows) > max(2, len(body) / 5) or len(rows) == len(body):
            raise RegcoreError(f"{cause}, so values would land in the wrong columns. {advice}")
        body = body.without(shifted).noting(
            Notice(f"{cause} and so left the table. {advice}", Severity.SERIOUS, rows=rows)
        )
    assert body.fields is not None
    if len(rows := body.rows[body.fields < width]):
        message = (
            f"{counted(len(rows), 'row has', 'rows have')} fewer fields than the header ({in_rows(rows)}). "
            "The last columns count as missing there."
        )
        body = body.noting(Notice(message, Severity.NOTABLE, rows=rows))
    return names, body


def _has_row_names(body: Grid, separator: str | None) -> bool:
    """R writes no name over its row names. With commas, a decimal comma in every row would look the same."""
    first = body.columns[0].text
    return separator != "," and not first.null_count and len(first.unique()) == len(first)
