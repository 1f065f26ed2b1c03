"""What surrounds every page."""

import streamlit as st

from pages.parts.show import refusals
from pages.parts.sidebar import show_sidebar
from regcore.charts.theme import INK

# Charts are built without knowing the theme; in the app their text can take the page's own colour.
_STYLE = f'<style>.main-svg text[style*="{INK}"] {{ fill: currentColor !important; opacity: .85 }}</style>'


def run(page: st.Page) -> None:
    st.set_page_config(page_title=f"{page.title} · regcore")
    st.html(_STYLE)
    with st.sidebar:
        show_sidebar()
    with refusals():
        page.run()
