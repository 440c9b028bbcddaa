"""The training options and controls."""
