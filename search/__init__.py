"""The indexes, ranking, similar papers, and their pages. Reads papers, never writes them."""
