"""What a visitor can do with the points selected in a chart."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from pages.parts.session import workspace
from regcore.design.editing import columns_used
from regcore.notices import counted


def show_selection(rows: Sequence[int], key: str) -> None:
    """List the rows with these spreadsheet numbers, and offer to leave them out of the model."""
    if not rows:
        st.empty()
        return
    work = workspace()
    with st.container(border=True, key=key):
        with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
            st.markdown(f"**{counted(len(rows), 'row')} selected**")
            st.button(
                "Leave out and refit",
                key=f"{key}_leave_out",
                icon=":material/block:",
                on_click=lambda: work.change(leave_out=tuple(sorted({*work.spec.leave_out, *rows}))),
            )
        show_rows(rows)


def show_rows(rows: Sequence[int]) -> None:
    """The rows with these spreadsheet numbers, the model's columns first."""
    work = workspace()
    chosen = work.table.take(np.flatnonzero(np.isin(work.table.row_numbers, rows)))
    model_first = list(dict.fromkeys([*columns_used(work.spec), *chosen.frame.columns]))
    st.dataframe(
        chosen.frame[model_first].set_axis(chosen.row_numbers),
        column_config={"_index": st.column_config.NumberColumn("Row", format="%d")},
        height=min(250, 38 + 35 * len(rows)),
    )
