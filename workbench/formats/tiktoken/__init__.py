"""tiktoken's ranks hold a byte-level BPE. A JSON file has the pattern and the special tokens."""
