"""Live PubMed: its E-utilities and its bulk files."""
