"""This package is the window. No other package imports Qt."""
