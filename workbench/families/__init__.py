"""The tokenizer families. Each folder has one family's model, trainer and history."""
