"""These widgets draw a chart in the window or into a file."""
