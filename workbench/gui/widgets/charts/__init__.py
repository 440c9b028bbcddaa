"""Plots: described as data, then drawn in the window or into a file."""
