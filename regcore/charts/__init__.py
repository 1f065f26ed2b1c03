"""Tidy tables to Plotly figures. Nothing here computes a statistic."""
