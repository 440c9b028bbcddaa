"""What a corpus is made of, and where a word or token occurs in it."""
