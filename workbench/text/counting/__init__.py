"""Counting the distinct words of a corpus."""
