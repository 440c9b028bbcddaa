"""This package normalizes text, splits it into words (pre-tokens) and counts them."""
