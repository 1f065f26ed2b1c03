"""How the file was read, and the controls that change it: reading options, column types and row filters."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from pages.parts.session import workspace
from pages.parts.show import bound, literal, refusals
from regcore.notices import quoted
from regcore.tables import Table
from regcore.tables.filters import RowFilter
from regcore.tables.options import Encoding, Reading, ReadOptions
from regcore.tables.profile import profile

_AUTO = "Automatic"
_FORMATS = {
    "text": "Text",
    "html": "Web table",
    "xlsx": "Excel",
    "xls": "Excel 97–2003",
    "ods": "OpenDocument",
}
_SCRIPTS = (
    "Unicode", "Unicode", "Western", "Central European", "Cyrillic", "Greek", "Turkish", "Hebrew",
    "Arabic", "Baltic", "Vietnamese", "Thai", "Japanese", "Simplified Chinese", "Korean",
    "Traditional Chinese", "Mac", "DOS", "DOS",
)  # fmt: skip
_CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Space"}),
    "decimal": ("Decimal mark", {".": "Point (1,234.5)", ",": "Comma (1.234,5)"}),
    "date_order": ("Date order", {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}),
    "encoding": (
        "Encoding",
        {name: f"{script} ({name})" for name, script in zip(get_args(Encoding), _SCRIPTS, strict=True)},
    ),
}
_TYPES = {_AUTO: _AUTO, "number": "Number", "date": "Date", "category": "Category", "text": "Text as typed"}
_MOST_LISTED = 1_000


def describe(reading: Reading) -> str:
    parts = [_FORMATS.get(reading.format, "Parquet")]
    if reading.separator:
        parts = [f"{_CHOICES['separator'][1].get(reading.separator, reading.separator)}-separated text"]
    if reading.sheet:
        parts.append(f"sheet {quoted(reading.sheet)}")
    if reading.header_row is not None:
        parts.append(f"names in row {reading.header_row}" if reading.header_row else "no row of names")
    if reading.decimal:
        parts.append("decimal point" if reading.decimal == "." else "decimal comma")
    if reading.date_order:
        parts.append(f"dates {_CHOICES['date_order'][1][reading.date_order].lower()}")
    return " · ".join(filter(None, [*parts, reading.encoding]))


def _change(option: str, value: Any) -> None:
    work = workspace()
    changes = {option: None if value == _AUTO else value}
    if option == "sheet":
        changes["header_row"] = None
    work.options = work.options.replace(**changes)
    if option in ("sheet", "header_row", "separator", "encoding"):  # These change what the columns are.
        work.filters = ()


def choose_sheet(reading: Reading | None) -> None:
    """The sheets stay on offer when the chosen one is refused, and there is no `reading`."""
    work = workspace()
    sheets = work.state("sheets", lambda: reading.sheets) if reading else work.page_state.get("sheets", ())
    if len(sheets) > 1:
        bound(
            st.selectbox,
            "Sheet",
            reading.sheet if reading else work.options.sheet,
            partial(_change, "sheet"),
            options=sheets,
            format_func="Sheet: {}".format,
            label_visibility="collapsed",
            width=220,
            key="sheet",
        )


def settle_doubts(reading: Reading) -> None:
    """One click answers what the file leaves open."""
    for option in reading.ambiguous:
        label, names = _CHOICES[option]
        with st.container(horizontal=True, vertical_alignment="center", key=f"settle_{option}"):
            st.markdown(f"**{label}:**", width="content")
            for value in list(names)[:2]:
                st.button(
                    names[value], key=f"settle_{option}_{value}", on_click=_change, args=(option, value)
                )


def reading_options(reading: Reading | None) -> None:
    """Without a `reading`, as after a refusal, every option is offered."""
    work = workspace()
    left, right = st.columns(2)
    found = None if reading is None else reading.header_row
    with left:
        bound(
            st.number_input,
            "Row with the column names",
            work.options.header_row,
            partial(_change, "header_row"),
            min_value=0,
            max_value=1_000_000,
            step=1,
            placeholder=_AUTO if found is None else f"{_AUTO}: {found}",
            help="The row's number in your spreadsheet, or 0 if the columns have no names.",
            disabled=reading is not None and found is None,
            key="header_row",
        )
    for place, (option, (label, names)) in enumerate(_CHOICES.items()):
        with left if place % 2 else right:
            bound(
                st.selectbox,
                label,
                getattr(work.options, option) or _AUTO,
                partial(_change, option),
                options=[_AUTO, *names],
                format_func=(names | {_AUTO: _AUTO}).get,
                disabled=option in ("separator", "encoding")
                and reading is not None
                and not getattr(reading, option),
                key=option,
            )
    if work.options != ReadOptions():
        st.button("Reset all", key="reset_reading", on_click=_reset)


def _reset() -> None:
    work = workspace()
    work.options, work.filters = ReadOptions(), ()


def choose_type(table: Table) -> None:
    work = workspace()
    types = dict(work.options.types)

    def retype(chosen: str) -> None:
        others = {column: kind for column, kind in types.items() if column != name}
        work.options = work.options.replace(types=others if chosen == _AUTO else others | {name: chosen})
        work.filters = tuple(rule for rule in work.filters if rule.column != name)

    name = st.selectbox("Column", list(table.frame), key="retyped_column")
    settings = {"options": list(_TYPES), "format_func": _TYPES.get, "key": "column_type"}
    bound(st.radio, "Read it as", types.get(name, _AUTO), retype, **settings)
    st.caption("Make a zip code or a store number a category, so that it is not taken for an amount.")


def add_filter(table: Table) -> None:
    """`table` is the whole file, so that the choices do not shrink as filters are added."""
    name = st.selectbox("Column", list(table.frame), key="filtered_column")
    column, chosen = profile(table)[name], dict[str, Any]()
    key = f"filter_{list(table.frame).index(name)}"
    if column.is_numeric or column.kind == "date":
        ends = {"low": ("From", column.values.min()), "high": ("To", column.values.max())}
        for place, (end, (label, extreme)) in zip(st.columns(2), ends.items(), strict=True):
            if column.is_numeric:
                chosen[end] = place.number_input(
                    label, value=None, format="%.15g", placeholder=f"{extreme:.10g}", key=f"{key}_{end}"
                )
            else:
                day = place.date_input(label, None, "1500-01-01", "2500-12-31", key=f"{key}_{end}_day")
                chosen[end] = day and day.isoformat()
    else:
        commonest = column.values.value_counts().index[:_MOST_LISTED]
        labels = st.multiselect(
            "Is one of", commonest, accept_new_options=len(commonest) == _MOST_LISTED, key=key
        )
        chosen["values"] = tuple(labels)

    def add(exclude: bool) -> None:
        work = workspace()
        with refusals():
            work.filters = tuple(dict.fromkeys([*work.filters, RowFilter(name, exclude=exclude, **chosen)]))

    is_empty = all(value in (None, ()) for value in chosen.values())
    with st.container(horizontal=True):
        st.button("Keep these rows", type="primary", disabled=is_empty, on_click=add, args=(False,))
        st.button("Leave them out", disabled=is_empty, on_click=add, args=(True,))


def show_filters() -> None:
    """Each filter in force, as a button that removes it."""
    work = workspace()

    def remove(rule: RowFilter) -> None:
        work.filters = tuple(other for other in work.filters if other != rule)

    with st.container(horizontal=True, key="filters") if work.filters else st.empty():
        for at, rule in enumerate(work.filters):
            settings: dict[str, Any] = {"icon": ":material/close:", "help": "Remove this filter"}
            st.button(literal(rule), key=f"unfilter_{at}", on_click=remove, args=(rule,), **settings)
