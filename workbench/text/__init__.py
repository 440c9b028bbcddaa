"""Normalising text, splitting it into words and counting them."""
