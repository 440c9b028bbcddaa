"""Settings and trainers."""
