"""Measuring a tokenizer on text."""
