"""Saved interests, recommendations, their delivery, and reading lists."""
