"""The least that Streamlit can show: the yardstick for a cold start."""

import streamlit as st

st.write("Ready")
