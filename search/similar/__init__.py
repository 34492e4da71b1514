"""How alike papers are: for the lists of similar papers, and for recommendations."""
