"""The regression app that anyone would write first: the yardstick in the browser."""

import io

import pandas as pd
import plotly.express as px
import statsmodels.api as sm
import streamlit as st


@st.cache_data
def read(data):
    return pd.read_csv(io.BytesIO(data))


if upload := st.sidebar.file_uploader("CSV file"):
    frame = read(upload.getvalue())
    columns = list(frame.select_dtypes("number"))
    target = st.sidebar.selectbox("Target", columns, len(columns) - 1, key="target")
    others = [column for column in columns if column != target]
    features = st.sidebar.multiselect("Features", others, others, key="features")
    result = sm.OLS(frame[target], sm.add_constant(frame[features])).fit()
    st.plotly_chart(px.scatter(x=result.fittedvalues, y=result.resid), key="residual_chart")
    st.text(result.summary())
