"""What surrounds every page."""

import streamlit as st

from pages.parts.show import refusals
from pages.parts.sidebar import show_sidebar


def run(page: st.Page) -> None:
    st.set_page_config(page_title=f"{page.title} · regcore")
    with st.sidebar:
        show_sidebar()
    with refusals():
        page.run()
