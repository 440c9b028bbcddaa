"""Tokenizer files: one module per format, and the check of each export."""
