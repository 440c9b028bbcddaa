"""The Corpus tab: what a corpus is made of, its documents, and words in context."""
