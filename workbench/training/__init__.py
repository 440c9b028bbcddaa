"""This package has plans, and the one run that follows them."""
