"""The segmentation of typed text."""
