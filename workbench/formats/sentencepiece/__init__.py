"""SentencePiece's .model holds a whole tokenizer, and its .vocab lists the pieces."""
