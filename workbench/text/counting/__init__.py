"""This package counts the distinct words of a corpus."""
