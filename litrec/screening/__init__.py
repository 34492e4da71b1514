"""Screening for systematic reviews."""
