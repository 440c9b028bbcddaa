"""Readers for tables, and the search for their header and text column."""
