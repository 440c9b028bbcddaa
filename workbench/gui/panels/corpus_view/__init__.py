"""The Corpus tab shows a corpus's statistics, its documents, and words in context."""
