"""Errors, jobs, the rules for kernels, and wording: what every other package may use."""
