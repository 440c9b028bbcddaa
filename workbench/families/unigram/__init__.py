"""Unigram gives each piece a probability, and takes the most probable split."""
