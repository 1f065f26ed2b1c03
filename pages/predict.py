"""What does the model say about this case, or about this new file?"""

from functools import partial

import streamlit as st

from pages.parts.fit.threshold import threshold_slider
from pages.parts.predict import calculator
from pages.parts.predict.files import chosen_model, load_model, score_a_file, take_away
from pages.parts.session import workspace
from pages.parts.show import lazy_tabs, show_notices
from regcore.notices import Severity

heading, slider, tools = st.columns([4, 3, 2], gap="medium", vertical_alignment="center")
with tools, st.container(horizontal_alignment="right"):
    load_model()
with heading:
    model, fit = chosen_model()
if model.family == "logistic":
    with slider:
        threshold_slider("predict_threshold")
if fit:
    show_notices(notice for notice in fit.notices if notice.severity == Severity.SERIOUS)

lazy_tabs(
    {
        "What if": partial(calculator.show, model, workspace().threshold),
        "Score a file": partial(score_a_file, model, fit),
        "Use it elsewhere": partial(take_away, model, fit),
    },
    "predict_tab",
)
