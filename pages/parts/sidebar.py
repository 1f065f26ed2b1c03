"""What every page shares: the data and the model."""

import streamlit as st

from pages.parts.session import workspace
from pages.parts.show import bound
from pages.parts.source import choose_source
from regcore.design.editing import with_columns, with_target
from regcore.notices import RegcoreError


def show_sidebar() -> None:
    choose_source()
    work = workspace()
    try:
        table, spec = work.table, work.spec
    except RegcoreError:
        return  # The page shows the reason.
    columns = list(table.frame.columns)
    bound(
        st.selectbox,
        "Predict",
        spec.target_column,
        lambda column: work.edit(with_target, column),
        options=columns,
        key="target",
    )
    bound(
        st.multiselect,
        "From",
        list(spec.feature_columns),
        lambda chosen: work.edit(with_columns, chosen),
        options=[column for column in columns if column != spec.target_column],
        key="features",
    )
