"""Text processing for biomedical abstracts. Nothing here knows Django."""
