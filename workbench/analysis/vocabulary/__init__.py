"""This package lists and compares vocabularies."""
