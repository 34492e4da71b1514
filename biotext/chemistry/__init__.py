"""Compounds, their structures and groups, and the reactions that a text reports."""
