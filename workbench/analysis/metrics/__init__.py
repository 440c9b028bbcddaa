"""This package measures a tokenizer on text."""
