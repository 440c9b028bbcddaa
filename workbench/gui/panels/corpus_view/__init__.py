"""The Corpus workspace shows a corpus's statistics, its documents, and words in context."""
