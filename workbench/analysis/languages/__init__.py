"""This package measures what the same text costs in each language, and says why."""
