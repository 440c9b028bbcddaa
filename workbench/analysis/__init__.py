"""Measuring tokenizers on text."""
