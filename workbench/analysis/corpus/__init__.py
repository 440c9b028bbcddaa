"""This package finds what a corpus is made of, and where a word or token occurs in it."""
