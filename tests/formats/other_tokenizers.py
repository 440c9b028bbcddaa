"""Run by the Python that has tokenizers 1.0: reads a path and texts as JSON, and prints the ids."""

import json
import sys

import tokenizers

assert tokenizers.__version__.startswith("1.")
path, texts = json.load(sys.stdin)
tokenizer = tokenizers.Tokenizer.from_file(path).compile()
encodings = tokenizer.encode_batch(texts, add_special_tokens=False)
json.dump([[int(token_id) for token_id in each.ids] for each in encodings], sys.stdout)
