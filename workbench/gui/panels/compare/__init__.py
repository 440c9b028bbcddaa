"""The Compare tab sets tokenizers side by side."""
