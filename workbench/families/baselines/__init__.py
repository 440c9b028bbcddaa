"""Two baselines without subwords: whole words, and single characters."""
