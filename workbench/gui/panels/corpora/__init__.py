"""The list of corpora, and the ways to add one."""
