"""This package holds what every other may use: errors, jobs, kernel support and wording."""
