"""This package reads tables, and finds their header and their text column."""
