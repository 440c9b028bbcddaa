"""The Results workspace measures every experiment on the same texts."""
