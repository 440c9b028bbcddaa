"""The Languages tab shows what the same text costs in each language."""
