"""Hugging Face's tokenizer.json, and the files that transformers reads with it."""
