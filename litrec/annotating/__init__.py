"""Annotating any text without storing it, and correcting names for the whole site."""
