"""Accounts: how people get one, sign in, and are managed."""
