"""SentencePiece's .model and .vocab."""
