"""The Training panel sets the training options and controls the runs."""
