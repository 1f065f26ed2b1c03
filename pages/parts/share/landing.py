"""What a link shows before the workbench, or in its place."""

from contextlib import AbstractContextManager

import streamlit as st

from pages.parts.session import FIRST_SAMPLE, workspace
from pages.parts.share.address import arrival, receive_awaited
from pages.parts.show import literal, refusals
from pages.parts.sidebar.source import upload_box
from regcore.exports.links import CALCULATOR, Analysis, File, read_calculator
from regcore.notices import RegcoreError, Severity, counted, named, quoted


def show_landing() -> bool:
    """Whether the link takes up the page."""
    state = arrival()
    if (token := st.query_params.get(CALCULATOR)) is not None:
        _show_calculator(token)
    elif state.awaited and isinstance(state.awaited.data, File):
        _ask_for_file(state.awaited, state.awaited.data)
    elif state.large:
        _ask_before_fitting(*state.large)
    else:
        return False
    return True


def show_news() -> None:
    state = arrival()
    if state.news is None:
        st.empty()
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="link_news"):
        alert = st.warning if state.news.severity == Severity.SERIOUS else st.success
        alert(literal(state.news), icon=":material/link:")
        st.button("Dismiss", type="tertiary", key="dismiss", on_click=setattr, args=(state, "news", None))


def _narrow(width: int, key: str) -> AbstractContextManager:
    return st.container(horizontal_alignment="center").container(width=width, key=key)


def _ask_for_file(analysis: Analysis, file: File) -> None:
    with _narrow(720, "awaited"):
        st.subheader("Add the file to open this analysis", anchor=False)
        st.markdown(
            literal(
                f"The link holds a model of {quoted(analysis.spec.target_column)} and its settings, but none "
                f"of the data. It was made with {quoted(file.name)}. Upload that file, or a newer one with "
                "the same columns."
            )
        )
        upload_box(literal(f"A file with {named(analysis.columns)}"), "awaited_file", receive_awaited)
        show_news()
        st.button("Go on without it", type="tertiary", key="skip_link", on_click=_skip)


def _ask_before_fitting(size: int, folds: int) -> None:
    with _narrow(720, "large"):
        st.subheader("This link may take a while to open", anchor=False)
        st.markdown(f"Its model has up to {counted(size, 'coefficient')}, and is tested on {folds} folds.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Fit it", type="primary", key="fit_link", on_click=setattr, args=(arrival(), "large", None)
            )
            st.button("Go on without it", type="tertiary", key="skip_link", on_click=_skip)


def _skip() -> None:
    work = workspace()
    work.open(FIRST_SAMPLE)
    work.spec = FIRST_SAMPLE.spec


def _show_calculator(token: str) -> None:
    from pages.parts.predict import calculator

    try:
        model, threshold = workspace().remember(("calculator", token), lambda: read_calculator(token))
    except RegcoreError as error:
        arrival().warn(error)
        _leave_calculator()
        st.rerun()
    st.set_page_config(page_title="Calculator · regcore")
    with _narrow(1100, "calculator"), refusals():
        st.subheader(literal(f"Predict {model.target}"), anchor=False)
        st.caption(
            "A what-if calculator. Its model came with the link, so it is as good as its sender made it."
        )
        calculator.show(model, threshold)
    with _narrow(1100, "own_data"):
        st.button("Analyse your own data", icon=":material/arrow_forward:", on_click=_leave_calculator)


def _leave_calculator() -> None:
    st.query_params.pop(CALCULATOR, None)
