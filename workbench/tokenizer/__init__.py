"""A tokenizer as data, and the code that encodes and decodes with it."""
