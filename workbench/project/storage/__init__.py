"""This is the SQLite file behind `Project`. Only the project package may import it."""
