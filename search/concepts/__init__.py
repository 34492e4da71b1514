"""Concept pages: what the vocabulary and the papers in a scope say of a concept."""
