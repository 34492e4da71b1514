"""Curating corpora and papers. It draws on both `ingest` and `search`."""
